"""What the pages show on arrival, and the console's gallery and schema. All of it follows from the ontology."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from explorer.data import names
from explorer.data.dataset import Dataset, split_key
from explorer.data.links import link_index, per_dataset
from explorer.errors import UserError
from explorer.graph.opening import Graph
from explorer.graph.paths import default_types
from explorer.graph.patterns import literal, quoted
from explorer.graph.survey import sampled

# The examples of the KG-BPR paper's Figures 5 and 6, which are used where a dataset has them.
PAPER_ITEM, PAPER_PAIR = "Top Gun", ("Cuba Gooding Jr.", "Keanu Reeves")
TYPES_LISTED = 40


@dataclass(frozen=True)
class Example:
    title: str
    cypher: str
    parameters: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class SchemaEntry:
    pattern: str
    names: list[str]
    """The labels or the type in the pattern."""
    properties: list[str]


@per_dataset
def first_item(dataset: Dataset) -> str:
    with suppress(UserError):
        return names.resolve(dataset, PAPER_ITEM, [dataset.ontology.item.label])
    index = link_index(dataset)
    items = slice(len(dataset.items))
    return str(index.keys[np.lexsort((index.popularity[items], index.degree[items] > 0))[-1]])


@per_dataset
def first_pair(dataset: Dataset) -> tuple[str, str]:
    with suppress(UserError):
        return names.resolve(dataset, PAPER_PAIR[0]), names.resolve(dataset, PAPER_PAIR[1])
    return first_item(dataset), well_known_away_from(dataset, first_item(dataset))


def well_known_away_from(dataset: Dataset, start: str) -> str:
    """A node a few steps off, so that a path exists if any does."""
    index, types = link_index(dataset), set(default_types(dataset.ontology, start, start))
    seen, level = {start}, [start]
    for _ in range(4):
        reached = {link.far_end(key) for key in level for link in index.facts_of(key) if link.type in types} - seen
        if not reached:
            break
        seen |= reached
        level = sorted(reached, key=lambda key: (-index.measure(index.popularity, key), key))[:5]
    return level[0] if level != [start] else first_item(dataset)


def gallery(graph: Graph) -> list[Example]:
    dataset, patterns, ontology = graph.dataset, graph.patterns, graph.info.ontology
    kind, featured, (start, end) = ontology.item, first_item(dataset), first_pair(dataset)
    item, title = f"m:{patterns.label(kind.label)}", quoted(kind.name_property)
    name, items = dataset.nodes["name"].iloc[graph.index.row_of[featured]], kind.plural
    examples = []
    credits = [relation for relation in ontology.relations[:TYPES_LISTED] if not relation.category]
    if ontology.relations:
        types = patterns.types(relation.type for relation in ontology.relations[:TYPES_LISTED])
        facts = f"r:{types}" if graph.info.counts["ratings"] else "r"
        cypher = f"{_named(graph, 'm', featured)}\nMATCH (m)-[{facts}]-(other)\nRETURN m, r, other LIMIT 100"
        examples.append(Example(f"Everything about {name}", cypher))
    examples.append(Example(f"Five random {items}", f"MATCH ({item})\nRETURN m ORDER BY rand() LIMIT 5"))
    if credits and start != end:
        ends = f"{_named(graph, 'a', start)}\n{_named(graph, 'b', end)}"
        types = patterns.types(relation.type for relation in credits)
        examples.append(
            Example("The shortest path", f"{ends}\nMATCH p = shortestPath((a)-[:{types}*..12]-(b))\nRETURN p")
        )
    cypher = f"MATCH ({item})\nWHERE toLower(m.{title}) CONTAINS toLower($text)\nRETURN m LIMIT 25"
    examples.append(Example(f"Find {items} with a parameter", cypher, {"text": name.split()[-1]}))
    for relation in [
        relation for relation in ontology.relations if (relation.head == kind.label) != (relation.tail == kind.label)
    ][:4]:
        other = ontology.kind(relation.head if relation.tail == kind.label else relation.tail)
        cypher = (
            f"MATCH (x:{patterns.label(other.label)})-[:{patterns.types([relation.type])}]-({item})\n"
            f"WITH x, count(m) AS {quoted(items)}\n"
            f"RETURN x.{quoted(other.name_property)} AS name, {quoted(items)}\nORDER BY {quoted(items)} DESC LIMIT 15"
        )
        who = f"Who {relation.forward}" if relation.tail == kind.label else f"{other.plural.capitalize()} with"
        examples.append(Example(f"{who} the most {items}", cypher))
    if graph.info.counts["ratings"]:
        user, rated = patterns.label(ontology.user.label), patterns.types([ontology.rating_type])
        cypher = (
            f"{_named(graph, 'm', featured)}\nMATCH (m)-[:{rated}]-(u:{user})\nWITH m, u LIMIT 100\n"
            f"MATCH (u)-[:{rated}]-(other:{patterns.label(kind.label)}) WHERE other <> m\n"
            f"RETURN other.{title} AS name, count(*) AS shared\nORDER BY shared DESC LIMIT 15"
        )
        examples.append(Example(f"What raters of {name} also rated", cypher))
    return examples


def schema(graph: Graph) -> list[SchemaEntry]:
    ontology, patterns, dataset = graph.info.ontology, graph.patterns, graph.dataset
    kinds = [kind for kind in ontology.kinds if graph.info.kind_counts.get(kind.label)]
    entries = []
    for kind in kinds:
        roles = [relation.role for relation in ontology.relations if relation.head == kind.label and relation.role]
        labels = [patterns.label(kind.label), *dict.fromkeys(roles)]
        properties = sampled(graph.database, f"(x:{labels[0]})")
        entries.append(SchemaEntry(f"(:{', :'.join(labels)})", labels, list(properties)))
    ordered = set(dataset.facts["relation"][dataset.facts["order"].notna()].unique())
    links = [(link.head, link.type, link.tail, ["order"] * (link.type in ordered)) for link in ontology.relations]
    if len(dataset.ratings):
        timed = ["timestamp"] * bool(dataset.ratings["time"].notna().any())
        links.insert(0, (ontology.user.label, ontology.rating_type, ontology.item.label, ["rating", *timed]))
    for head, type_, tail, stored in links[:TYPES_LISTED]:
        spelled = patterns.types([type_])
        found = list(sampled(graph.database, f"()-[x:{spelled}]->()")) if graph.live else stored
        entries.append(
            SchemaEntry(f"(:{patterns.label(head)})-[:{spelled}]->(:{patterns.label(tail)})", [spelled], found)
        )
    return entries


def _named(graph: Graph, variable: str, key: str) -> str:
    """Matches a node by its name, which reads better than its id, unless another has that name too."""
    kind, nodes = graph.info.ontology.kind(split_key(key)[0]), graph.dataset.nodes
    name = nodes["name"].iloc[graph.index.row_of[key]]
    if graph.live or (nodes["name"] == name).sum() > 1:
        return graph.patterns.keyed(variable, key)
    return f"MATCH ({variable}:{graph.patterns.label(kind.label)} {{{quoted(kind.name_property)}: {literal(name)}}})"
