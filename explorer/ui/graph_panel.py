"""The Graph page's side panel: the selection's facts, what it can be expanded to, and where to go from it.

It is one element, because twenty widgets would take longer to redraw than all the rest of a gesture.
"""

import json
from typing import Any, NamedTuple

import numpy as np

from explorer.data.dataset import split_key
from explorer.data.vocabulary import words
from explorer.graph import browsing
from explorer.graph.opening import Graph
from explorer.graph.scene import Scene
from explorer.ui.components import component, template
from explorer.ui.theme import kind_colours

KEY = "panel"
FACTS_SHOWN = 8
MOST_BARS = 11
MOST_ITEMS_IN_HISTOGRAM = 200


class Jump(NamedTuple):
    icon: str
    page: str
    choices: dict[str, str]


def show(graph: Graph, scene: Scene, problem: str | None) -> None:
    node = _about(graph, scene, scene.selected) if scene.selected in scene.positions and scene.selected else None
    html = template("panel.html").render(scene=scene, node=node, problem=problem)
    component("panel")(key=KEY, data={"html": html}, on_gestures_change=lambda: None)


def jumps(graph: Graph, key: str) -> dict[str, Jump]:
    """By label. A node that is newer than a live database's snapshot is unknown to the other pages."""
    if key not in graph.index.row_of:
        return {}
    ontology, (kind, id_) = graph.info.ontology, split_key(key)
    found = {"Paths from here": Jump("route", "Paths", {"start": key})}
    if kind == ontology.user.label:
        return found | {"Recommend for them": Jump("thumb_up", "Recommend", {"user": id_, "ask": "list"})}
    found["Show on the map"] = Jump("scatter_plot", "Map", {"node": key})
    if kind == ontology.item.label:
        found[f"Similar {ontology.item.plural}"] = Jump("compare_arrows", "Recommend", {"ask": "similar", "node": key})
        if graph.info.counts["ratings"]:
            found["Who would like this"] = Jump("group", "Recommend", {"ask": "audience", "node": key})
    return found


def _about(graph: Graph, scene: Scene, key: str) -> dict[str, Any]:
    kind = graph.info.ontology.kind(split_key(key)[0])
    labels, properties = browsing.properties(graph, key)
    roles = [words(label) for label in labels if label != graph.patterns.spellings.get(f":{kind.label}", kind.label)]
    facts = [
        (words(name).capitalize(), ", ".join(map(str, value)) if isinstance(value, list) else str(value))
        for name, value in sorted(properties.items())
        if name not in (kind.id_property, kind.name_property, "year", "poster")
        and not words(name).endswith(" id")
        and not (isinstance(value, list) and len(value) > 20)
    ]
    groups = [
        {
            "title": group.title,
            "size": len(group.keys),
            "left": len(scene.waiting(graph, group)),
            "address": json.dumps([key, group.type, group.outgoing]),
        }
        for group in browsing.groups(graph, key)
    ]
    return {
        "key": key,
        "label": browsing.labels(graph, [key]).get(key, ""),
        "what": (", ".join(roles) or kind.noun).capitalize(),
        "colour": kind_colours(graph.info.ontology)[kind.label],
        "groups": groups,
        "histogram": _histogram(graph, key),
        "facts": facts[:FACTS_SHOWN],
        "jumps": jumps(graph, key),
    }


def _histogram(graph: Graph, key: str) -> dict[str, Any] | None:
    """Of the ratings that an item got or a user gave. For anything else, of those that its items got."""
    index, item = graph.index, graph.info.ontology.item
    whose, sources = "", [key]
    if split_key(key)[0] not in (item.label, graph.info.ontology.user.label):
        if index.measure(index.degree, key) > MOST_ITEMS_IN_HISTOGRAM:
            return None
        whose, sources = f" of their {item.plural}", list({link.far_end(key) for link in index.facts_of(key)})
    ratings = np.concatenate([np.empty(0), *(index.ratings_of(source)[1] for source in sources)])
    scale = index.rating_scale
    if not len(ratings) or len(scale) < 2:
        return None
    points = scale if len(scale) <= MOST_BARS else np.linspace(scale[0], scale[-1], 6)
    counts = np.bincount(np.searchsorted((points[1:] + points[:-1]) / 2, ratings), minlength=len(points))
    return {
        "summary": f"{len(ratings):,} rating{'s' * (len(ratings) > 1)}{whose}, mean {ratings.mean():.1f}",
        "bars": [(f"{point:.3g}", count) for point, count in zip(points, counts.tolist(), strict=True)],
        "most": counts.max(),
    }
