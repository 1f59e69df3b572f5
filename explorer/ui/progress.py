"""A background job's progress on a page."""

import streamlit as st

from explorer.actions import access, jobs
from explorer.jobs.queue import Job
from explorer.ui.text import plain


@st.fragment(run_every=0.5)
def follow(job_id: str, *, cancellable: bool = True) -> None:
    """Shows an active job's progress, and reruns the whole page when it ends."""
    job = jobs.watch(job_id)
    if job is None or not job.active:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bar(job)
        if cancellable and not access.view_only():
            st.button("Cancel", key=f"cancel-{job_id}", on_click=jobs.cancel, args=(job_id,))


def bar(job: Job) -> None:
    st.progress(min(1.0, job.fraction or 0.0), text=plain(f"{job.title}: {job.message}"))
