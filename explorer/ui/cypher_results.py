"""A query's result as a graph, a table or a chart."""

import json
import time
from itertools import islice
from typing import Any

import pandas as pd
import streamlit as st

from explorer.actions import console
from explorer.actions.console import RunningQuery
from explorer.data.spreadsheet import to_csv
from explorer.graph import layout
from explorer.graph.console import Result
from explorer.graph.opening import Graph
from explorer.graph.scene import MOST_NODES
from explorer.ui import canvas, selection
from explorer.ui.canvas import Picture
from explorer.ui.text import chart_text, plain
from explorer.ui.theme import PALETTE

KEY = "result"
MOST_BARS = 60


@st.fragment(run_every=0.3)
def follow(running: RunningQuery) -> None:
    if not running.is_alive():
        st.rerun()
    message, fraction = running.progress
    if running.cancelled.is_set():
        message = "Cancelling"
    elif message == "Loading the ratings":
        message = "This query can see the ratings, so it waits until they are loaded"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(time.monotonic() % 3 / 3 if fraction is None else fraction, text=f"{message}…")
        st.button("Cancel", on_click=running.cancelled.set)


def show(graph: Graph, result: Result, run: str) -> None:
    """`run` tells one result from the next, so that each opens in the view that suits it."""
    if result.notice:
        st.warning(result.notice, icon=":material/content_cut:")
    table = console.as_table(result)
    numbers = [name for name in table if pd.api.types.is_numeric_dtype(table[name])]
    views = ["Graph"] * bool(result.labels) + ["Table"] + ["Chart"] * bool(numbers) + ["Plan"] * bool(result.plan)
    known = [key for key in result.labels if key in graph.index.row_of or graph.live]
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        first = "Plan" if result.plan else views[0]
        view = st.segmented_control(
            "View", views, default=first, required=True, label_visibility="collapsed", key=f"view {run}"
        )
        st.caption(f"{len(table):,} row{'s' * (len(table) != 1)} in {result.seconds * 1000:,.0f} ms")
        needs_nodes = None if known else "Return nodes to use this."
        if st.button("Open in Graph", icon=":material/hub:", disabled=not known, help=needs_nodes):
            selection.go("Graph", show=json.dumps(known[:MOST_NODES]))
        if st.button("Light up on the map", icon=":material/scatter_plot:", disabled=not known, help=needs_nodes):
            selection.go("Map", highlight=json.dumps(known))
        st.download_button(
            "CSV", lambda: to_csv(table), "result.csv", "text/csv", on_click="ignore", icon=":material/download:"
        )
    if view == "Graph":
        _graph(graph, result, run)
    elif view == "Chart":
        _chart(table, numbers, run)
    elif view == "Plan":
        st.code(result.plan, None)
    else:
        st.dataframe(table, hide_index=True, height=min(400, 38 + 35 * max(1, len(table))))


def _graph(graph: Graph, result: Result, run: str) -> None:
    for gesture in canvas.gestures(KEY):
        selection.go("Graph", node=gesture.value)
    labels = dict(islice(result.labels.items(), MOST_NODES))
    if st.session_state.get("result layout", ("",))[0] != run:
        st.session_state["result layout"] = (run, layout.place(labels, list(result.links), {}))
    if len(labels) < len(result.labels):
        st.caption(plain(f"The first {len(labels):,} of {len(result.labels):,} nodes are drawn."))
    picture = Picture(graph.info.ontology, labels, list(result.links), st.session_state["result layout"][1])
    canvas.show(picture, key=KEY, height="max(320px, 100vh - 310px)", gestures=["expand"], zooms=True)


def _chart(table: pd.DataFrame, numbers: list[str], run: str) -> None:
    from explorer.ui import charts

    controls, drawing = st.columns([1, 4])
    across = controls.selectbox("Across", list(table.columns), key=f"across {run}")
    up = controls.selectbox("Up", numbers, len(numbers) - 1, key=f"up {run}")
    heights, axis = table[up].to_numpy(float, na_value=float("nan")), {}
    if across in numbers:
        is_series = table[across].is_unique and len(table) <= 200
        trace: dict[str, Any] = {"type": "bar"} if is_series else {"type": "scatter", "mode": "markers"}
        trace |= {"x": table[across].to_numpy(float, na_value=float("nan")), "y": heights}
    else:
        # By row, because Plotly would stack the bars of two rows that have one name.
        names = table[across].fillna("").iloc[:MOST_BARS].tolist()
        rows = list(range(len(names)))
        trace = {"type": "bar", "x": rows, "y": heights[:MOST_BARS]}
        trace |= {"hovertext": list(map(chart_text, names)), "hoverinfo": "text+y"}
        axis = {"tickvals": rows, "ticktext": [chart_text(name[:28]) for name in names]}
        if len(table) > MOST_BARS:
            controls.caption(f"The first {MOST_BARS} rows are drawn.")
    with drawing:
        traces = [trace | {"marker": {"color": PALETTE[0]}}]
        charts.show(traces, key="chart", title="", x=chart_text(across), y=chart_text(up), height=380, xaxis=axis)
