"""A sheet as a Plotly figure, with whatever the reader has laid over it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

from explorer.data.ontology import Ontology
from explorer.maps.sheets import OTHER, Sheet
from explorer.ui import charts
from explorer.ui.text import chart_text
from explorer.ui.theme import MUTED, PALETTE, is_dark, kind_colours

SCALE_TITLES = {"decade": "Decade", "rating": "Mean rating", "popularity": "Popularity"}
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


def map_figure(
    sheet: Sheet, ontology: Ontology, layers: Sequence[Layer] = (), arrow: tuple[int, np.ndarray, str] | None = None
) -> go.Figure:
    """`arrow` runs from a place on the sheet to a point, and has a name."""
    points, base = _base(sheet, ontology)
    ink, paper = ("#F2F4F7", "rgba(14,17,23,0.75)") if is_dark() else ("#1C2430", "rgba(255,255,255,0.78)")
    layers = [layer for layer in layers if layer.places]
    busy = len(layers) > 1 or any(len(layer.places) > 1 for layer in layers)
    traces = [trace | {"opacity": 0.35 if busy else 0.85} for trace in base]
    for layer in layers:
        marker = {
            "color": layer.colour or ink,
            "symbol": layer.symbol,
            "size": layer.size,
            "line": {"width": 2 * ("open" in layer.symbol)},
        }
        traces.append(_scatter(sheet, points, np.array(layer.places), layer.name, marker))

    def note(text: str, point: Any, size: int = 11, **more: Any) -> dict[str, Any]:
        where = dict(zip("xyz", map(float, point), strict=False))
        return {"text": text, **where, "showarrow": False, "font": {"size": size, "color": ink}, "yshift": 11} | more

    notes = [note(f"<b>{chart_text(name)}</b>", point, 12, bgcolor=paper, yshift=0) for name, point in sheet.regions]
    notes += [] if busy else [note(chart_text(name), points[place]) for name, place in sheet.labelled]
    named = (place for layer in layers if layer.labelled for place in layer.places)
    notes += [
        note(f"<b>{chart_text(sheet.names[place])}</b>", points[place], 12, bgcolor=paper, yshift=20) for place in named
    ]
    is_flat = points.shape[1] == 2
    if arrow and is_flat:
        tail: dict[str, Any] = {
            "ax": float(points[arrow[0], 0]),
            "ay": float(points[arrow[0], 1]),
            "axref": "x",
            "ayref": "y",
        }
        notes.append(note("", arrow[1], showarrow=True, arrowhead=2, arrowwidth=2.5, arrowcolor=ink, yshift=0, **tail))
    if arrow:
        ends = dict(zip("xyz", np.array([points[arrow[0]], arrow[1]]).T.tolist(), strict=False))
        traces.append(
            {
                "type": traces[0]["type"],
                "mode": "lines",
                **ends,
                "name": chart_text(arrow[2]),
                "line": {"color": ink},
                "hoverinfo": "skip",
            }
        )
    hidden = {"visible": False}
    layout = {
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "legend": {"orientation": "h", "y": 0, "yanchor": "top", "itemsizing": "constant", "font": {"size": 12}},
        "showlegend": True,
        "uirevision": "kept",
    }
    if is_flat:
        return charts.figure(
            traces, layout | {"xaxis": hidden, "yaxis": hidden, "annotations": notes, "dragmode": "lasso"}
        )
    scene = {
        "xaxis": hidden,
        "yaxis": hidden,
        "zaxis": hidden,
        "annotations": notes[: len(sheet.regions)] + notes[len(sheet.regions) :][-1:],
    }
    return charts.figure(traces, layout | {"scene": scene | {"camera": {"eye": {"x": 0.9, "y": 0.9, "z": 0.6}}}})


@lru_cache(maxsize=8)
def _base(sheet: Sheet, ontology: Ontology) -> tuple[np.ndarray, list[Trace]]:
    points = np.array(sheet.points)
    size = (7 if len(points) < 1500 else 5 if len(points) < 8000 else 3) * (1 if points.shape[1] == 2 else 0.6)
    if sheet.values is not None:
        values = np.array(sheet.values, dtype=float)
        known = ~np.isnan(values)
        bar = {"title": {"text": SCALE_TITLES[sheet.colouring]}, "thickness": 10, "len": 0.6}
        if sheet.colouring == "popularity":
            bar |= {"tickvals": list(range(8)), "ticktext": [f"{10**power:,}" for power in range(8)]}
        marker = {"size": size, "color": values[known].tolist(), "colorscale": "Viridis", "colorbar": bar}
        return points, [
            _scatter(sheet, points, np.flatnonzero(~known), "No value", {"size": size, "color": MUTED}),
            _scatter(sheet, points, np.flatnonzero(known), "", marker),
        ]
    groups = np.array(sheet.groups)
    names, counts = np.unique(groups, return_counts=True)
    colours = dict(zip(sorted(set(names) - {OTHER}), PALETTE, strict=False))
    titles: dict[str, str] = {}
    if sheet.colouring == "kind":
        colours, titles = kind_colours(ontology), {kind.label: kind.plural.capitalize() for kind in ontology.kinds}
    return points, [
        _scatter(
            sheet,
            points,
            np.flatnonzero(groups == name),
            titles.get(name, name),
            {"size": size, "color": colours.get(name, MUTED)},
        )
        for name in names[np.argsort(-counts, kind="stable")].tolist()
    ]


def _scatter(sheet: Sheet, points: np.ndarray, places: np.ndarray, name: str, marker: dict[str, Any]) -> Trace:
    return {
        "type": "scattergl" if points.shape[1] == 2 else "scatter3d",
        "mode": "markers",
        **dict(zip("xyz", points[places].T.astype(np.float32), strict=False)),
        "customdata": places.astype(np.int32),
        "text": np.array([chart_text(sheet.names[place]) for place in places], dtype=object),
        "hovertemplate": "%{text}<extra></extra>",
        "name": chart_text(name),
        "showlegend": bool(name),
        "marker": marker,
    }
