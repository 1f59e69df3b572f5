"""The Cypher page's editor and sidebar, and what one tab has typed and run."""

import json
import uuid
from dataclasses import dataclass, field

import streamlit as st

from explorer.actions import console
from explorer.actions.console import RunningQuery
from explorer.graph import examples
from explorer.graph.console import MOST_SECONDS, ROWS, SECONDS
from explorer.graph.examples import Example, SchemaEntry
from explorer.graph.opening import Graph
from explorer.graph.tokens import CypherError
from explorer.ui import selection
from explorer.ui.components import component
from explorer.ui.graph_common import say_source, shelf
from explorer.ui.text import plain

KEY = "editor"
HISTORY_KEPT = 15
LONGEST_IN_ADDRESS = 2000


@dataclass
class Desk:
    version: str = ""
    gallery: list[Example] = field(default_factory=list)
    schema: list[SchemaEntry] = field(default_factory=list)
    cypher: str = ""
    parameters: str = ""
    revision: str = ""
    """Changes when the text is replaced from outside the editor."""
    run_at: int = 0
    wants_run: bool = False
    in_address: str | None = None
    history: list[tuple[str, str]] = field(default_factory=list)
    running: RunningQuery | None = None

    def load(self, cypher: str, parameters: str = "") -> None:
        self.cypher, self.parameters, self.revision, self.wants_run = cypher, parameters, uuid.uuid4().hex, True


def current(graph: Graph) -> Desk:
    desk: Desk = st.session_state.setdefault("desks", {}).setdefault(graph.info.id, Desk())
    if desk.version != graph.info.version:
        desk.gallery, desk.schema, desk.version = examples.gallery(graph), examples.schema(graph), graph.info.version
    typed = (st.session_state.get(KEY) or {}).get("typed")
    if typed and typed["revision"] == desk.revision:
        desk.cypher = typed["text"]
        desk.wants_run |= typed["run_at"] > desk.run_at
    desk.run_at = max(desk.run_at, typed["run_at"] if typed else 0)
    asked = selection.recall("cypher")
    if asked and asked != desk.in_address:
        desk.load(asked, selection.recall("parameters") or "" if desk.running is None else "")
    elif not desk.revision:
        desk.load(desk.gallery[0].cypher)
    return desk


def sidebar(graph: Graph, desk: Desk) -> None:
    """Also starts the query, if one was asked for."""
    info = graph.info
    with st.expander("Examples", expanded=True), st.container(gap=None, key="examples"):
        for example in desk.gallery:
            typed = json.dumps(example.parameters, ensure_ascii=False) if example.parameters else ""
            st.button(plain(example.title), type="tertiary", on_click=desk.load, args=(example.cypher, typed))
    with st.expander("Schema"):
        entries = (
            entry.pattern + (f"\n  {', '.join(entry.properties)}" if entry.properties else "") for entry in desk.schema
        )
        st.code("\n".join(entries), "cypher", wrap_lines=True)
    history = st.expander("History")
    with st.expander("Saved queries"):
        shelf(
            "query",
            lambda: console.saved_queries(info),
            lambda name: desk.load(*console.open_query(info, name)),
            lambda name, replace: console.save_query(info, name, desk.cypher, desk.parameters, replace=replace),
            lambda name: console.delete_query(info, name),
        )
    with st.expander("Limits"):
        most_rows = st.select_slider("Rows", (100, ROWS, 10_000, 50_000), ROWS, key="row cap", persist_state="session")
        seconds = st.slider("Seconds", 1, MOST_SECONDS, SECONDS, key="time limit", persist_state="session")
    say_source(graph)

    if desk.wants_run:
        _start(graph, desk, most_rows, seconds)
    with history, st.container(gap=None, key="history"):
        for number, (cypher, parameters) in enumerate(desk.history):
            label = plain(cypher if len(cypher) < 90 else cypher[:90] + "…")
            st.button(
                label or "(empty)", f"history {number}", type="tertiary", on_click=desk.load, args=(cypher, parameters)
            )


def editor(desk: Desk) -> None:
    failure = desk.running.failure if desk.running else None
    has_place = desk.running and isinstance(failure, CypherError) and failure.offset is not None
    data = {
        "text": desk.cypher,
        "revision": desk.revision,
        "fault": {"text": desk.running.cypher, "offset": failure.offset} if has_place else None,  # type: ignore[union-attr]
        "names": [name for entry in desk.schema for name in entry.names],
        "properties": sorted({name for entry in desk.schema for name in entry.properties}),
    }
    text, parameters = st.columns([3.4, 1])
    with text:
        component("editor")(key=KEY, data=data, on_typed_change=lambda: None)
    st.session_state["parameters"] = desk.parameters
    parameters.text_area(
        "Parameters",
        key="parameters",
        height=124,
        placeholder='Parameters, as JSON:\n{"year": 1999}',
        label_visibility="collapsed",
        on_change=lambda: setattr(desk, "parameters", st.session_state["parameters"]),
    )


def _start(graph: Graph, desk: Desk, most_rows: int, seconds: int) -> None:
    if desk.running:
        desk.running.cancelled.set()
    desk.running, desk.wants_run = RunningQuery(graph.info, desk.cypher, desk.parameters, most_rows, seconds), False
    entry = (desk.cypher, desk.parameters)
    desk.history = [entry, *(other for other in desk.history if other != entry)][:HISTORY_KEPT]
    desk.in_address = desk.cypher if len(desk.cypher + desk.parameters) <= LONGEST_IN_ADDRESS else None
    selection.remember("cypher", desk.in_address)
    selection.remember("parameters", desk.parameters if desk.in_address and desk.parameters else None)
    # Most queries are done by then, and are shown without a flash of progress.
    desk.running.join(0.7)
