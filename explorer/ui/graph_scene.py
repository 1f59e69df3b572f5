"""The Graph page's canvas: the reader's scene, their gestures on it, and its picture."""

import json
import math
from functools import lru_cache
from itertools import chain

import pandas as pd
import streamlit as st

from explorer.actions import graph as actions
from explorer.data import store
from explorer.data.dataset import split_key
from explorer.data.links import link_index
from explorer.data.store import DatasetInfo
from explorer.graph import browsing, examples, layout
from explorer.graph.opening import Graph
from explorer.graph.scene import Scene
from explorer.ui import canvas, graph_panel, selection
from explorer.ui.canvas import Picture
from explorer.ui.graph_common import recall_list
from explorer.ui.picker import take_pick

KEY, SEARCH, KEEP, FRAGMENT = "scene", "graph search", "keep drawing", "explore"
GESTURES = ("select", "expand", "move", "hide", "undo", "legend")
MEASURES = {"Popularity": "popularity", "Degree": "degree"}
SMALLEST_RADIUS = 7
FEW_NODES = 4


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
        _open_on(graph, scene, examples.first_item(graph.dataset))
    if is_new:
        scene.history.clear()
    scenes[graph.info.id] = scene
    st.session_state["node in scene"] = node
    return scene


def _open_on(graph: Graph, scene: Scene, item: str) -> None:
    """A book and its one author make a bare first picture, so that goes one step further."""
    scene.focus(graph, item)
    if len(scene.positions) < FEW_NODES:
        for key in sorted(scene.positions.keys() - {item}):
            scene.expand(graph, key)
        scene.selected = item


def follow_search(graph: Graph, scene: Scene, picked: str | None) -> None:
    if picked:
        scene.focus(graph, picked, keep=st.session_state.get(KEEP, False))


def follow_gestures(graph: Graph, scene: Scene) -> None:
    follow_search(graph, scene, take_pick(graph.info, SEARCH))
    for gesture in chain(canvas.gestures(KEY), canvas.gestures(graph_panel.KEY)):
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
            case ("open", address):
                key, *wanted = json.loads(address)
                for group in (group for group in browsing.groups(graph, key) if [group.type, group.outgoing] == wanted):
                    scene.expand(graph, key, group)
            case ("pin", key) if key in scene.positions:
                scene.toggle_pin(key)
            case ("collapse", key):
                scene.collapse(key)
            case ("tidy", _):
                scene.tidy(graph)
            case ("clear", _):
                scene.clear()
            case ("surprise", _):
                surprise(graph, scene)
            case ("jump", label) if jump := graph_panel.jumps(graph, scene.selected or "").get(label):
                selection.go(jump.page, **jump.choices)
            case ("move", points):
                scene.move({key: (float(point["x"]), float(point["y"])) for key, point in points.items()})


def surprise(graph: Graph, scene: Scene) -> None:
    scene.show(graph, actions.random_items(graph.info, scene.filters))


def share_selection(scene: Scene) -> None:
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
