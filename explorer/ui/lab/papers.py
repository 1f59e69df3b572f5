"""The papers' tables, with our figures beside theirs."""

import pandas as pd
import streamlit as st

from explorer.actions import access, jobs
from explorer.actions.papers import Study, start
from explorer.data.store import DatasetInfo
from explorer.runs.papers.results import Results
from explorer.ui import charts, progress, selection
from explorer.ui.run_choice import needs_data
from explorer.ui.shell import show_error
from explorer.ui.text import plain
from explorer.ui.theme import MUTED, PALETTE

DEPTHS = {"quick": "Quick", "full": "Full"}


def papers(info: DatasetInfo) -> None:
    if not (info.counts["ratings"] and info.counts["items_with_facts"]):
        needs_data("The papers' experiments need both ratings and facts about the items.")
    with st.sidebar:
        titles = {"all": "All"} | {table.name: table.title for table in Study().tables()}
        name = selection.choose(st.selectbox, "Table", "table", titles)
        captions = ["A fifth of the epochs, fewer sizes, one seed.", "Three seeds. Over an hour on MovieLens 1M."]
        usual = "full" if any(each.started for each in Study(["2", "4", "6"]).results(info)) else "quick"
        depth = selection.choose(st.radio, "Experiments", "depth", DEPTHS, usual, captions=captions)
    study = Study([] if name == "all" else [name], depth == "quick")
    _running(info, study)
    st.caption(
        plain(
            f"The paper's figures are for MovieLens 1M, and ours for {info.name}. "
            + (
                "Quick runs show that it all works, and settle nothing."
                if study.quick
                else "± is the deviation over seeds."
            )
        )
    )
    for results in study.results(info):
        st.markdown(f"##### {plain(results.table.title)}")
        st.caption(plain(results.table.about))
        if results.table.measure and results.started:
            _figure(results)
        else:
            st.table(pd.DataFrame(results.as_text()), hide_index=True, border="horizontal")


def _running(info: DatasetInfo, study: Study) -> None:
    own = jobs.list_jobs(info.id, "reproduce")
    if active := [job for job in own if job.active]:
        progress.follow(active[0].id)
    elif missing := len(study.missing(info)):
        if own and own[-1].state == "failed":
            show_error(own[-1].message)
        total = len(study.experiments())
        label = f"Run the {total} experiments" if missing == total else f"Run the remaining {missing} of {total}"
        if st.button(label, type="primary", disabled=access.view_only()):
            start(info, study)
            st.rerun()


def _figure(results: Results) -> None:
    table, x = results.table, [int(label) for label in results.rows]
    columns = list(zip(*results.rows.values(), strict=True))
    traces = [
        {"type": "scatter", "mode": "lines+markers", "name": name, "x": x, "y": [each.mean for each in figures]}
        | {"error_y": {"array": [each.deviation for each in figures]}, "line": {"color": colour, "width": 2.5}}
        for name, figures, colour in zip(table.columns, columns, PALETTE, strict=False)
    ]
    if any(printed := [each.paper for each in columns[0]]):
        marker = {"color": MUTED, "symbol": "diamond", "size": 11}
        traces.append({"type": "scatter", "mode": "markers", "name": "Paper", "x": x, "y": printed, "marker": marker})
    charts.show(traces, key=table.name, title="", x=table.rows_are, y=table.measure, height=320)
