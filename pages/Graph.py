"""What is this connected to?"""

import streamlit as st

from explorer.actions.access import message_of
from explorer.errors import EXPECTED_ERRORS
from explorer.graph.opening import Graph
from explorer.graph.scene import Scene
from explorer.ui import canvas, graph_panel, graph_scene, graph_sidebar
from explorer.ui.graph_common import ready_graph
from explorer.ui.shell import errors_shown, page


@st.fragment(key=graph_scene.FRAGMENT)
def explore(graph: Graph, scene: Scene, size_by: str | None) -> None:
    """A gesture or a search reruns only this."""
    problem = None
    try:
        graph_scene.follow_gestures(graph, scene)
    except EXPECTED_ERRORS as error:
        problem = message_of(error)
    with errors_shown():
        picture = graph_scene.picture(graph, scene, size_by)
        drawing, side = st.columns([2.35, 1])
        with drawing:
            height = "calc(100vh - 100px)"
            canvas.show(picture, key=graph_scene.KEY, height=height, gestures=graph_scene.GESTURES, zooms=True)
        with side:
            graph_panel.show(graph, scene, problem)
    graph_scene.share_selection(scene)


with page("Graph") as info:
    graph = ready_graph(info)
    scene = graph_scene.current(graph)
    with st.sidebar:
        searching = st.container()
        scene.filters = graph_sidebar.filters(info)
        size_by = graph_sidebar.size_choice()
        with searching, errors_shown():
            graph_sidebar.search(graph, scene)
        with errors_shown():
            graph_sidebar.saving(graph, scene, size_by)
    explore(graph, scene, size_by)
