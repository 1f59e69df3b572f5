"""A copy of someone else's database as a dataset, to train on. The database is only read."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import neo4j
import pandas as pd

from explorer.data import validator, values, vocabulary
from explorer.data.dataset import Dataset
from explorer.data.ontology import MOVIES, Kind, Ontology, Relation
from explorer.data.report import FileRead, Finding, Progress, Report
from explorer.graph import marker
from explorer.graph.client import Database
from explorer.graph.patterns import ELEMENT_ID, quoted
from explorer.graph.survey import SCAN_SECONDS, Roles, Survey

SOURCE = "Neo4j"
LONGEST_ID = 200
LONGEST_NAME = 300
MOST_IN_A_CATEGORY = 100

_NAMES = ("title", "name", "label", "displayname", "fullname", "caption", "username")
_YEARS = ("year", "released", "releaseyear", "releasedate", "published", "publicationyear")
_ATTRIBUTES = ("age", "gender", "occupation")


@dataclass
class Snapshot:
    dataset: Dataset
    report: Report
    spellings: dict[str, str]
    numbered: list[str]


@dataclass
class _Reading:
    transaction: neo4j.Transaction
    found: Survey
    spellings: dict[str, str] = field(default_factory=dict)
    numbered: list[str] = field(default_factory=list)
    read: list[FileRead] = field(default_factory=list)

    def nodes(self, label: str, without: list[str], noun: str) -> tuple[Kind, pd.DataFrame]:
        """The nodes that have this label and none of `without`, by element id: id, name, and the usual properties."""
        examples = self.found.node_properties[label]
        usual = {key: name for name in examples if (key := re.sub(r"[\W_]", "", name.lower()))}
        texts = (
            name for name, example in examples.items() if isinstance(example, str) and _ends_in(name, "name|title")
        )
        name = next((usual[key] for key in _NAMES if key in usual), next(texts, None))
        own_id = re.sub(r"[\W_]", "", label.lower()) + "id"
        ids = [usual[key] for key in (own_id, "id") if key in usual]
        ids += [other for other in examples if _ends_in(other, "id|uuid|key|code|isbn|sku")] + ([name] if name else [])
        wanted = {key: usual[key] for key in (*_YEARS, *_ATTRIBUTES, "imdbid") if key in usual}
        properties = list(dict.fromkeys([*ids, *wanted.values()]))

        conditions = " AND ".join(f"NOT n:{quoted(other)}" for other in [*without, marker.LABEL])
        returned = "".join(f", n.{quoted(name)}" for name in properties)
        rows = self.transaction.run(
            f"MATCH (n:{quoted(label)}) WHERE {conditions} RETURN elementId(n){returned}"
        ).values()
        frame = pd.DataFrame([row[1:] for row in rows], [row[0] for row in rows], properties, object)
        id_property = next((name for name in ids if _identifies(frame[name])), ELEMENT_ID)
        kind = self._kind(label, noun, id_property, name or "name")
        if len(frame) and id_property != ELEMENT_ID and isinstance(frame[id_property].iloc[0], int):
            self.numbered.append(kind.label)

        nodes = pd.DataFrame({key: _texts(frame[name]) for key, name in wanted.items()}, frame.index)
        nodes["id"] = frame.index if id_property == ELEMENT_ID else _texts(frame[id_property])
        numbers = nodes["id"].str.rpartition(":")[2] if id_property == ELEMENT_ID and len(nodes) else nodes["id"]
        unnamed = kind.noun.capitalize() + " " + numbers.astype("str")
        nodes["name"] = (
            _texts(frame[name]).str.slice(0, LONGEST_NAME).replace("", None).fillna(unnamed) if name else unnamed
        )
        self.note(f"{kind.plural} (:{label})", len(nodes), id=id_property, name=name)
        return kind, nodes

    def links(self, pattern: str, *properties: str | None) -> pd.DataFrame:
        """The element ids at both ends of `(a)-[r]-(b)`, then the properties."""
        returned = "".join(f", r.{quoted(name)}" if name else ", null" for name in properties)
        result = self.transaction.run(f"MATCH {pattern} RETURN elementId(a), collect([elementId(b){returned}])")
        return pd.DataFrame(
            [(a, *rest) for a, all_of_a in result for rest in all_of_a], None, range(2 + len(properties)), object
        )

    def note(self, role: str, rows: int, **columns: str | None) -> None:
        used = {name: column for name, column in columns.items() if column}
        self.read.append(FileRead(file=SOURCE, role=role, rows=rows, columns=used, unused=[]))

    def _kind(self, label: str, noun: str, id_property: str, name_property: str) -> Kind:
        usual = (kind for kind in MOVIES.kinds if noun in (kind.noun, kind.label.lower()) and noun != "film")
        kind = next(usual, vocabulary.kind_for(noun))
        taken = {name[1:] for name in self.spellings}
        ours = _unused(kind.label, taken)
        self.spellings[f":{ours}"] = label
        return kind.model_copy(update={"label": ours, "id_property": id_property, "name_property": name_property})


def take(database: Database, found: Survey, roles: Roles, progress: Progress) -> Snapshot:
    labels = _labels_of_kinds(found, roles)
    with database.reading(SCAN_SECONDS) as transaction:
        reading, kinds, nodes = _Reading(transaction, found), [], []
        for place, label in enumerate(labels):
            progress(f"Reading {label} nodes", 0.3 * place / len(labels))
            kind, frame = reading.nodes(label, labels[:place], vocabulary.words(label) or "thing")
            kinds.append(kind)
            nodes.append(frame.assign(kind=kind.label))
        everything = pd.concat([frame[["kind", "id", "name"]] for frame in nodes])
        user, users = _users(reading, roles)
        ontology = Ontology(item=kinds[0], user=user, others=tuple(kinds[1:]), rating_type=_rating_type(reading, roles))
        ontology, facts, loose = _facts(reading, ontology, roles, everything, progress)
        progress("Reading the ratings", 0.7)
        ratings = _ratings(reading, roles, users, nodes[0])

    items = nodes[0][["id", "name"]].assign(year=pd.NA)
    if year := next((key for key in _YEARS if key in nodes[0]), None):
        items["year"] = values.years(nodes[0][year])
    if "imdbid" in nodes[0]:
        items["imdb_id"] = values.imdb_ids(nodes[0]["imdbid"])
    users = users[["id", *(key for key in _ATTRIBUTES if key in users)]]
    entities = everything.iloc[len(items) :]
    dataset, report = validator.validate_frames(Dataset(ontology, items, users, entities, facts, ratings), SOURCE)
    report.read += reading.read
    skipped = {"the node has no label": found.label_sets[frozenset()], "an end of the relationship has no label": loose}
    for reason, count in skipped.items():
        if count:
            report.findings.append(Finding(action="skipped", file=SOURCE, reason=reason, count=count, lines=[]))
    return Snapshot(dataset, report, reading.spellings, reading.numbered)


def _ends_in(name: str, endings: str) -> bool:
    return bool(re.search(rf"(^| )({endings})$", vocabulary.words(name)))


def _labels_of_kinds(found: Survey, roles: Roles) -> list[str]:
    """A node's kind is the first of these that it has: the items, then the commonest, but last what items share."""
    shared = frozenset().union(*(labels for labels in found.label_sets if roles.items in labels))
    order = sorted(found.labels, key=lambda label: (label != roles.items, label in shared))
    used = {next(label for label in order if label in labels) for labels in found.label_sets if labels}
    # Users who do nothing but rate are users alone. Otherwise they are in the graph of facts as well.
    in_facts = any(
        roles.users in head | tail and not (type_ == roles.rating_type and roles.items in head | tail)
        for head, type_, tail in found.shapes
    )
    return [label for label in order if label in used and (label != roles.users or in_facts)]


