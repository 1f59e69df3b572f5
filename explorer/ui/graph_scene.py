"""The Graph page's canvas: the reader's scene, their gestures on it, and its picture."""

import math
from functools import lru_cache

import pandas as pd
import streamlit as st

from explorer.data import store
from explorer.data.dataset import split_key
from explorer.data.links import link_index
from explorer.data.store import DatasetInfo
from explorer.graph import browsing, examples, layout
from explorer.graph.opening import Graph
from explorer.graph.scene import Scene
from explorer.ui import canvas, selection
from explorer.ui.canvas import Picture
from explorer.ui.graph_common import recall_list

KEY = "scene"
GESTURES = ("select", "expand", "move", "hide", "undo", "legend")
MEASURES = {"Popularity": "popularity", "Degree": "degree"}
SMALLEST_RADIUS = 7


def current(graph: Graph) -> Scene:
    """This tab's scene, after whatever another page or the address has asked it to show."""
    scenes = st.session_state.setdefault("scenes", {})
    is_new = graph.info.id not in scenes
    scene: Scene = scenes.get(graph.info.id) or Scene()
    node, shown = selection.recall("node"), recall_list("show")
    if shown:
        scene.show(graph, shown)
        selection.remember("show", None)
    elif node and (is_new or node != st.session_state.get("node in scene")) and browsing.labels(graph, [node]):
        scene.focus(graph, node)
    elif is_new:
        scene.focus(graph, examples.first_item(graph.dataset))
    if is_new:
        scene.history.clear()
    scenes[graph.info.id] = scene
    st.session_state["node in scene"] = node
    return scene


def follow_gestures(graph: Graph, scene: Scene) -> None:
    for gesture in canvas.gestures(KEY):
        match gesture:
            case ("select", key) if key in scene.positions:
                scene.selected = key
            case ("expand", key):
                scene.expand(graph, key)
            case ("hide", key):
                scene.hide(key)
            case ("legend", kind):
                scene.toggle_kind(kind)
            case ("undo", _):
                scene.undo()
            case ("move", points):
                scene.move({key: (float(point["x"]), float(point["y"])) for key, point in points.items()})


def share_selection(scene: Scene) -> None:
    if scene.selected:
        st.session_state["node in scene"] = scene.selected
        selection.remember("node", scene.selected)


def picture(graph: Graph, scene: Scene, size_by: str | None) -> Picture:
    labels, hidden = scene.visible(graph)
    links = browsing.links_among(graph, frozenset(scene.positions))
    radii = {key: _radius(graph, key, MEASURES[size_by]) for key in labels} if size_by in MEASURES else {}
    return Picture(graph.info.ontology, labels, links, scene.positions, scene.selected, radii, scene.pinned, hidden)


def _radius(graph: Graph, key: str, measure: str) -> int:
    """By area, against the greatest of its kind, so that a node keeps its size as the scene grows."""
    value = graph.index.measure(getattr(graph.index, measure), key)
    share = value / _greatest(graph.info, measure).get(split_key(key)[0], 1)
    return round(SMALLEST_RADIUS + (layout.LARGEST_RADIUS - SMALLEST_RADIUS) * math.sqrt(share))


@lru_cache(maxsize=8)
def _greatest(info: DatasetInfo, measure: str) -> dict[str, float]:
    dataset = store.load(info)
    values = pd.Series(getattr(link_index(dataset), measure), dataset.nodes.index)
    return dict(values.groupby(dataset.nodes["kind"]).max().clip(lower=1))
