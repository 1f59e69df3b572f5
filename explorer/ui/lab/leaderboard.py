"""Runs of one dataset version and split, ranked by validation score."""

from collections import defaultdict

import pandas as pd
import streamlit as st

from explorer.actions import access, jobs, runs, training
from explorer.data.store import DatasetInfo
from explorer.runs.run import Run
from explorer.ui import progress, selection
from explorer.ui.lab import overlay
from explorer.ui.lab.curves import metric_help, metric_name
from explorer.ui.lab.sliders import number_text
from explorer.ui.run_choice import run_labels, wait_for_first
from explorer.ui.shell import errors_shown, show_error
from explorer.ui.text import plain


def leaderboard(info: DatasetInfo) -> None:
    board = _choose_board(info, runs.list_runs(info) or wait_for_first(info, "run"))
    labels = run_labels(info, board[::-1])
    _table(info, board, labels)
    measured = [run for run in board if not run.refit_of]
    picked = st.sidebar.multiselect(
        "Overlay", [run.id for run in measured], [run.id for run in measured[:4]], labels.__getitem__, max_selections=8
    )
    if not access.view_only():
        with st.sidebar, errors_shown():
            _manage(info, runs.find(info, selection.choose(st.selectbox, "Name, star or delete", "managed", labels)))
    if overlaid := [run for run in measured if run.id in picked]:
        overlay.show_charts(info, measured, overlaid)
        overlay.show_settings(overlaid)


def _choose_board(info: DatasetInfo, stored: list[Run]) -> list[Run]:
    boards = defaultdict(list)
    for run in reversed(stored):
        boards["/".join(map(str, run.split))].append(run)
    labels = {}
    for name, (run, *_) in boards.items():
        older = "" if run.version == info.version else f", older data {run.version[:4]}"
        family = "Embeddings" if run.request.is_embedding else "Recommenders"
        protocol = "unmeasured" if run.request.protocol == "none" else run.request.protocol
        labels[name] = f"{family}: {protocol}, seed {run.request.seed}{older}"
    preferred = runs.default_recommender(info)
    default = next((name for name, board in boards.items() if preferred in board), None)
    about = "Only runs that were measured on the same data and split are ranked together."
    board = boards[selection.choose(st.sidebar.selectbox, "Leaderboard", "board", labels, default, help=about)]
    return sorted(board, key=lambda run: (bool(run.refit_of), -(run.score("valid") or 0)))


def _table(info: DatasetInfo, board: list[Run], labels: dict[str, str]) -> None:
    metric = board[0].request.main_metric
    extras = ("hits@10", "mean_rank") if board[0].request.is_embedding else ("precision@10", "coverage@10")
    table = pd.DataFrame(
        {
            "Run": labels[run.id],
            "Validation": run.score("valid"),
            "Test": run.score("test"),
            **{metric_name(name): run.metrics["test"].get(name) for name in extras},
            "Seconds": run.seconds["train"],
            "Settings": "Refitted on all ratings; figures from before"
            if run.refit_of
            else ", ".join(f"{name} {number_text(value)}" for name, value in run.request.changed_settings().items())
            or "default",
        }
        for run in board
    )
    helps = {"Validation": metric, "Test": metric} | {metric_name(name): name for name in extras}
    columns = {name: st.column_config.NumberColumn(format="%.3f", help=metric_help(of)) for name, of in helps.items()}
    columns["Seconds"] = st.column_config.NumberColumn(format="%.1f", help="Of training, without validation.")
    st.dataframe(table, hide_index=True, column_config=columns, height=min(38 + 35 * len(table), 290), placeholder="–")
    ranked = board[0].score("valid") is not None
    st.caption(
        f"Ranked by validation {metric_name(metric)}." if ranked else "This split has no validation part to rank by."
    )
    if refits := jobs.list_jobs(info.id, "refit"):
        if refits[-1].active:
            progress.follow(refits[-1].id)
        elif refits[-1].state == "failed":
            show_error(refits[-1].message)
            if not access.view_only():
                jobs.dismiss(refits[-1].id)


def _manage(info: DatasetInfo, run: Run) -> None:
    name = st.text_input("Name", run.name, key=f"name-{run.id}", placeholder=run.title, max_chars=80)
    if " ".join(name.split()) != run.name and name != st.session_state.get(f"named-{run.id}", run.name):
        st.session_state[f"named-{run.id}"] = name
        runs.rename(info, run, name)
        st.rerun()
    is_starred = runs.starred(info) == run.id
    with st.container(horizontal=True):
        if st.button(
            "Unstar" if is_starred else "Star", icon=":material/star:", help="Other pages open on the starred run."
        ):
            runs.star(info, None if is_starred else run)
            for name in ("run", "vectors"):
                selection.remember(name, None)
            st.rerun()
        with st.popover("Delete", key=f"delete-{run.id}"):
            if st.button(plain(f"Delete {run.title} for good"), type="primary"):
                runs.delete(info, run)
                st.rerun()
    about = "Trains it again on every rating, for showing. It keeps the figures that were measured."
    if run.can_be_refitted and st.button("Refit on all ratings", help=about):
        training.start_refit(info, run)
        st.rerun()
