"""How every chart is framed."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st

# The share button would send the chart to Plotly's servers.
CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["sendChartToCloud", "sendDataToCloud"],
}


def show(
    traces: Sequence[dict[str, Any]],
    *,
    key: str,
    title: str,
    x: str = "",
    y: str = "",
    height: int = 290,
    **layout: Any,
) -> None:
    frame = {
        "title": {"text": title, "font": {"size": 14}, "y": 0.98},
        "height": height,
        "margin": {"l": 0, "r": 10, "t": 30, "b": 0},
        "showlegend": any(trace.get("name") for trace in traces),
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        "xaxis": {"title": {"text": x, "standoff": 4}} | layout.pop("xaxis", {}),
        "yaxis": {"title": {"text": y}} | layout.pop("yaxis", {}),
    }
    figure = go.Figure(list(traces), frame | layout)
    st.plotly_chart(figure, key=key, height=height, config=CONFIG | {"displayModeBar": False})
