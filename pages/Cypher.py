"""What does this query return?"""

import streamlit as st

from explorer.ui import cypher_editor, cypher_results
from explorer.ui.graph_common import ready_graph
from explorer.ui.shell import page

STYLE = """<style>
:is(.st-key-examples, .st-key-history) button { min-height: 1.7rem; text-align: left; }
:is(.st-key-examples, .st-key-history) button p { font-size: 0.875rem; }
</style>"""

with page("Cypher") as info:
    st.html(STYLE)
    graph = ready_graph(info)
    desk = cypher_editor.current(graph)
    with st.sidebar:
        cypher_editor.sidebar(graph, desk)
    cypher_editor.editor(desk)
    if running := desk.running:
        if running.is_alive():
            cypher_results.follow(running)
        elif running.failure:
            raise running.failure
        elif running.result:
            cypher_results.show(graph, running.result, running.id)