def _users(reading: _Reading, roles: Roles) -> tuple[Kind, pd.DataFrame]:
    noun = "rater" if ":User" in reading.spellings else "user"
    if roles.users is None:
        return vocabulary.kind_for(noun), pd.DataFrame({"id": pd.Series(dtype="str")})
    return reading.nodes(roles.users, [], noun)


def _rating_type(reading: _Reading, roles: Roles) -> str:
    if roles.rating_type is None:
        return MOVIES.rating_type
    ours = roles.rating_type if re.fullmatch(r"[A-Z][A-Z0-9_]*(?<!_BY)", roles.rating_type) else MOVIES.rating_type
    reading.spellings[ours] = roles.rating_type
    return ours


def _facts(
    reading: _Reading, ontology: Ontology, roles: Roles, nodes: pd.DataFrame, progress: Progress
) -> tuple[Ontology, pd.DataFrame, int]:
    """The ontology with its relations, the facts, and how many relationships had an end that is in no kind."""
    keys, sizes = nodes["kind"] + ":" + nodes["id"], Counter(nodes["kind"])
    types = [type_ for (_, type_, _), _ in reading.found.shapes.most_common()]
    relations: list[Relation] = []
    frames, loose = [pd.DataFrame(columns=["head", "relation", "tail"])], 0
    for place, type_ in enumerate(dict.fromkeys(types)):
        progress(f"Reading {type_} relationships", 0.3 + 0.4 * place / len(set(types)))
        pattern = f"(a)-[r:{quoted(type_)}]->(b)"
        if type_ == roles.rating_type and roles.users:
            user, item = quoted(roles.users), quoted(roles.items)
            pattern += f" WHERE NOT (a:{user} AND b:{item}) AND NOT (a:{item} AND b:{user})"
        links = reading.links(pattern)
        heads, tails = (links[end].map(nodes["kind"]) for end in (0, 1))
        loose += int((heads.isna() | tails.isna()).sum())
        for (head, tail), group in links.groupby([heads, tails]):
            is_hub = sizes[tail] <= MOST_IN_A_CATEGORY and len(group) >= 10 * sizes[tail]
            relation = _relation(type_, head, tail, ontology, is_hub)
            ours = _unused(relation.type, {ontology.rating_type, *(other.type for other in relations)})
            relations.append(relation.model_copy(update={"type": ours}))
            reading.spellings[ours] = type_
            frames.append(pd.DataFrame({"head": group[0].map(keys), "relation": ours, "tail": group[1].map(keys)}))
            reading.note(f"facts (:{head})-[:{type_}]->(:{tail})", len(group), relation=ours)
    return ontology.model_copy(update={"relations": tuple(relations)}), pd.concat(frames), loose


