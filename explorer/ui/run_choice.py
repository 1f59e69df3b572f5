"""Choosing a run, and what a page shows while there is none."""

from typing import NoReturn

import streamlit as st

from explorer.actions import access, first_start
from explorer.data.store import DatasetInfo
from explorer.runs import store
from explorer.runs.run import Run
from explorer.ui import progress, selection
from explorer.ui.shell import show_error


def run_labels(info: DatasetInfo, runs: list[Run]) -> dict[str, str]:
    """By id, newest first."""
    star = store.starred(info)
    return {
        run.id: ("★ " if run.id == star else "")
        + run.title
        + (f" ({run.id[-4:]})" if run.name else "")
        + (" · older data" if run.version != info.version else "")
        for run in reversed(runs)
    }


def choose_run(info: DatasetInfo, label: str, name: str, runs: list[Run], default: Run) -> Run:
    chosen = selection.choose(st.sidebar.selectbox, label, name, run_labels(info, runs), default.id)
    # Otherwise a run that finishes in the background would change the page under the reader's eyes.
    selection.remember(name, chosen)
    run = next(run for run in runs if run.id == chosen)
    if run.version != info.version:
        st.sidebar.caption("Trained on an earlier version of the data. What was added since is placed by its facts.")
    return run


def wait_for_first(info: DatasetInfo, wanted: str) -> NoReturn:
    """Shows the progress of the first models, or the button that makes them."""
    job = first_start.prepare(info)
    if job and job.active:
        st.info(f"The first {wanted} is being made. It appears here by itself.", icon=":material/hourglass_top:")
        progress.follow(job.id, cancellable=False)
        st.stop()
    if job:
        show_error(job.message)
    if access.view_only():
        st.info(f"There is no {wanted} yet. Whoever shared this app can train one.")
    else:
        st.info(f"There is no {wanted} yet.")
        if st.button("Make one", type="primary"):
            first_start.prepare(info, again=True)
            st.rerun()
    st.stop()


def needs_data(message: str) -> NoReturn:
    st.info(message)
    st.page_link(selection.script_of("Data"), label="Add data", icon=":material/database:")
    st.stop()
