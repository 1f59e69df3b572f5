"""Starting a run from the Train page, and watching the queue."""

import time
from collections.abc import Callable

import streamlit as st

from explorer.actions import jobs, runs, training
from explorer.data.store import DatasetInfo
from explorer.jobs import kinds
from explorer.jobs.queue import Job
from explorer.runs import estimates, store
from explorer.runs.run import Request, Run
from explorer.ui import progress, selection
from explorer.ui.lab.curves import show_curves
from explorer.ui.shell import show_error
from explorer.ui.text import plain

KINDS = tuple(name for name, kind in kinds.KINDS.items() if kind.lane == "training")
# Each redraw takes processor time from the training.
REDRAW_SECONDS = 0.5


def start_controls(info: DatasetInfo, request: Request) -> None:
    state = st.session_state
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button("Train", type="primary", icon=":material/play_arrow:", width="stretch", key="train")
        auto = st.toggle("Auto", key="auto", persist_state="session", help="Retrains when you let go of a slider.")
    if store.answering(info, request):
        st.caption("These settings were run before, so the answer is stored.")
    else:
        own, embedding = estimates.seconds_for(info, request)
        first = f", of which {_duration(embedding)} to embed the graph first" if embedding else ""
        st.caption(f"About {_duration(own + embedding)}{first}.")
    if clicked or (auto and request != state.get("requested")):
        if auto and (superseded := state.get("job")) and state.get("requested") not in (None, request):
            jobs.cancel(superseded)
        state["requested"], outcome = request, training.start(info, request)
        state["job"] = outcome.id if isinstance(outcome, Job) else None
        if isinstance(outcome, Run):
            _show(outcome)


def follow_queue(info: DatasetInfo) -> bool:
    """Shows whatever is training, and says whether anything is. Otherwise it takes in how the last job ended."""
    state = st.session_state
    active = [job for job in jobs.list_jobs(info.id, *KINDS) if job.active]
    # A reloaded or second tab follows a job that it did not start.
    if active and not state.get("job") and "requested" not in state:
        state["job"] = active[-1].id
    # A quick run's first point is drawn with the page, instead of a redraw later.
    job = _await(state["job"], lambda job: bool(job.live.get("curve"))) if state.get("job") else None
    if job and job.active:
        _live(info, job.id, shown_runs(info)[0])
        return True
    state["job"] = None
    if job and job.state == "failed":
        show_error(job.message)
    elif job and job.state == "cancelled":
        st.info("Cancelled. Nothing was stored.")
    elif job and "run" in job.result:
        _show(runs.find(info, job.result["run"]))
    if active:
        progress.follow(active[0].id)
    return False


def shown_runs(info: DatasetInfo) -> tuple[Run | None, Run | None]:
    """The run that this tab last asked for, else the latest; and the one to compare it with."""
    stored = {run.id: run for run in runs.list_runs(info)}
    seen = [stored[id_] for id_ in st.session_state.get("shown", []) if id_ in stored]
    measured = [run for run in stored.values() if run.score("test") is not None and not run.refit_of]
    history = [*(measured or stored.values()), *seen]
    if not history:
        return None, None
    run = history[-1]
    alike = (other for other in reversed(history) if other.request.is_embedding == run.request.is_embedding)
    return run, next((other for other in alike if other.id != run.id), None)


def _show(run: Run) -> None:
    st.session_state["shown"] = [*st.session_state.get("shown", [])[-9:], run.id]
    if not run.request.is_embedding:
        selection.remember("run", run.id)
    if run.has_vectors:
        selection.remember("vectors", run.id)


@st.fragment(run_every=REDRAW_SECONDS)
def _live(info: DatasetInfo, own_id: str, last: Run | None) -> None:
    active = [job for job in jobs.list_jobs(info.id, *KINDS) if job.active]
    if own_id not in {job.id for job in active}:
        st.rerun()
    first, *waiting = active
    with st.container(horizontal=True, vertical_alignment="bottom"):
        progress.bar(first)
        stoppable = bool(first.live.get("curve")) and first.kind == "train"
        st.button("Stop and keep the best", key="stop", on_click=jobs.stop, args=(first.id,), disabled=not stoppable)
        st.button("Cancel", key="cancel", on_click=jobs.cancel, args=(first.id,))
    request = Request(**first.arguments["request"]) if "request" in first.arguments else None
    metric = request.main_metric if request else "ndcg@10"
    earlier = last if last and last.request.main_metric == metric else None
    show_curves("Now", first.live.get("curve", []), earlier, first.live.get("baseline"), metric)
    for job in waiting:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(plain(f"Waiting: {job.title}"), width="content")
            st.button("Remove", key=f"remove-{job.id}", type="tertiary", on_click=jobs.cancel, args=(job.id,))
    if first.id == own_id and (first.fraction or 0) > 0.8:
        ending = _await(own_id, lambda job: False)
        if ending is None or not ending.active:
            st.rerun()


def _await(job_id: str, ready: Callable[[Job], bool]) -> Job | None:
    """The job once it is ready or has ended, or as it is just before the next redraw is due."""
    deadline = time.monotonic() + 0.9 * REDRAW_SECONDS
    while (job := jobs.watch(job_id)) and job.active and not ready(job) and time.monotonic() < deadline:
        time.sleep(0.02)
    return job


def _duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
