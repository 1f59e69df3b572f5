"""Reading the schema of a database that Reelgraph did not write, and proposing what its users and items are."""

import re
from collections import Counter
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from explorer.errors import UserError
from explorer.graph import marker
from explorer.graph.client import Database
from explorer.graph.patterns import quoted

MOST_NODES, MOST_LINKS = 5_000_000, 50_000_000
SAMPLE = 200
SCAN_SECONDS = 900

_ITEM = re.compile(r"movie|film|book|product|item|song|track|album|game|article|show|recipe|course", re.IGNORECASE)
_INTERACTION = re.compile(
    r"(has_)?(rate[ds]?|ratings?|review(s|ed)?|like[ds]?|watche[ds]|view(s|ed)|bought|buys|purchase[ds]?|ordered|reads?"
    r"|play(s|ed)|listen(s|ed)(_to)?|click(s|ed)|favou?rite[ds]?)(_by)?",
    re.IGNORECASE,
)
_VALUE = re.compile(r"rating|stars|score|value|grade", re.IGNORECASE)
_TIME = re.compile(r"timestamp|time|date|at|.+_at|.+[a-z]At|when", re.IGNORECASE)


class Shape(NamedTuple):
    head: frozenset[str]
    type: str
    tail: frozenset[str]


@dataclass(frozen=True)
class Roles:
    """Which label is the items, which the users, and which relationship and properties are the rating."""

    items: str
    users: str | None = None
    rating_type: str | None = None
    value: str | None = None
    """Without one, every such relationship counts as a like."""
    time: str | None = None


@dataclass(frozen=True)
class Survey:
    label_sets: Counter[frozenset[str]]
    shapes: Counter[Shape]
    node_properties: dict[str, dict[str, Any]]
    link_properties: dict[str, dict[str, Any]]
    """By label and by type: an example of each property, from a sample."""

    @property
    def labels(self) -> dict[str, int]:
        """With their counts, the commonest first."""
        counts = Counter[str]()
        for labels, count in self.label_sets.items():
            counts.update(dict.fromkeys(labels, count))
        return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))

    def types_between(self, one: str, other: str) -> list[str]:
        between = (
            type_
            for (head, type_, tail), _ in self.shapes.most_common()
            if (one in head and other in tail) or (one in tail and other in head)
        )
        return list(dict.fromkeys(between))


def survey(database: Database) -> Survey:
    nodes, links = marker.surplus(database, None)
    if nodes > MOST_NODES or links > MOST_LINKS:
        raise UserError(
            f"That database is too large: the limits are {MOST_NODES:,} nodes and {MOST_LINKS:,} relationships."
        )
    with database.reading(SCAN_SECONDS) as transaction:
        label_sets, shapes = Counter[frozenset[str]](), Counter[Shape]()
        for labels, count in transaction.run(f"MATCH (n) WHERE NOT n:{marker.LABEL} RETURN labels(n), count(*)"):
            label_sets[frozenset(labels)] += count
        for head, type_, tail, count in transaction.run(
            "MATCH (a)-[r]->(b) RETURN labels(a), type(r), labels(b), count(*)"
        ):
            shapes[Shape(frozenset(head), type_, frozenset(tail))] += count
    if not any(label_sets):
        raise UserError(f"{database.title} has no labelled nodes, so there is nothing to import.")
    return Survey(
        label_sets,
        shapes,
        {label: sampled(database, f"(x:{quoted(label)})") for label in frozenset().union(*label_sets)},
        {type_: sampled(database, f"()-[x:{quoted(type_)}]->()") for type_ in {shape.type for shape in shapes}},
    )


def sampled(database: Database, pattern: str) -> dict[str, Any]:
    """An example of each property that the first few `x` in this pattern have."""
    cypher = f"MATCH {pattern} WITH x LIMIT {SAMPLE} UNWIND keys(x) AS key RETURN key, collect(x[key])[0] ORDER BY key"
    return dict(map(tuple, database.read(cypher)))


def propose(found: Survey, chosen: dict[str, str | None]) -> Roles:
    """Completes what was chosen. An empty choice means none: no ratings, say, or no value."""
    names = [field.name for field in fields(Roles)]
    if unknown := chosen.keys() - set(names):
        raise UserError(f"A Neo4j mapping has no field {min(unknown)}. Its fields are {', '.join(names)}.")
    for name in ("items", "users"):
        _require(chosen.get(name), found.labels, "label")
    _require(chosen.get("rating_type"), found.link_properties, "relationship type")
    roles = _likeliest_rating(found, chosen) or Roles(chosen.get("items") or _likeliest_items(found))
    if roles.rating_type is None:
        if chosen.get("users") or chosen.get("rating_type"):
            raise UserError("No relationship joins those users to those items. Users and items need different labels.")
        return roles
    examples = found.link_properties[roles.rating_type]
    value, time = (
        chosen.get("value", _value_of(examples)),
        chosen.get("time", next(filter(_TIME.fullmatch, examples), None)),
    )
    for property_ in (value, time):
        _require(property_, examples, f"property of {roles.rating_type}")
    return replace(roles, value=value or None, time=time or None)


def _likeliest_rating(found: Survey, chosen: dict[str, str | None]) -> Roles | None:
    if any(name in chosen and not chosen[name] for name in ("users", "rating_type")):
        return None
    sizes, candidates = found.labels, []
    for (head, type_, tail), count in found.shapes.items():
        evidence = 2 * bool(_INTERACTION.fullmatch(type_)) + bool(_value_of(found.link_properties[type_]))
        named_rating = "rating" in map(str.lower, found.link_properties[type_])
        if evidence < 2 and not (named_rating or chosen.get("users") or chosen.get("rating_type")):
            continue
        backwards = type_.upper().endswith("_BY")
        for users, items, as_named in ((head, tail, not backwards), (tail, head, backwards)):
            for roles in (Roles(item, user, type_) for user in users - items for item in items - users):
                if all(
                    chosen.get(name) in (None, "", getattr(roles, name)) for name in ("items", "users", "rating_type")
                ):
                    rank = (evidence, as_named, count, sizes[roles.items], sizes[roles.users or ""], str(roles))
                    if as_named or chosen.get("users") or chosen.get("rating_type"):
                        candidates.append((rank, roles))
    return max(candidates)[1] if candidates else None


def _likeliest_items(found: Survey) -> str:
    """One with a usual name, else the one that most kinds of relationship touch."""
    return max(
        found.labels,
        key=lambda label: (
            bool(_ITEM.fullmatch(label)),
            len({shape.type for shape in found.shapes if label in shape.head | shape.tail}),
        ),
    )


def _value_of(examples: dict[str, Any]) -> str | None:
    return next((name for name in examples if _VALUE.fullmatch(name)), None)


def _require(name: str | None, known: dict[str, Any], what: str) -> None:
    if name and name not in known:
        raise UserError(f"That database has no {what} called {name}. It has: {', '.join(list(known)[:20]) or 'none'}.")
