"""Sweeps: ranges on the Train page's sliders, and what the trials found."""

import itertools
import math

import streamlit as st

from explorer.actions import access, jobs, sweeps
from explorer.data.store import DatasetInfo
from explorer.runs.sweeps import Sweep
from explorer.ui import charts, progress, selection
from explorer.ui.lab import sliders
from explorer.ui.lab.curves import metric_name
from explorer.ui.lab.sliders import label_of, number_text
from explorer.ui.shell import errors_shown, show_error
from explorer.ui.text import plain
from explorer.ui.theme import MUTED, PALETTE
from models.registry import MODELS, model_info


def sweep_page(info: DatasetInfo) -> None:
    if not access.view_only():
        with st.sidebar, errors_shown():
            _plan(info)
    queued = jobs.list_jobs(info.id, "sweep")
    if active := [job for job in queued if job.active]:
        _live(info, active[0].id)
        return
    if queued and queued[-1].state == "failed":
        show_error(queued[-1].message)
    stored = {sweep.id: sweep for sweep in reversed(sweeps.list_sweeps(info))}
    if not stored:
        st.info("A sweep tries many settings and judges each on validation data. Start one in the sidebar.")
        return
    labels = {
        id_: f"{MODELS[each.request.model].title}: {', '.join(each.ranges)} ({id_[-4:]})"
        for id_, each in stored.items()
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sweep = stored[selection.choose(st.selectbox, "Sweep", "sweep", labels)]
        if len(sweep.trials) < sweep.budget and not access.view_only() and st.button("Resume"):
            sweeps.start(info, sweep)
            st.rerun()
        if sweep.best and not access.view_only() and st.button("Use the best", type="primary"):
            best = sweep.request.but(sweep.best.settings)
            sliders.set_sliders(best.model, best.settings)
            selection.go("Train", model=best.model, protocol=best.protocol)
    _findings(sweep)


def _plan(info: DatasetInfo) -> None:
    model = sliders.choose_model(info, [about for about in MODELS.values() if sweeps.usual_ranges(about.name)])
    request, on_top = sliders.current_request(model), st.container()
    numbers = {each.name: each for each in model_info(model).settings.describe() if each.kind in ("int", "float")}
    ranges = {}
    for name in st.multiselect(
        "Vary", numbers, list(sweeps.usual_ranges(model)), label_of, key=f"vary-{model}", persist_state="session"
    ):
        stops = sliders.stops(numbers[name], *numbers[name].sweep or ())
        ends = numbers[name].sweep or (stops[0], stops[-1])
        usual = [min(stops, key=lambda stop: abs(stop - end)) for end in ends]
        ranges[name] = st.select_slider(
            label_of(name),
            stops,
            usual,
            number_text,
            key=f"range-{model}-{name}",
            help=plain(numbers[name].help),
            persist_state="session",
        )
    budget = st.number_input("Trials", 1, 500, 20, key="trials", persist_state="session")
    prune = st.toggle(
        "Prune", True, key="prune", help="Ends a trial early when it is below the median.", persist_state="session"
    )
    st.caption("All other settings are as on the Train page.")
    if on_top.button("Start the sweep", type="primary", width="stretch"):
        plan = sweeps.plan(info, request, ranges, budget, prune)
        sweeps.start(info, plan)
        selection.remember("sweep", plan.id)


@st.fragment(run_every=1)
def _live(info: DatasetInfo, job_id: str) -> None:
    job = jobs.watch(job_id)
    if job is None or not job.active:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        progress.bar(job)
        st.button(
            "Stop", on_click=jobs.cancel, args=(job_id,), disabled=access.view_only(), help="Finished trials are kept."
        )
    planned = Sweep(**job.arguments["plan"])
    _findings(next((sweep for sweep in sweeps.list_sweeps(info) if sweep.id == planned.id), planned))


def _findings(sweep: Sweep) -> None:
    metric = f"Validation {metric_name(sweep.request.main_metric)}"
    states = [trial.state for trial in sweep.trials]
    summary = (
        f"{len(states)} of {sweep.budget} trials: {states.count('pruned')} pruned, {states.count('failed')} failed."
    )
    if sweep.best is None:
        st.caption(plain(f"{summary} {sweep.trials[-1].message if sweep.trials else ''}"))
        return
    best = ", ".join(f"{label_of(name).lower()} {number_text(value)}" for name, value in sweep.best.settings.items())
    st.markdown(plain(f"{summary} The best scores {sweep.best.score:.4f}, with {best}."))
    left, right = st.columns([3, 2])
    with left:
        charts.show(_history(sweep), key="history", title=metric, x="Trial", height=270)
    with right:
        shares = sweep.importance()
        bars = {"type": "bar", "orientation": "h", "x": list(shares.values()), "y": list(map(label_of, shares))}
        title = "How much each setting matters" if shares else "Importance needs three finished trials"
        traces = [bars | {"marker": {"color": PALETTE[0]}}]
        charts.show(
            traces,
            key="importance",
            title=title,
            height=270,
            xaxis={"tickformat": ".0%"},
            yaxis={"autorange": "reversed"},
        )
    margin = {"l": 60, "r": 70, "t": 75, "b": 20}
    charts.show([_parallel(sweep, metric)], key="parallel", title="Every finished trial", height=320, margin=margin)


def _history(sweep: Sweep) -> list[dict[str, object]]:
    traces: list[dict[str, object]] = []
    for state, colour in (("complete", PALETTE[0]), ("pruned", MUTED)):
        own = {number: trial.score for number, trial in enumerate(sweep.trials, start=1) if trial.state == state}
        marker = {"color": colour, "size": 9}
        traces.append(
            {"mode": "markers", "x": list(own), "y": list(own.values()), "name": state.capitalize(), "marker": marker}
        )
        if state == "complete":
            record = list(itertools.accumulate((score or 0 for score in own.values()), max))
            traces.append(
                {
                    "mode": "lines",
                    "x": list(own),
                    "y": record,
                    "name": "Best so far",
                    "line": {"shape": "hv", "color": PALETTE[3]},
                }
            )
    return [trace | {"type": "scatter"} for trace in traces]


def _parallel(sweep: Sweep, metric: str) -> dict[str, object]:
    finished = [trial for trial in sweep.trials if trial.state == "complete"]
    declared = {setting.name: setting for setting in model_info(sweep.request.model).settings.describe()}
    axes = []
    for name, (low, high) in sweep.ranges.items():
        scale = math.log10 if declared[name].log else float
        ticks = [stop for stop in sliders.stops(declared[name]) if low <= stop <= high]
        ticks = ticks[:: max(1, len(ticks) // 5)]
        axes.append(
            {
                "label": label_of(name),
                "values": [scale(trial.settings[name]) for trial in finished],
                "range": [scale(low), scale(high)],
                "tickvals": list(map(scale, ticks)),
                "ticktext": list(map(number_text, ticks)),
            }
        )
    scores = [trial.score for trial in finished]
    colours = {"color": scores, "colorscale": [[0, MUTED], [0.7, PALETTE[0]], [1, PALETTE[3]]]}
    return {"type": "parcoords", "dimensions": [*axes, {"label": metric, "values": scores}], "line": colours}
