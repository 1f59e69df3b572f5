"""The graph canvas. pyvis builds the drawing, and a component shows it with the vis-network file that pyvis ships."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st

from explorer.data import store
from explorer.data.dataset import split_key
from explorer.data.links import Link, link_index
from explorer.data.ontology import Ontology
from explorer.data.sentences import verb
from explorer.data.store import DatasetInfo
from explorer.graph import layout
from explorer.graph.layout import Point
from explorer.ui.components import asset, component, library_file, library_url, template
from explorer.ui.theme import MUTED, kind_colours

LIBRARY = ("pyvis", "lib/vis-9.1.2/vis-network.min.js")
LONGEST_LABEL = 48
RADIUS = 12
MOST_PARALLEL = 4  # of more relations between two kinds, the overview gives their number
OPTIONS = {
    "physics": False,
    "layout": {"improvedLayout": False},
    "interaction": {"hover": True, "tooltipDelay": 250, "hoverConnectedEdges": False},
    "nodes": {
        "font": {"size": layout.FONT_SIZE},
        "widthConstraint": {"maximum": layout.LABEL_WIDTH},
        "labelHighlightBold": False,
        "borderWidthSelected": 8,
    },
    "edges": {
        "arrows": {"to": {"scaleFactor": 0.55}},
        "color": {"color": MUTED, "highlight": MUTED, "hover": MUTED, "opacity": 0.6},
        "font": {"size": 11, "align": "middle"},
        "labelHighlightBold": False,
        "selectionWidth": 0.7,
    },
}


class Gesture(NamedTuple):
    type: str
    value: Any


@dataclass
class Picture:
    ontology: Ontology
    labels: Mapping[str, str]
    """By node key. These are the nodes that are drawn."""
    links: Sequence[Link]
    positions: Mapping[str, Point]
    selected: str | None = None
    radii: Mapping[str, float] = field(default_factory=dict)
    marked: Collection[str] = ()
    """Drawn as diamonds: pinned nodes, or the ends of a path."""
    hidden_kinds: Mapping[str, int] | None = None
    """How many nodes of each kind are hidden. With this, a click on the legend is a gesture."""
    legend: bool = True


def draw(
    info: DatasetInfo,
    keys: Iterable[str] = (),
    *,
    paths: Sequence[Sequence[str]] = (),
    key: str,
    height: int | str = 320,
    names: Mapping[str, str] = {},
    selected: str | None = None,
) -> None:
    """Draws paths from left to right with the links that make them, and nodes with every link that they have here.

    It needs no database. `names` renames nodes, say a user to "You".
    """
    index = link_index(store.load(info))
    keys = [node for node in keys if node in index.row_of]
    everything = [*(node for path in paths for node in path), *keys]
    labels = {node: names.get(node) or index.labels[index.row_of[node]] for node in everything}
    steps = [link for path in paths for step in index.along(list(path)) for link in step]
    around = [link for link in index.among(labels) if link.head in keys or link.tail in keys] if keys else []
    links = list(dict.fromkeys(steps + around))
    positions = layout.in_columns(labels, paths)
    positions |= layout.place(labels, links, positions)
    show(Picture(info.ontology, labels, links, positions, selected), key=key, height=height)


def draw_ontology(info: DatasetInfo, *, key: str = "ontology", height: int | str = 260) -> None:
    """The kinds of thing in the dataset, how many there are of each, and how they are related."""
    ontology = info.ontology
    counts = {kind: count for kind in ontology.kinds if (count := info.kind_counts.get(kind.label))}
    labels = {
        f"{kind.label}:": f"{count:,} {kind.noun if count == 1 else kind.plural}" for kind, count in counts.items()
    }
    between = defaultdict(list)
    for relation in ontology.relations:
        between[f"{relation.head}:", f"{relation.tail}:"].append(relation.type)
    links = [
        Link(head, type_, tail)
        for (head, tail), types in between.items()
        for type_ in (types if len(types) <= MOST_PARALLEL else [f"{len(types):,} relations"])
    ]
    if info.counts["ratings"]:
        links.append(Link(f"{ontology.user.label}:", ontology.rating_type, f"{ontology.item.label}:"))
    centre, *others = labels
    positions = {centre: (0.0, 0.0)} | dict(zip(others, layout.ring(len(others)), strict=True))
    radii = dict.fromkeys(labels, float(layout.LARGEST_RADIUS))
    show(Picture(ontology, labels, links, positions, radii=radii, legend=False), key=key, height=height)


def show(picture: Picture, *, key: str, height: int | str, gestures: Sequence[str] = (), zooms: bool = False) -> None:
    """`gestures` are those to report: select, expand, move, hide, undo and legend. With `zooms` the wheel zooms."""
    data = _as_data(picture, f"{height}px" if isinstance(height, int) else height)
    data |= {"library": library_url(*LIBRARY), "gestures": list(gestures), "zooms": zooms}
    component("canvas")(key=key, data=data, on_gestures_change=lambda: None)


def gestures(key: str) -> Iterable[Gesture]:
    """What the reader has done on this canvas, or on a side panel, since the last call. Call it before `show`."""
    seen = st.session_state.setdefault("gestures seen", {})
    for gesture in (st.session_state.get(key) or {}).get("gestures") or ():
        if gesture["id"] > seen.get(key, 0):
            seen[key] = gesture["id"]
            yield Gesture(gesture["type"], gesture["value"])


def as_html(picture: Picture, title: str) -> str:
    """One file that draws the picture with no network."""
    return template("scene.html").render(
        title=title,
        style=asset("canvas.css"),
        script=asset("canvas.js"),
        library=library_file(*LIBRARY).read_text(encoding="utf-8"),
        data=_as_data(picture, "calc(100vh - 16px)") | {"zooms": True, "filters": False},
    )


def _as_data(picture: Picture, height: str) -> dict[str, Any]:
    # pyvis brings IPython with it, which is slow to import.
    from pyvis.network import Network

    network, colours = Network(directed=True), kind_colours(picture.ontology)
    for node, label in picture.labels.items():
        colour = colours.get(split_key(node)[0], MUTED)
        chosen = {"background": colour, "border": f"{colour}66"}
        x, y = picture.positions[node]
        network.add_node(
            node,
            label=label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…",
            title=label,
            shape="diamond" if node in picture.marked else "dot",
            size=picture.radii.get(node, RADIUS),
            color={"background": colour, "border": colour, "highlight": chosen, "hover": chosen},
            x=x,
            y=y,
        )
    for link, options in _fanned_out(link for link in picture.links if {link.head, link.tail} <= picture.labels.keys()):
        caption = verb(picture.ontology, link.type) + ("" if link.value is None else f" {link.value:g}")
        title = f"{picture.labels[link.head]} {caption} {picture.labels[link.tail]}"
        dashes = link.type == picture.ontology.rating_type
        network.add_edge(link.head, link.tail, caption=caption, title=title, dashes=dashes, **options)
    return {
        "nodes": network.nodes,
        "edges": network.edges,
        "options": OPTIONS,
        "selected": picture.selected,
        "legend": _legend(picture) if picture.legend else [],
        "filters": picture.hidden_kinds is not None,
        "height": height,
    }


def _fanned_out(links: Iterable[Link]) -> Iterable[tuple[Link, dict[str, Any]]]:
    """Bends the links that join one pair, each by its own amount, so that none lies on another."""
    by_pair = defaultdict(list)
    for link in links:
        by_pair[frozenset((link.head, link.tail))].append(link)
    for parallel in by_pair.values():
        for number, link in enumerate(parallel):
            bend = (number - (len(parallel) - 1) / 2) * min(0.4, 1.5 / len(parallel))
            clockwise = (bend > 0) == (link.head < link.tail)
            smooth = {"enabled": len(parallel) > 1, "type": "curvedCW" if clockwise else "curvedCCW"}
            yield (
                link,
                {
                    "id": f"{link.head}\n{link.type}\n{link.tail}\n{number}",
                    "smooth": smooth | {"roundness": abs(bend)},
                    "selfReference": {"size": 28 + 12 * number},
                },
            )


def _legend(picture: Picture) -> list[dict[str, Any]]:
    colours, hidden = kind_colours(picture.ontology), picture.hidden_kinds or {}
    counts = Counter(split_key(node)[0] for node in picture.labels) + Counter(hidden)
    plurals = {kind.label: kind.plural.capitalize() for kind in picture.ontology.kinds}
    return [
        {
            "kind": kind,
            "text": f"{plurals.get(kind, kind)} {counts[kind]}",
            "colour": colours.get(kind, MUTED),
            "hidden": kind in hidden,
        }
        for kind in dict.fromkeys([*plurals, *counts])
        if counts[kind]
    ]
