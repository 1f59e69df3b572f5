"""The pieces of Cypher that come from a dataset's ontology. Every name and value from a user is quoted here."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from neo4j.graph import Node

from explorer.data.dataset import node_key, split_key
from explorer.data.ontology import Ontology
from explorer.graph.tokens import word_set

ELEMENT_ID = "elementId"
"""Stands for the id property of a kind that has none."""

_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
# Words that one of the parsers, or the console's guard, reads as something other than a name.
_RESERVED = word_set("""
    ALL AND ANY AS BY CALL CASE CONTAINS COUNT CREATE CSV DELETE DETACH DISTINCT DROP ELSE END ENDS EXISTS FALSE
    FOREACH IN INF INFINITY INSERT IS LIMIT LOAD MATCH MERGE NAN NONE NOT NULL ON OPTIONAL OR REMOVE RETURN SET SHOW
    SINGLE SKIP STARTS TERMINATE THEN TRUE UNION UNWIND USE WHEN WHERE WITH XOR YIELD
""")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def quoted(name: str) -> str:
    """A label, relationship type or property name."""
    if _PLAIN.fullmatch(name) and name.upper() not in _RESERVED:
        return name
    # Neo4j resolves \u0060 to a backtick before it parses, so a backslash is itself written as an escape.
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"


def literal(value: str | int | Iterable[str | int]) -> str:
    if isinstance(value, str):
        return f'"{value.translate(_ESCAPES)}"'
    return str(value) if isinstance(value, int) else f"[{', '.join(map(literal, value))}]"


def by_kind(keys: Iterable[str]) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for key in keys:
        grouped[split_key(key)[0]].append(key)
    return grouped


@dataclass(frozen=True)
class Patterns:
    ontology: Ontology
    spellings: Mapping[str, str] = field(default_factory=dict)
    """How a database that we did not write spells the ontology's labels (`:Movie`) and types (`RATED`)."""
    numbered: frozenset[str] = frozenset()
    """The kinds whose ids are integers there."""

    def label(self, kind: str) -> str:
        return quoted(self.spellings.get(f":{kind}", kind))

    def _has_no_id(self, kind: str) -> bool:
        """A snapshot that we load ourselves keeps those ids as an ordinary property."""
        return bool(self.spellings) and self.ontology.kind(kind).id_property == ELEMENT_ID

    def types(self, types: Iterable[str]) -> str:
        return "|".join(dict.fromkeys(quoted(self.spellings.get(type_, type_)) for type_ in types))

    def id_of(self, variable: str, kind: str) -> str:
        id_property = self.ontology.kind(kind).id_property
        return f"elementId({variable})" if self._has_no_id(kind) else f"{variable}.{quoted(id_property)}"

    def id_value(self, key: str) -> str | int:
        kind, id_ = split_key(key)
        return int(id_) if kind in self.numbered and re.fullmatch(r"-?\d{1,18}", id_) else id_

    def node(self, variable: str, kind: str, value: str) -> str:
        """A MATCH clause for the node of this kind whose id is the expression `value`."""
        id_property = self.ontology.kind(kind).id_property
        if self._has_no_id(kind):
            return f"MATCH ({variable}:{self.label(kind)}) WHERE elementId({variable}) = {value}"
        return f"MATCH ({variable}:{self.label(kind)} {{{quoted(id_property)}: {value}}})"

    def is_only(self, variable: str, kind: str) -> list[str]:
        """Conditions that tell kinds apart where one node can have the labels of several. The first is its kind."""
        kinds = [other.label for other in (self.ontology.item, *self.ontology.others)]
        earlier = kinds[: kinds.index(kind)] if self.spellings and kind in kinds else []
        return [f"NOT {variable}:{self.label(other)}" for other in earlier]

    def keyed(self, variable: str, key: str) -> str:
        """A MATCH clause for this very node, which needs no parameter."""
        return self.node(variable, split_key(key)[0], literal(self.id_value(key)))

    def key_of(self, node: Node) -> str | None:
        for kind in (self.ontology.item, *self.ontology.others, self.ontology.user):
            if self.spellings.get(f":{kind.label}", kind.label) in node.labels:
                id_ = node.element_id if self._has_no_id(kind.label) else node.get(kind.id_property)
                return None if id_ is None else node_key(kind.label, str(id_))
        return None
