"""Kinds and relations for a domain that is known only by its nouns and the names in its files."""

import re
import unicodedata

from explorer.data.columns import plain
from explorer.data.ontology import MOVIES, USER, Kind, Ontology, Relation
from explorer.errors import UserError

# The usual names of each relation that is known by heart, in a column, a credit's role or a fact.
_USUAL_NAMES = {
    "directors": "director directed directedby hasdirector directing",
    "writers": "writer wrote writtenby haswriter writing screenplay screenwriter story novel",
    "actors": "actor actress actedin starring stars star starredin cast castmember hasactor acting voice voiceactor",
    "authors": "author hasauthor authoredby",
    "artists": "artist performer performedby",
    "genres": "genre ingenre hasgenre",
    "categories": "category incategory hascategory",
    "countries": "country fromcountry countryoforigin",
    "studios": "studio madeby productioncompany productioncompanies",
    "publishers": "publisher publishedby",
    "brands": "brand ofbrand",
    "keywords": "keyword haskeyword tag tagged",
}
_BY_NAME = {name: field for field, names in _USUAL_NAMES.items() for name in (field, *names.split())}
LIST_FIELDS = tuple(_USUAL_NAMES)

# Noun, type, how it reads from the item, how it describes the item, and whether it is a category.
_OF_AN_ITEM = {
    "genres": ("genre", "IN_GENRE", "is in the genre", "in the genre", True),
    "categories": ("category", "IN_CATEGORY", "is in the category", "in the category", True),
    "countries": ("country", "FROM_COUNTRY", "comes from", "from", True),
    "studios": ("studio", "MADE_BY", "was made by", "made by", False),
    "publishers": ("publisher", "PUBLISHED_BY", "was published by", "published by", False),
    "brands": ("brand", "OF_BRAND", "is of the brand", "of the brand", False),
    "keywords": ("keyword", "HAS_KEYWORD", "is about", "about", False),
    "artists": ("artist", "PERFORMED_BY", "is by", "by", False),
}
_CREDITS = {"directors": "DIRECTED", "writers": "WROTE", "actors": "ACTED_IN"}
PERSON = MOVIES.kind("Person")


def ontology_for(noun: str) -> Ontology:
    """The ontology of a dataset whose items go by this noun, before it has any facts."""
    noun = " ".join(noun.lower().split())
    if noun in ("movie", "film", "movies", "films"):
        return MOVIES
    if not re.fullmatch(r"[^\W\d_][\w -]{0,29}", noun) or kind_for(noun).label == USER.label:
        raise UserError(f"“{noun[:40]}” cannot name the items. Give one noun, such as book or product.")
    kind = kind_for(noun)
    return Ontology(item=kind.model_copy(update={"name_property": "title"}) if noun == "book" else kind, user=USER)


def kind_for(noun: str) -> Kind:
    label = "".join(part.capitalize() for part in _ascii_words(noun)) or "Thing"
    label = label if label[0].isalpha() else f"Thing{label}"
    plural = re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")
    return Kind(label=label, noun=noun, plural=plural, id_property=f"{label[0].lower()}{label[1:]}Id")


def usual_field(name: str) -> str | None:
    """Which of `LIST_FIELDS` a relation's or role's name means, if any. Freebase's names have a prefix."""
    return _BY_NAME.get(plain(re.sub(r"^/?film[./]film[./]", "", name)))


def usual_relation(field: str, ontology: Ontology) -> tuple[Relation, Kind]:
    """The relation behind one of `LIST_FIELDS`, and the kind at its far end."""
    item = ontology.item.label
    if field in ("authors", "writers"):
        kind = PERSON if item == "Movie" else kind_for("author")
        role = "Writer" if item == "Movie" else None
        relation = MOVIES.relation("WROTE").model_copy(update={"head": kind.label, "tail": item, "role": role})
    elif field in _CREDITS:
        kind, relation = PERSON, MOVIES.relation(_CREDITS[field]).model_copy(update={"tail": item})
    else:
        noun, type_, forward, about_item, category = _OF_AN_ITEM[field]
        kind = kind_for(noun).model_copy(update={"id_property": "name"} if category else {})
        relation = Relation(
            type=type_, head=item, tail=kind.label, forward=forward, about_item=about_item, category=category
        )
    return relation, kind


def credit_relation(role: str, ontology: Ontology) -> Relation:
    """For a role that is not known by heart, such as composer."""
    noun = words(role)
    return Relation(
        type=type_for(f"{role} of", ontology),
        head=PERSON.label,
        tail=ontology.item.label,
        forward=f"is the {noun} of",
        about_item=f"with the {noun}",
    )


def named_relation(name: str, head: str, tail: str, ontology: Ontology) -> Relation:
    """Reads as well as the name allows: `composer` as "has the composer", `based_on` as "is based on"."""
    phrase = words(name.rstrip("/").rpartition("/")[2] if "/" in name else name.rstrip(".").rpartition(".")[2]) or name
    if re.fullmatch(r"(has|is|was|are|had)\b.*|\w+ed|\w+s (in|to|on|with|for|at)", phrase):
        forward = phrase
    else:
        forward = (
            f"is {phrase}" if re.search(r"\b(of|by|in|on|to|at|for|from|with|as)$", phrase) else f"has the {phrase}"
        )
    about_item = re.sub(r"^(is|was) ", "", re.sub(r"^has ", "with ", forward))
    if head != ontology.item.label:
        about_item = "linked to"
    return Relation(type=type_for(name, ontology), head=head, tail=tail, forward=forward, about_item=about_item)


def fitted(relation: Relation, ontology: Ontology) -> Relation:
    """The relation under a type that the ontology lacks, or has for the very same thing."""
    taken = {other.type: (other.head, other.tail, other.forward) for other in ontology.relations}
    meaning = (relation.head, relation.tail, relation.forward)
    types = (relation.type, *(f"{relation.type}_{number}" for number in range(2, len(taken) + 3)))
    return relation.model_copy(update={"type": next(t for t in types if taken.get(t, meaning) == meaning)})


def type_for(name: str, ontology: Ontology) -> str:
    type_ = "_".join(_ascii_words(name)).upper() or "RELATED_TO"
    return f"HAS_{type_}" if type_[0].isdigit() or type_ == ontology.rating_type else type_


def words(name: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_\W]+", " ", unicodedata.normalize("NFKC", name)).lower().split())


def _ascii_words(name: str) -> list[str]:
    return unicodedata.normalize("NFKD", words(name)).encode("ascii", "ignore").decode().split()
