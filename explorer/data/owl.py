"""The ontology as OWL in Turtle, with or without the graph's instances. Users and ratings are no part of it."""

import json
from urllib.parse import quote

import pandas as pd
from rdflib import OWL, RDF, RDFS, XSD, Graph, Literal, Namespace, URIRef

from explorer.data import vocabulary
from explorer.data.dataset import Dataset
from explorer.data.ontology import Ontology, Relation

TERMS = Namespace("urn:reelgraph:ontology#")
NODES = "urn:reelgraph:node:"


def turtle(dataset: Dataset, *, instances: bool) -> bytes:
    schema = _schema(dataset).serialize(format="turtle")
    return "\n".join([schema, *_instances(dataset)] if instances else [schema]).encode()


def _schema(dataset: Dataset) -> Graph:
    ontology, graph = dataset.ontology, Graph()
    graph.bind("", TERMS)
    graph.add((URIRef(TERMS.rstrip("#")), RDF.type, OWL.Ontology))

    def declare(name: str, type_: URIRef, label: str, **about: URIRef) -> URIRef:
        term = _term(name)
        graph.add((term, RDF.type, type_))
        graph.add((term, RDFS.label, Literal(label, lang="en")))
        for predicate, value in about.items():
            graph.add((term, RDFS[predicate], value))
        return term

    for kind in (ontology.item, *ontology.others):
        declare(kind.label, OWL.Class, kind.noun)
    names = _property_names(ontology)
    for relation in ontology.relations:
        head, tail = _term(relation.head), _term(relation.tail)
        if relation.role:
            head = declare(relation.role, OWL.Class, relation.role.lower(), subClassOf=head)
        name, inverse_name = names[relation.type]
        forward = declare(name, OWL.ObjectProperty, relation.forward, domain=head, range=tail)
        inverse = declare(inverse_name, OWL.ObjectProperty, vocabulary.words(inverse_name), domain=tail, range=head)
        graph.add((inverse, OWL.inverseOf, forward))
    for column, name in _item_properties(dataset).items():
        type_ = XSD.integer if column == "year" else XSD.string
        # A name that other kinds use too says nothing about what has it.
        domain = {} if name in ("id", "name") else {"domain": _term(ontology.item.label)}
        declare(name, OWL.DatatypeProperty, vocabulary.words(name), range=type_, **domain)
    for name in ("id", "name"):
        declare(name, OWL.DatatypeProperty, name, range=XSD.string)
    return graph


def _instances(dataset: Dataset) -> list[str]:
    """Written line by line: rdflib would take minutes and gigabytes to hold a large graph only to print it."""
    items = dataset.items.assign(kind=dataset.ontology.item.label)
    lines = []
    for nodes, properties in ((items, _item_properties(dataset)), (dataset.entities, {"id": "id", "name": "name"})):
        subjects = _node_names(nodes["kind"] + ":" + nodes["id"])
        lines += (subjects + " a " + _term_names(nodes["kind"]) + " .").tolist()
        for column, name in properties.items():
            given = nodes[column].dropna()
            literals = given.astype("str") if column == "year" else given.astype("str").map(_literal).astype("str")
            lines += (subjects[given.index] + f" {_term(name).n3()} " + literals + " .").tolist()
    facts, names = dataset.facts, _property_names(dataset.ontology)
    heads, tails = _node_names(facts["head"]), _node_names(facts["tail"])
    predicates = _term_names(facts["relation"].map({type_: name for type_, (name, _) in names.items()}))
    roles = facts["relation"].map({relation.type: relation.role for relation in dataset.ontology.relations}).dropna()
    lines += (heads[roles.index] + " a " + _term_names(roles) + " .").drop_duplicates().tolist()
    return [*lines, *(heads + " " + predicates + " " + tails + " .").tolist(), ""]


def _item_properties(dataset: Dataset) -> dict[str, str]:
    item = dataset.ontology.item
    named = {"id": item.id_property, "name": item.name_property}
    return {column: named.get(column) or _camel(column) for column in dataset.items.columns}


def _property_names(ontology: Ontology) -> dict[str, tuple[str, str]]:
    """For each relation, its name and its inverse's, such as actedIn and hasActor."""
    taken = {
        "id",
        "name",
        "year",
        "imdbId",
        "tmdbId",
        "otherTitle",
        ontology.item.id_property,
        ontology.item.name_property,
    }

    def free(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    return {
        relation.type: (free(_camel(relation.type)), free(_inverse(relation, ontology)))
        for relation in ontology.relations
    }


def _inverse(relation: Relation, ontology: Ontology) -> str:
    if relation.head != relation.tail == ontology.item.label:
        return _camel(f"has {relation.role or relation.head}")
    if relation.tail not in (relation.head, "Entity") and relation.head == ontology.item.label:
        return _camel(f"{relation.tail} of")
    return _camel(f"inverse of {relation.type}")


def _camel(name: str) -> str:
    first, *rest = vocabulary.words(name).split() or ["related"]
    return first + "".join(map(str.capitalize, rest))


def _term(name: str) -> URIRef:
    return TERMS[quote(name, safe="")]


def _term_names(names: pd.Series) -> pd.Series:
    return names.map({name: _term(name).n3() for name in names.unique()}).astype("str")


def _node_names(keys: pd.Series) -> pd.Series:
    odd = keys.str.contains(r"[^A-Za-z0-9:_.~-]")
    return f"<{NODES}" + keys.mask(odd, keys[odd].map(lambda key: quote(key, safe=":"))) + ">"


def _literal(text: str) -> str:
    # Every escape in a JSON string is also one in Turtle.
    return json.dumps(text, ensure_ascii=False)
