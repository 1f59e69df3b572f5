"""The Map page's sidebar, its chart's gestures, and the line under it."""

import json

import streamlit as st

from explorer.actions import access, jobs, maps
from explorer.data.store import DatasetInfo
from explorer.maps.pictures import Picture, View
from explorer.runs.run import Run
from explorer.ui import progress, selection
from explorer.ui.map import chart
from explorer.ui.selection import KEPT
from explorer.ui.shell import show_error


def choose_view(info: DatasetInfo, run: Run, *, everything: bool) -> View:
    """`everything` is whether the page needs more than the items."""
    scopes = {"items": info.ontology.item.plural.capitalize(), "all": "Everything"}
    with st.sidebar:
        if not everything and sum(info.kind_counts.values()) > info.counts["items"]:
            everything = selection.choose(st.segmented_control, "Show", "scope", scopes, required=True) == "all"
        flat = selection.choose(st.segmented_control, "Picture", "dimensions", {"2": "2D", "3": "3D"}, required=True)
        about = "How many neighbours UMAP heeds. Few bring out small clusters, and many the overall shape."
        neighbours = st.select_slider(
            "Neighbours", [5, 10, 15, 20, 30, 50, 100], 15, key="neighbours", help=about, **KEPT
        )
        about = "How tightly points may pack."
        distance = st.slider("Minimum distance", 0.0, 0.9, 0.1, 0.05, key="distance", help=about, **KEPT)
    return View(run.id, everything, int(flat), neighbours, round(distance, 2))


def selected_group() -> list[str]:
    """The lasso's contents, or what another page sent to be lit up."""
    if sent := selection.recall("highlight"):
        selection.remember("highlight", None)
        try:
            st.session_state["group"] = [str(key) for key in json.loads(sent)]
        except (ValueError, TypeError):
            st.toast("The selection in this address cannot be read.")
    return list(st.session_state.get("group", []))


def take_gesture() -> None:
    is_lasso, keys = chart.gesture()
    if keys and is_lasso:
        st.session_state["group"] = keys
    elif keys:
        select(keys[0])


def select(node: str) -> None:
    st.session_state.pop("group", None)
    selection.remember("node", node)


def status(info: DatasetInfo, view: View, picture: Picture) -> None:
    """Names the projection, and has UMAP made while PCA stands in for it."""
    words = [f"{picture.method} of {len(picture.rows):,} vectors of length {picture.space.vectors.shape[1]}."]
    if picture.left_out:
        words.append(f"The {picture.left_out:,} least known are left out.")
    if picture.method == "PCA" and picture.final:
        words.append("Too few of them differ for UMAP.")
    if picture.faithfulness is not None:
        words.append(f"Trustworthiness {picture.faithfulness:.2f}.")
    about = "Trustworthiness is 1 if each point's 10 neighbours in the picture are its true ones, and 0.5 by chance."
    st.caption(" ".join(words), help=about)
    if picture.final:
        return
    job = maps.job_of(info, view)
    if job and job.state == "failed":
        show_error(job.message)
        if st.button("Try UMAP again", disabled=access.view_only()):
            maps.start(info, view)
            st.rerun()
    elif (job and job.active) or not access.view_only():
        if not (job and job.active):
            job = maps.start(info, view)
            if (superseded := st.session_state.get("map job")) and superseded != job.id:
                jobs.cancel(superseded)
            st.session_state["map job"] = job.id
        progress.follow(job.id, cancellable=False)
