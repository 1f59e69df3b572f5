"""The Graph page's sidebar: search, filters, sizes and saved scenes."""

import math
from functools import lru_cache

import numpy as np
import streamlit as st

from explorer.actions import graph as actions
from explorer.data import store
from explorer.data.links import link_index
from explorer.data.store import DatasetInfo
from explorer.graph.opening import Graph
from explorer.graph.scene import Filters, Scene
from explorer.ui import canvas, graph_scene
from explorer.ui.graph_common import say_source, shelf
from explorer.ui.picker import pick_node
from explorer.ui.text import plain

CATEGORY_FILTERS = 3
VALUES_PER_CATEGORY = 300


def search(graph: Graph, scene: Scene) -> None:
    picked = pick_node(
        graph.info, "Search", key=graph_scene.SEARCH, placeholder=_searchable(graph.info), redraws=graph_scene.FRAGMENT
    )
    st.toggle("Add to the drawing", key=graph_scene.KEEP, persist_state="session")
    surprised = st.button("Surprise me", icon=":material/casino:", width="stretch")
    graph_scene.follow_search(graph, scene, picked)
    if surprised:
        graph_scene.surprise(graph, scene)


def filters(info: DatasetInfo) -> Filters:
    index, noun = link_index(store.load(info)), info.ontology.item.noun
    years = least_rating = None
    if span := _span(index.years[: info.counts["items"]]):
        chosen = st.slider("Year", *span, span, key=f"years {span}", persist_state="session")
        years = None if chosen == span else chosen
    categories = tuple(
        tuple(
            st.multiselect(
                plain(title),
                options,
                format_func=options.__getitem__,
                placeholder="Any",
                key=f"filter {type_}",
                persist_state="session",
            )
        )
        for type_, title, options in _categories(info)
    )
    if span := _span(index.mean_rating[: info.counts["items"]]):
        low, high = map(float, span)
        explanation = plain(f"Hides each {noun} whose mean rating is lower, or that nobody has rated.")
        step = 0.1 if high - low <= 10 else 1.0
        least = st.slider(
            "Mean rating at least", low, high, low, step, "%g", f"rating {span}", explanation, persist_state="session"
        )
        least_rating = None if least == low else least
    return Filters(years, categories, least_rating)


def size_choice() -> str | None:
    explanation = "Popularity counts ratings, and for anything else those of its items. Degree counts facts."
    sizes = [*graph_scene.MEASURES, "Equal"]
    return st.selectbox("Size by", sizes, key="node size", help=explanation, persist_state="session")


def saving(graph: Graph, scene: Scene, size_by: str | None) -> None:
    info = graph.info
    with st.popover(
        "Save or export", icon=":material/bookmark:", width="stretch", key="saving", on_change="rerun"
    ) as popover:
        if popover.open:
            shelf(
                "scene",
                lambda: actions.saved_scenes(info),
                lambda name: actions.open_scene(info, name, scene),
                lambda name, replace: actions.save_scene(info, name, scene, replace=replace),
                lambda name: actions.delete_scene(info, name),
            )
            st.download_button(
                "Download as one HTML file",
                lambda: canvas.as_html(graph_scene.picture(graph, scene, size_by), f"{info.name} · Reelgraph"),
                "graph.html",
                "text/html",
                on_click="ignore",
                icon=":material/download:",
            )
            st.caption("It works offline. For a picture, use PNG on the canvas.")
    say_source(graph)


def _searchable(info: DatasetInfo) -> str:
    kinds = [info.ontology.item, *info.ontology.others]
    return ", ".join(kind.plural for kind in kinds[:3] if info.kind_counts.get(kind.label)).capitalize() + "…"


def _span(values: np.ndarray) -> tuple[int, int] | None:
    known = values[np.isfinite(values)]
    return (math.floor(known.min()), math.ceil(known.max())) if len(known) and known.min() < known.max() else None


@lru_cache(maxsize=8)
def _categories(info: DatasetInfo) -> list[tuple[str, str, dict[str, str]]]:
    """For each relation to a hub such as a genre: its type, its noun, and the names of its commonest values by key."""
    dataset, ontology = store.load(info), info.ontology
    index, found = link_index(dataset), []
    for relation in (relation for relation in ontology.relations if relation.category):
        end, kind = ("tail", relation.tail) if relation.head == ontology.item.label else ("head", relation.head)
        keys = dataset.facts[end][dataset.facts["relation"] == relation.type].value_counts().index[:VALUES_PER_CATEGORY]
        if names := sorted((index.labels[index.row_of[key]], key) for key in keys):
            found.append((relation.type, ontology.kind(kind).noun.capitalize(), {key: name for name, key in names}))
    return found[:CATEGORY_FILTERS]