def _relation(type_: str, head: str, tail: str, ontology: Ontology, is_hub: bool) -> Relation:
    item = ontology.item.label
    for usual in MOVIES.relations:
        if usual.type == type_ and head != tail and (head if usual.category else tail) == item:
            return usual.model_copy(update={"head": head, "tail": tail, "role": None})
    relation = vocabulary.named_relation(type_, head, tail, ontology)
    verb = vocabulary.words(type_)
    # In Neo4j a type is by custom a verb: FOLLOWS, PRODUCED.
    changes: dict[str, Any] = {"forward": verb} if re.fullmatch(r"\w+s", verb) else {}
    if tail == item != head and re.fullmatch(r"\w+ed", verb):
        changes["about_item"] = f"{verb} by"
    return relation.model_copy(update=changes | {"category": is_hub and head == item != tail})


def _ratings(reading: _Reading, roles: Roles, users: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    if not (roles.users and roles.rating_type):
        return pd.DataFrame(columns=["user", "item", "value", "time"])
    pattern = f"(a:{quoted(roles.users)})-[r:{quoted(roles.rating_type)}]-(b:{quoted(roles.items)})"
    links = reading.links(pattern, roles.value, roles.time)
    reading.note(f"ratings [:{roles.rating_type}]", len(links), value=roles.value, time=roles.time)
    numbers = pd.to_numeric(links[2].map(_number_or_text), errors="coerce")
    times = links[3].map(_as_seconds_or_text, na_action="ignore")
    return pd.DataFrame(
        {
            "user": links[0].map(users["id"]),
            "item": links[1].map(items["id"]),
            "value": numbers.where(numbers.abs() < 1e30) if roles.value else 1.0,
            "time": values.times(_texts(times).fillna(""), SOURCE, None) if times.notna().any() else pd.NA,
        }
    )


def _number_or_text(value: Any) -> Any:
    return float(value) if isinstance(value, int | float) else str(value)


def _as_seconds_or_text(value: Any) -> Any:
    """A time with a zone is one instant. The others are read as the dates in a table are."""
    has_zone = isinstance(value, neo4j.time.DateTime) and value.tzinfo
    return int(value.to_native().timestamp()) if has_zone else str(value)


def _identifies(cells: pd.Series) -> bool:
    types = set(map(type, cells))
    is_usable = types == {int} or (types == {str} and cells.map(len).between(1, LONGEST_ID).all())
    return bool(is_usable and cells.is_unique)


def _texts(cells: pd.Series) -> pd.Series:
    return cells.map(str, na_action="ignore").astype("str")


def _unused(name: str, taken: set[str]) -> str:
    return next(
        free for free in (name, *(f"{name}_{number}" for number in range(2, len(taken) + 3))) if free not in taken
    )
