"""The Paths page's controls, and its drawing of the answer."""

import streamlit as st

from explorer.data.sentences import verb
from explorer.graph import examples, layout
from explorer.graph.opening import Graph
from explorer.graph.paths import LENGTH, LONGEST, Paths, Search, default_types
from explorer.ui import canvas, selection
from explorer.ui.canvas import Picture
from explorer.ui.graph_common import recall_list, remember_list
from explorer.ui.picker import pick_node
from explorer.ui.text import plain

KEY = "paths"
DRAWN, LISTED = 6, 50


def chosen_search(graph: Graph) -> Search:
    start, end = _ends(graph)
    ontology = graph.info.ontology
    options = [relation.type for relation in ontology.relations] + [ontology.rating_type] * bool(
        graph.info.counts["ratings"]
    )
    st.session_state["path types"] = [type_ for type_ in recall_list("through") if type_ in options]
    types = st.multiselect(
        "Through",
        options,
        format_func=lambda type_: verb(ontology, type_),
        placeholder=", ".join(verb(ontology, type_) for type_ in default_types(ontology, start, end)[:4]) or "Choose",
        help="By default, every relationship but ratings and broad categories, which put everything near everything.",
        key="path types",
        on_change=lambda: remember_list("through", st.session_state["path types"]),
    )
    steps = selection.recall("steps") or ""
    st.session_state["path steps"] = int(steps) if steps in map(str, range(1, LONGEST + 1)) else LENGTH
    max_length = st.slider(
        "Steps at most",
        1,
        LONGEST,
        key="path steps",
        on_change=lambda: selection.remember("steps", str(st.session_state["path steps"])),
    )
    return Search(start, end, tuple(types) or None, frozenset(_excluded(graph)) - {start, end}, max_length)


def wants_all() -> bool:
    st.session_state["all paths"] = selection.recall("all") == "yes"
    return st.toggle(
        "All the shortest paths",
        key="all paths",
        on_change=lambda: selection.remember("all", "yes" if st.session_state["all paths"] else None),
    )


def draw(found: Paths) -> None:
    """A double click on a node opens it on the Graph page."""
    for gesture in canvas.gestures(KEY):
        selection.go("Graph", node=gesture.value)
    paths = found.paths[:DRAWN]
    labels = {key: found.labels[key] for path in paths for key in path}
    links = [link for pair, links in found.steps.items() if pair <= labels.keys() for link in links]
    ends = {found.search.start, found.search.end}
    picture = Picture(found.ontology, labels, links, layout.in_columns(labels, paths), marked=ends)
    canvas.show(
        picture, key=KEY, height="max(300px, 100vh - 390px)" if len(paths) == 1 else "62vh", gestures=["expand"]
    )


def _ends(graph: Graph) -> tuple[str, str]:
    dataset, known = graph.dataset, graph.index.row_of
    start, end = (key if key in known else None for key in (selection.recall("start"), selection.recall("end")))
    if start is None:
        start, usual_end = examples.first_pair(dataset)
        end = end or usual_end
    end = end or examples.well_known_away_from(dataset, start)
    start = pick_node(graph.info, "From", key="path start", value=start) or start
    end = pick_node(graph.info, "To", key="path end", value=end) or end
    for name, key in (("start", start), ("end", end)):
        selection.remember(name, key)
    st.button("Swap the ends", icon=":material/swap_vert:", type="tertiary", on_click=_swap, args=(start, end))
    return start, end


def _swap(start: str, end: str) -> None:
    selection.remember("start", end)
    selection.remember("end", start)


def _excluded(graph: Graph) -> list[str]:
    index = graph.index
    excluded = [key for key in recall_list("without") if key in index.row_of]
    picked = pick_node(graph.info, "Without", key="path without", placeholder="A name to go round")
    if picked and picked not in excluded:
        excluded.append(picked)
        remember_list("without", excluded)
    for number, key in enumerate(excluded):
        st.button(
            plain(index.labels[index.row_of[key]]),
            key=f"allow {number}",
            icon=":material/close:",
            on_click=remember_list,
            args=("without", [other for other in excluded if other != key]),
        )
    return excluded
