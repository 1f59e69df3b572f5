"""The Paths page's controls, and its drawing of the answer."""

from typing import NamedTuple

import streamlit as st

from explorer.data.ontology import Ontology
from explorer.data.sentences import verb
from explorer.graph import examples, layout
from explorer.graph.levels import LENGTH
from explorer.graph.opening import Graph
from explorer.graph.paths import LONGEST, Paths
from explorer.ui import canvas, selection
from explorer.ui.canvas import Picture
from explorer.ui.graph_common import recall_list, remember_list
from explorer.ui.picker import pick_node, take_pick
from explorer.ui.text import plain

KEY, FRAGMENT = "paths", "answer"
DRAWN, LISTED = 6, 50


class Options(NamedTuple):
    types: list[str]
    max_length: int
    excluded: list[str]
    limit: int


def options(graph: Graph) -> Options:
    ontology = graph.info.ontology
    known = [relation.type for relation in ontology.relations]
    known += [ontology.rating_type] * bool(graph.info.counts["ratings"])
    st.session_state["path types"] = [type_ for type_ in recall_list("through") if type_ in known]
    types = st.multiselect(
        "Through",
        known,
        format_func=lambda type_: _type_name(ontology, type_),
        placeholder=", ".join([verb(ontology, link.type) for link in ontology.relations if not link.category][:4])
        or "Choose",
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
    return Options(types, max_length, _excluded(graph), LISTED if _wants_all() else 1)


def _type_name(ontology: Ontology, type_: str) -> str:
    """The verb, unless another relationship reads the same."""
    said = verb(ontology, type_)
    return type_ if any(other.forward == said and other.type != type_ for other in ontology.relations) else said


def _wants_all() -> bool:
    st.session_state["all paths"] = selection.recall("all") == "yes"
    return st.toggle(
        "All the shortest paths",
        key="all paths",
        on_change=lambda: selection.remember("all", "yes" if st.session_state["all paths"] else None),
    )


def show(graph: Graph, found: Paths) -> None:
    start, end = (graph.index.labels[graph.index.row_of[key]] for key in (found.search.start, found.search.end))
    st.subheader(plain(f"From {start} to {end}"), anchor=False)
    if not found.paths:
        st.info(f"{found.summary()} Allow more steps, or more under Through, in the sidebar.")
    else:
        drawn = min(DRAWN, len(found.paths))
        which = "This one goes" if drawn == 1 else f"The {drawn} drawn go"
        st.caption(found.summary() + (f" {which} through the least obvious links." if found.total > drawn else ""))
        _draw(found)
        sentences = [plain(sentence) for sentence in found.sentences()]
        st.markdown("\n".join(f"1. {text}" for text in sentences) if len(sentences) > 1 else "".join(sentences))
        if 1 < len(found.paths) < found.total:
            st.caption(f"These are the best {len(found.paths)}. `reelgraph path --all` lists more.")
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        st.code(found.cypher, "cypher", wrap_lines=True)
        if st.button("Open in the console", icon=":material/terminal:"):
            selection.go("Cypher", cypher=found.cypher)
    if found.level_queries:
        with st.expander("The queries that ran at each level"):
            st.code("\n\n".join(found.level_queries), "cypher", wrap_lines=True)


def _draw(found: Paths) -> None:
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


def ends(graph: Graph) -> tuple[str, str]:
    """As just picked, else as chosen before, else two that show the page off."""
    chosen = (take_pick(graph.info, f"path {name}") or selection.recall(name) for name in ("start", "end"))
    start, end = (key if key in graph.index.row_of else None for key in chosen)
    if start is None:
        start, usual_end = examples.first_pair(graph.dataset)
        end = end or usual_end
    end = end or examples.well_known_away_from(graph.dataset, start)
    _remember_ends(start, end)
    return start, end


def end_pickers(graph: Graph) -> None:
    for name, label, key in zip(("start", "end"), ("From", "To"), ends(graph), strict=True):
        pick_node(graph.info, label, key=f"path {name}", value=key, redraws=FRAGMENT)
    st.button(
        "Swap the ends",
        icon=":material/swap_vert:",
        type="tertiary",
        on_click=lambda: _remember_ends(selection.recall("end"), selection.recall("start")),
    )


def _remember_ends(start: str | None, end: str | None) -> None:
    selection.remember("start", start)
    selection.remember("end", end)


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
