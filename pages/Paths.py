import streamlit as st

from explorer.actions.graph import find_paths
from explorer.ui import paths_view, selection
from explorer.ui.graph_common import ready_graph, say_source
from explorer.ui.shell import page
from explorer.ui.text import plain

with page("Paths") as info:
    graph = ready_graph(info)
    with st.sidebar:
        search = paths_view.chosen_search(graph)
        limit = paths_view.LISTED if paths_view.wants_all() else 1
        say_source(graph)
    with st.spinner("Searching…"):
        found = find_paths(
            info,
            search.start,
            search.end,
            types=search.types,
            excluded=search.excluded,
            max_length=search.max_length,
            limit=limit,
        )

    start, end = (graph.index.labels[graph.index.row_of[key]] for key in (search.start, search.end))
    st.subheader(plain(f"From {start} to {end}"), anchor=False)
    if not found.paths:
        st.info(f"{found.summary()} Allow more steps, or more under Through, in the sidebar.")
    else:
        drawn = min(paths_view.DRAWN, len(found.paths))
        which = "This one goes" if drawn == 1 else f"The {drawn} drawn go"
        st.caption(found.summary() + (f" {which} through the least obvious links." if found.total > drawn else ""))
        paths_view.draw(found)
        sentences = [plain(sentence) for sentence in found.sentences()]
        st.markdown("\n".join(f"1. {sentence}" for sentence in sentences) if len(sentences) > 1 else "".join(sentences))
        if 1 < len(found.paths) < found.total:
            st.caption(f"These are the best {len(found.paths)}. `reelgraph path --all` lists more.")

    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        st.code(found.cypher, "cypher", wrap_lines=True)
        if st.button("Open in the console", icon=":material/terminal:"):
            selection.go("Cypher", cypher=found.cypher)
    if found.level_queries:
        with st.expander("The queries that ran at each level"):
            st.code("\n\n".join(found.level_queries), "cypher", wrap_lines=True)
