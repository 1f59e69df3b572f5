"""What the Graph, Paths and Cypher pages share."""

import json
import time
from collections.abc import Callable

import streamlit as st

from explorer.actions import access
from explorer.actions import graph as actions
from explorer.data.store import DatasetInfo
from explorer.graph.opening import Graph
from explorer.graph.origin import origin_of
from explorer.graph.shelf import LONGEST_NAME, NameTaken
from explorer.ui import selection
from explorer.ui.shell import errors_shown
from explorer.ui.text import plain


def ready_graph(info: DatasetInfo) -> Graph:
    """Shows progress while the graph loads, and leaves the ratings loading behind it."""
    place, started = st.empty(), time.monotonic()

    def report(message: str, fraction: float | None) -> None:
        if time.monotonic() - started > 0.3:
            place.progress(fraction or 0.0, text=f"{message}…")

    graph = actions.open_graph(info, report)
    place.empty()
    actions.warm(info)
    return graph


def say_source(graph: Graph) -> None:
    if graph.live:
        st.caption("Live from Neo4j, which is only read. Search and ratings come from the snapshot.")
    elif origin_of(graph.info):
        advice = "It has additions of its own." if graph.info.additions else "Connect on the Data page to browse live."
        st.caption(f"This is a snapshot of a Neo4j database. {advice}")


def recall_list(name: str) -> list[str]:
    """A choice that is a JSON list of strings. Anything else in the address counts as none."""
    try:
        chosen = json.loads(selection.recall(name) or "[]")
    except (ValueError, RecursionError):
        return []
    return [entry for entry in chosen if isinstance(entry, str)] if isinstance(chosen, list) else []


def remember_list(name: str, entries: list[str]) -> None:
    selection.remember(name, json.dumps(entries) if entries else None)


def shelf(
    noun: str,
    names: Callable[[], list[str]],
    open_: Callable[[str], None],
    save: Callable[[str, bool], None],
    delete: Callable[[str], None],
) -> None:
    """Saving by name, and a list of what is saved. A name that is taken is replaced only when asked twice."""
    taken = f"{noun} to replace"
    if not access.view_only():
        with st.form(f"save {noun}", border=False), st.container(horizontal=True, wrap=False, gap="xsmall"):
            label = f"Name of the {noun}"
            name = st.text_input(label, placeholder=label, max_chars=LONGEST_NAME, label_visibility="collapsed")
            submitted = st.form_submit_button("Save")
        if submitted:
            st.session_state.pop(taken, None)
            with errors_shown():
                try:
                    save(name, False)
                except NameTaken:
                    st.session_state[taken] = name
        if taken in st.session_state and st.button(plain(f"Replace “{st.session_state[taken]}”"), type="primary"):
            save(st.session_state.pop(taken), True)
            st.rerun()
    saved = names()
    for number, name in enumerate(saved):
        with st.container(horizontal=True, horizontal_alignment="distribute", wrap=False):
            if st.button(plain(name), key=f"open {noun} {number}", type="tertiary", icon=":material/bookmark:"):
                open_(name)
                st.rerun()
            if not access.view_only():
                options = {"key": f"delete {noun} {number}", "on_click": delete, "args": (name,)}
                st.button("Delete", type="tertiary", **options)  # type: ignore[arg-type]
    if not saved and access.view_only():
        st.caption(f"No {noun} has been saved.")
