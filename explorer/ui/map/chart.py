"""A sheet drawn with Plotly: a cloud of points that seldom changes, under whatever the reader has laid over it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import streamlit as st

from explorer.data.ontology import Ontology
from explorer.maps.sheets import OTHER, Sheet
from explorer.ui import charts
from explorer.ui.components import component, library_url
from explorer.ui.text import chart_text
from explorer.ui.theme import MUTED, PALETTE, is_dark, kind_colours

SCALE_TITLES = {"decade": "Decade", "rating": "Mean rating", "popularity": "Popularity"}
KEY = "map"
TOOLBAR_HEIGHT = 34
Trace = dict[str, Any]


@dataclass(frozen=True)
class Layer:
    """Points to stand out from the rest, by their places on the sheet."""

    name: str
    places: Sequence[int]
    colour: str | None = None
    """By default, that of the text."""
    symbol: str = "circle-open"
    size: int = 13
    labelled: bool = False


@dataclass
class Overlay:
    layers: list[Layer] = field(default_factory=list)
    arrow: tuple[int, list[float]] | None = None
    """From a place on the sheet to a point."""


def show_map(sheet: Sheet, ontology: Ontology, overlay: Overlay, *, selects: bool = True) -> None:
    # A gesture names places, and by the time that it arrives the page may be about to draw another sheet.
    st.session_state["drawn sheet"] = sheet
    data = {
        "library": library_url("plotly", "package_data/plotly.min.js"),
        "cloud": _cloud(sheet, ontology),
        "overlay": json.dumps(_overlay(sheet, overlay, selects)),
        "config": charts.CONFIG | {"scrollZoom": True, "displayModeBar": selects},
        "selects": selects,
        "height": 480,
    }
    component("map")(key=KEY, data=data, on_gesture_change=lambda: None)


def gesture() -> tuple[bool, list[str]]:
    """Whether the reader has just drawn a lasso, and the nodes that they caught or clicked. Call it before drawing."""
    made, sheet = (st.session_state.get(KEY) or {}).get("gesture"), st.session_state.get("drawn sheet")
    if not made or not sheet:
        return False, []
    return made["lasso"], [sheet.keys[place] for place in dict.fromkeys(made["places"]) if place < len(sheet.keys)]


def _overlay(sheet: Sheet, overlay: Overlay, selects: bool) -> dict[str, Any]:
    ink, paper = ("#F2F4F7", "rgba(14,17,23,0.75)") if is_dark() else ("#1C2430", "rgba(255,255,255,0.78)")
    layers, is_flat = [layer for layer in overlay.layers if layer.places], len(sheet.points[0]) == 2
    is_busy = sum(len(layer.places) for layer in layers) > 1
    traces = []
    for layer in layers:
        marker = {"color": layer.colour or ink, "symbol": layer.symbol, "size": layer.size * (1 if is_flat else 0.5)}
        traces.append(
            _scatter(sheet, layer.places, layer.name, marker | {"line": {"width": 2 * ("open" in layer.symbol)}})
        )

    def note(text: str, point: list[float], **more: Any) -> dict[str, Any]:
        return {"text": text, **dict(zip("xyz", point, strict=False)), "showarrow": False, "font": {"size": 12}} | more

    landmarks = reversed(sheet.labelled if is_flat and not is_busy else [])
    notes = [note(chart_text(name), sheet.points[at], yshift=10, font={"size": 11}) for name, at in landmarks]
    notes += [note(f"<b>{chart_text(name)}</b>", point, bgcolor=paper) for name, point in sheet.regions]
    for at in (at for layer in layers if layer.labelled for at in layer.places):
        label = f"<b>{chart_text(sheet.names[at])}</b>"
        notes.append(
            note(label, sheet.points[at], bgcolor=ink, font={"color": "#14202B" if is_dark() else "#FFF"}, yshift=20)
        )
    if overlay.arrow:
        start, tip = sheet.points[overlay.arrow[0]], overlay.arrow[1]
        ends = dict(zip("xyz", zip(start, tip, strict=True), strict=False))
        line = {
            "mode": "lines",
            "name": "h + r",
            "line": {"color": ink, "width": 2 if is_flat else 5},
            "hoverinfo": "skip",
        }
        traces.append({"type": "scattergl" if is_flat else "scatter3d", **ends, **line})
        if is_flat:
            tail = {"ax": start[0], "ay": start[1], "axref": "x", "ayref": "y"}
            notes.append(note("", tip, showarrow=True, arrowhead=2, arrowwidth=2.5, arrowcolor=ink, **tail))
    axes = {f"{axis}axis": {"visible": False} for axis in "xyz"[: len(sheet.points[0])]} | {"annotations": notes}
    layout: dict[str, Any] = {
        "margin": {"l": 0, "r": 0, "t": TOOLBAR_HEIGHT if selects else 0, "b": 0},
        "legend": {"orientation": "h", "y": 0, "yanchor": "top", "itemsizing": "constant"},
        "showlegend": True,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "uirevision": str(sheet.points[0]),
        "selectionrevision": str([layer.places[:50] for layer in layers]),
    }
    if is_flat:
        layout |= axes | {"dragmode": "lasso" if selects else "pan"}
    else:
        layout["scene"] = axes | {"camera": {"eye": {"x": 1.1, "y": 1.1, "z": 0.7}}}
    return {"traces": traces, "layout": layout, "opacity": 0.35 if is_busy else 0.85}


@lru_cache(maxsize=8)
def _cloud(sheet: Sheet, ontology: Ontology) -> str:
    count = len(sheet.points)
    size = (7 if count < 1500 else 5 if count < 8000 else 3) * (1 if len(sheet.points[0]) == 2 else 0.6)
    return json.dumps(
        _by_group(sheet, ontology, size) if sheet.values is None else _by_value(sheet, sheet.values, size)
    )


def _by_value(sheet: Sheet, values: list[float | None], size: float) -> list[Trace]:
    known, unknown = ([at for at, value in enumerate(values) if (value is None) == none] for none in (False, True))
    bar = {"title": {"text": SCALE_TITLES[sheet.colouring]}, "thickness": 10, "len": 0.6, "outlinewidth": 0}
    if sheet.colouring == "popularity":
        bar |= {"tickvals": list(range(8)), "ticktext": [f"{10**power:,}" for power in range(8)]}
    marker = {"size": size, "color": [values[at] for at in known], "colorscale": "Viridis", "colorbar": bar}
    return [_scatter(sheet, unknown, "No value", {"size": size, "color": MUTED}), _scatter(sheet, known, "", marker)]


def _by_group(sheet: Sheet, ontology: Ontology, size: float) -> list[Trace]:
    groups = np.array(sheet.groups)
    names, counts = np.unique(groups, return_counts=True)
    colours, titles = dict(zip(sorted(set(names) - {OTHER}), PALETTE, strict=False)), {}
    if sheet.colouring == "kind":
        colours, titles = kind_colours(ontology), {kind.label: kind.plural.capitalize() for kind in ontology.kinds}
    # The largest group goes first, under the others.
    return [
        _scatter(
            sheet,
            np.flatnonzero(groups == name).tolist(),
            titles.get(name, name),
            {"size": size, "color": colours.get(name, MUTED)},
        )
        for name in names[np.argsort(-counts, kind="stable")].tolist()
    ]


def _scatter(sheet: Sheet, places: Sequence[int], name: str, marker: dict[str, Any]) -> Trace:
    return {
        "type": "scattergl" if len(sheet.points[0]) == 2 else "scatter3d",
        "mode": "markers",
        **{
            axis: [sheet.points[at][column] for at in places]
            for column, axis in enumerate("xyz"[: len(sheet.points[0])])
        },
        "customdata": places,
        "text": [chart_text(sheet.names[at]) for at in places],
        "hovertemplate": "%{text}<extra></extra>",
        "name": chart_text(name),
        "showlegend": bool(name),
        "marker": marker,
    }
