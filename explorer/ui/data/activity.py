"""Imports and enrichment under way, and how the last one ended."""

import pandas as pd
import streamlit as st

from explorer.actions import datasets, jobs
from explorer.data import store
from explorer.data.store import DatasetInfo
from explorer.jobs.queue import Job
from explorer.ui import progress, selection
from explorer.ui.shell import errors_shown, show_error
from explorer.ui.text import plain

_STARTED_HERE = "data-job"


def show(info: DatasetInfo) -> None:
    # Another page asks for this in the session. An address must never start a download.
    if edition := st.session_state.get("chosen", {}).pop("get", None):
        with errors_shown():
            get_edition(edition)
    mine = [*jobs.list_jobs(None, "import"), *jobs.list_jobs(info.id, "import", "enrich")]
    # The tabs below keep their place, and so their state, whatever is shown here.
    with st.container():
        for job in mine:
            if job.active:
                progress.follow(job.id)
        latest = max(mine, key=lambda job: job.id, default=None)
        if latest and not latest.active:
            _outcome(info, latest)
        if message := st.session_state.pop("data-message", None):
            st.success(plain(message), icon=":material/check:")


def started(job: Job) -> None:
    st.session_state[_STARTED_HERE] = job.id
    st.rerun()


def announce(message: str) -> None:
    """Reruns the page on the changed data, with this message at its top."""
    st.session_state["data-message"] = message
    st.rerun()


def get_edition(edition: str) -> None:
    if edition in {info.name for info in store.list_datasets()}:
        selection.switch_dataset(edition)
        st.rerun()
    started(datasets.start_download(edition))


def _outcome(info: DatasetInfo, job: Job) -> None:
    if job.state == "done" and st.session_state.pop(_STARTED_HERE, None) == job.id:
        if job.dataset is None:
            selection.switch_dataset(job.result["dataset"])
        st.session_state["data-round"] = job.id
        st.rerun()
    is_old_news = (job.result.get("dataset"), job.result.get("version")) != (info.name, info.version)
    if job.state == "cancelled" or (job.state == "done" and is_old_news):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.state == "failed":
            show_error(f"{job.title} failed. {job.message}")
        elif warning := job.result.get("warning"):
            st.warning(plain(f"{warning} To try again, open Credits."), icon=":material/warning:")
        else:
            st.success(plain(_summary(job)), icon=":material/check:")
        if job.state == "done" and st.button("Explore it", type="primary"):
            selection.go("Recommend" if info.counts["ratings"] else "Graph")
        st.button("Dismiss", on_click=_dismiss, args=(info,))
    if misses := job.result.get("misses"):
        with st.expander(f"Unmatched films ({len(misses):,})"):
            st.dataframe(pd.DataFrame(misses)[["title", "reason"]].rename(columns=str.capitalize), hide_index=True)


def _summary(job: Job) -> str:
    result = job.result
    if "matched" in result:
        return "Films matched: {matched:,}. Unmatched: {unmatched:,}. Facts added: {facts:,}.".format(**result)
    return f"Added to “{result['dataset']}”." if job.dataset else f"“{result['dataset']}” is ready."


def _dismiss(info: DatasetInfo) -> None:
    for job in (*jobs.list_jobs(None, "import"), *jobs.list_jobs(info.id, "import", "enrich")):
        jobs.dismiss(job.id)
