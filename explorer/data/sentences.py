"""Paths in words, from the ontology's verbs."""

from collections.abc import Mapping, Sequence

from explorer.data.dataset import Dataset, split_key
from explorer.data.links import Link, link_index
from explorer.data.ontology import Ontology


def path_sentence(dataset: Dataset, path: Sequence[str], names: Mapping[str, str] = {}) -> str:
    """Such as "Tom Cruise acted in Top Gun, which Tony Scott directed." `names` renames nodes, say a user to "You"."""
    known = dataset.nodes["name"].iloc[[link_index(dataset).row_of[key] for key in path]].to_dict()
    return sentence(dataset.ontology, path, link_index(dataset).along(list(path)), {**known, **names})


def sentence(ontology: Ontology, path: Sequence[str], steps: Sequence[Sequence[Link]], names: Mapping[str, str]) -> str:
    """`steps` holds, for each step of the path, the links that make it."""
    sentences: list[str] = []
    # Where the last sentence stands: on the node that the path has reached as its "object", "subject", or neither.
    reached_as, last_verb = None, None
    for here, there, links in zip(path, path[1:], steps, strict=False):
        onward = links[0].head == here
        verbs = dict.fromkeys(verb(ontology, link.type) for link in links if (link.head == here) == onward)
        said = listed(list(verbs))
        on_item = reached_as == "object" and split_key(here)[0] == ontology.item.label
        if onward and reached_as == "subject":
            sentences[-1] += f" and {names[there]}" if said == last_verb else f" and {said} {names[there]}"
        elif onward and on_item:
            sentences[-1] += f", which {said} {names[there]}"
        elif onward:
            sentences.append(f"{names[here]} {said} {names[there]}")
        elif on_item and not said.startswith(("is ", "has ", "was ")):
            sentences[-1] += f", which {names[there]} {said}"
            reached_as = None
            continue
        else:
            sentences.append(f"{names[there]} {said} {names[here]}")
        reached_as, last_verb = "object" if onward else "subject", said
    return " ".join(text if text.endswith((".", "!", "?")) else f"{text}." for text in sentences)


def verb(ontology: Ontology, type_: str) -> str:
    """How a relationship reads from head to tail."""
    declared = (relation.forward for relation in ontology.relations if relation.type == type_)
    return next(declared, type_.replace("_", " ").lower())


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
