"""The frame of every page. A deep link skips the Home script, so each page opens its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from explorer.actions import access
from explorer.data import store
from explorer.data.store import DatasetInfo
from explorer.errors import EXPECTED_ERRORS
from explorer.ui import selection
from explorer.ui.components import asset
from explorer.ui.text import plain

PAGES = {
    "Home": "home",
    "Graph": "hub",
    "Paths": "route",
    "Cypher": "terminal",
    "Map": "scatter_plot",
    "Train": "tune",
    "Compare": "leaderboard",
    "Recommend": "thumb_up",
    "Present": "slideshow",
    "Data": "database",
}
ASSETS = Path(__file__).with_name("assets")
_STYLE = f"<style>{asset('app.css')}</style>"


@contextmanager
def page(name: str) -> Iterator[DatasetInfo]:
    """Draws the frame, yields the reader's dataset, and shows an expected error as a message."""
    st.set_page_config(page_title=f"{name} · Reelgraph", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.html(_STYLE)
    try:
        datasets = {each.name: each for each in store.list_datasets()}
        info = _chosen_dataset(datasets)
    except EXPECTED_ERRORS as error:
        show_error(error)
        st.stop()
    _navigation(name, info, list(datasets))
    with errors_shown():
        yield info


@contextmanager
def errors_shown() -> Iterator[None]:
    """For fragments and callbacks, which run outside `page`, and for parts whose failure should spare the rest."""
    try:
        yield
    except EXPECTED_ERRORS as error:
        show_error(error)


def show_error(error: Exception | str) -> None:
    st.error(plain(access.message_of(error)), icon=":material/error:")


def _chosen_dataset(datasets: dict[str, DatasetInfo]) -> DatasetInfo:
    name = selection.recall("dataset")
    if name and name not in datasets:
        st.toast(plain(f"There is no dataset called {name} here."))
        name = None
    info = datasets[name] if name else store.find()
    selection.remember("dataset", info.name)
    return info


def _navigation(current: str, info: DatasetInfo, names: list[str]) -> None:
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", key="navigation")
    with bar:
        for name, icon in PAGES.items():
            place = st.container(width="content", key="current-page") if name == current else bar
            place.page_link(selection.script_of(name), label=name, icon=f":material/{icon}:")
    if len(names) > 1 and info.name in names:
        chosen = st.sidebar.selectbox("Dataset", names, index=names.index(info.name))
        if chosen != info.name:
            selection.switch_dataset(chosen)
            st.rerun()
