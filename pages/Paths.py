"""How are these two connected?"""

import streamlit as st

from explorer.actions.graph import find_paths
from explorer.graph.opening import Graph
from explorer.ui import paths_view
from explorer.ui.graph_common import ready_graph, say_source
from explorer.ui.paths_view import Options
from explorer.ui.shell import errors_shown, page


@st.fragment(key=paths_view.FRAGMENT)
def answer(graph: Graph, options: Options) -> None:
    """Picking an end reruns only this."""
    start, end = paths_view.ends(graph)
    with errors_shown():
        with st.spinner("Searching…"):
            found = find_paths(
                graph.info,
                start,
                end,
                types=options.types,
                excluded=set(options.excluded) - {start, end},
                max_length=options.max_length,
                limit=options.limit,
            )
        paths_view.show(graph, found)


with page("Paths") as info:
    graph = ready_graph(info)
    with st.sidebar:
        paths_view.end_pickers(graph)
        options = paths_view.options(graph)
        say_source(graph)
    answer(graph, options)
