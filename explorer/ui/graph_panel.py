"""The Graph page's side panel: the selection's facts, what it can be expanded to, and where to go from it."""

from collections.abc import Callable
from html import escape
from typing import Any

import numpy as np
import streamlit as st

from explorer.data.dataset import split_key
from explorer.data.vocabulary import words
from explorer.graph import browsing
from explorer.graph.opening import Graph
from explorer.graph.scene import Scene
from explorer.ui import selection
from explorer.ui.text import plain
from explorer.ui.theme import kind_colours

GROUPS_AS_BUTTONS = 8
FACTS_SHOWN = 8
LONGEST_FACT = 160
MOST_BARS = 11


def later(action: Callable[..., None], *arguments: Any) -> None:
    """A button's callback. The page runs the action before it draws, where its errors can be shown."""
    st.session_state["graph action"] = (action, arguments)


def run_pending() -> None:
    if pending := st.session_state.pop("graph action", None):
        pending[0](*pending[1])


def toolbar(graph: Graph, scene: Scene) -> None:
    with st.container(horizontal=True, gap="small", key="scene-tools"):
        _tool("Undo", "undo", not scene.history, scene.undo)
        _tool("Tidy", "auto_fix_high", not scene.positions, scene.tidy, graph)
        _tool("Clear", "ink_eraser", not scene.positions, scene.clear)


def panel(graph: Graph, scene: Scene, key: str) -> None:
    st.html(_heading(graph, key))
    with st.container(horizontal=True, gap="small", key="node-tools"):
        _tool("Unpin" if key in scene.pinned else "Pin", "keep", False, scene.toggle_pin, key)
        _tool("Collapse", "close_fullscreen", not scene.opened_from(key), scene.collapse, key)
        _tool("Hide", "visibility_off", False, scene.hide, key)
    _expanders(graph, scene, key)
    st.html(_histogram(graph, key) + _facts(graph, key) or "<span></span>")
    if key in graph.index.row_of:
        _jumps(graph, key)


def _tool(label: str, icon: str, disabled: bool, *action: Any) -> None:
    st.button(label, icon=f":material/{icon}:", type="tertiary", disabled=disabled, on_click=later, args=action)


def _expanders(graph: Graph, scene: Scene, key: str) -> None:
    groups = browsing.groups(graph, key)
    with st.container(gap="xxsmall", key="expanders"):
        if len(groups) > GROUPS_AS_BUTTONS:
            chosen = st.selectbox(
                "Relationship",
                range(len(groups)),
                format_func=lambda at: f"{groups[at].title} ({len(groups[at].keys):,})",
            )
            groups = [groups[chosen]]
        for number, group in enumerate(groups):
            left = len(scene.waiting(graph, group))
            offer = f"· {left:,} remain{'s' * (left == 1)}" if left else ""
            st.button(
                f"{plain(group.title)} **{len(group.keys):,}**" + (f" :gray[{offer}]" if offer else ""),
                key=f"expand-{number}",
                icon=":material/add:" if left else ":material/check:",
                disabled=not left,
                width="stretch",
                on_click=later,
                args=(scene.expand, graph, key, group),
            )
    if not groups:
        st.caption("It has no links.")


def _jumps(graph: Graph, key: str) -> None:
    ontology, (kind, id_) = graph.info.ontology, split_key(key)
    jumps: list[tuple[str, str, str, dict[str, str]]] = [("Paths from here", "route", "Paths", {"start": key})]
    if kind == ontology.user.label:
        jumps.append(("Recommend for them", "thumb_up", "Recommend", {"user": id_, "ask": "user"}))
    else:
        jumps.append(("Show on the map", "scatter_plot", "Map", {"node": key}))
    if kind == ontology.item.label:
        jumps.append(
            (f"Similar {ontology.item.plural}", "compare_arrows", "Recommend", {"ask": "similar", "node": key})
        )
        if graph.info.counts["ratings"]:
            jumps.append(("Who would like this", "group", "Recommend", {"ask": "audience", "node": key}))
    with st.container(horizontal=True, gap="xsmall", key="jumps"):
        for label, icon, page, choices in jumps:
            if st.button(plain(label), icon=f":material/{icon}:", type="tertiary"):
                selection.go(page, **choices)


def _heading(graph: Graph, key: str) -> str:
    ontology, kind = graph.info.ontology, split_key(key)[0]
    label, (labels, _) = browsing.labels(graph, [key]).get(key, ""), browsing.properties(graph, key)
    roles = [words(other) for other in labels if other != graph.patterns.spellings.get(f":{kind}", kind)]
    what = ", ".join(roles) if roles else ontology.kind(kind).noun
    dot = f'<i style="background: {kind_colours(ontology)[kind]}"></i>'
    return f'<div class="node-panel"><h4>{escape(label)}</h4><p>{dot}{escape(what.capitalize())}</p></div>'


def _facts(graph: Graph, key: str) -> str:
    kind = graph.info.ontology.kind(split_key(key)[0])
    rows = [
        f"<p><b>{escape(words(name).capitalize())}</b> {escape(_shortened(value))}</p>"
        for name, value in sorted(browsing.properties(graph, key)[1].items())
        if name not in (kind.id_property, kind.name_property, "year", "poster")
        and not words(name).endswith(" id")
        and not (isinstance(value, list) and len(value) > 20)
    ]
    return f'<div class="node-panel">{"".join(rows[:FACTS_SHOWN])}</div>' if rows else ""


def _shortened(value: Any) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return text if len(text) <= LONGEST_FACT else text[:LONGEST_FACT] + "…"


def _histogram(graph: Graph, key: str) -> str:
    """Of the ratings that an item got or a user gave. For anything else, of those that its items got."""
    index, item = graph.index, graph.info.ontology.item
    whose, sources = "", [key]
    if split_key(key)[0] not in (item.label, graph.info.ontology.user.label):
        if index.measure(index.degree, key) > 200:
            return ""
        whose, sources = f" of their {escape(item.plural)}", list({link.far_end(key) for link in index.facts_of(key)})
    ratings = np.concatenate([np.empty(0), *(index.ratings_of(source)[1] for source in sources)])
    scale = index.rating_scale
    if not len(ratings) or len(scale) < 2:
        return ""
    points = scale if len(scale) <= MOST_BARS else np.linspace(scale[0], scale[-1], 6)
    counts = np.bincount(np.searchsorted((points[1:] + points[:-1]) / 2, ratings), minlength=len(points))
    bars = "".join(
        f'<span title="{count:,}"><i style="height: {44 * count / counts.max():.0f}px"></i>{point:.3g}</span>'
        for point, count in zip(points, counts, strict=True)
    )
    summary = f"{len(ratings):,} rating{'s' * (len(ratings) > 1)}{whose}, mean {ratings.mean():.1f}"
    return f'<div class="node-panel"><p>{summary}</p><div class="histogram">{bars}</div></div>'
