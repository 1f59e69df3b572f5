import streamlit as st

from explorer.graph.opening import Graph
from explorer.graph.scene import Scene
from explorer.ui import canvas, graph_panel, graph_scene, graph_sidebar
from explorer.ui.components import asset
from explorer.ui.graph_common import ready_graph
from explorer.ui.shell import errors_shown, page


@st.fragment
def explore(graph: Graph, scene: Scene, size_by: str | None) -> None:
    """A gesture reruns only this."""
    drawing, side = st.columns([2.35, 1])
    with side.container(gap="xsmall", key="panel"):
        with st.container(), errors_shown():
            graph_panel.run_pending()
            graph_scene.follow_gestures(graph, scene)
        with errors_shown():
            picture = graph_scene.picture(graph, scene, size_by)
            with drawing:
                canvas.show(
                    picture,
                    key=graph_scene.KEY,
                    height="calc(100vh - 100px)",
                    gestures=graph_scene.GESTURES,
                    zooms=True,
                )
            graph_panel.toolbar(graph, scene)
            if scene.selected and scene.selected in scene.positions:
                graph_panel.panel(graph, scene, scene.selected)
            elif scene.positions:
                st.info("Click a node to see its facts. Double-click it to expand it.")
            else:
                st.info("The canvas is empty. Search for a name, or press Surprise me.")
    graph_scene.share_selection(scene)


with page("Graph") as info:
    st.html(f"<style>{asset('panel.css')}</style>")
    graph = ready_graph(info)
    scene = graph_scene.current(graph)
    with st.sidebar:
        searching = st.container()
        scene.filters = graph_sidebar.filters(info)
        size_by = graph_sidebar.size_choice()
        with searching, errors_shown():
            graph_sidebar.search(graph, scene)
        graph_sidebar.saving(graph, scene, size_by)
    explore(graph, scene, size_by)
