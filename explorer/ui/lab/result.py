"""A finished run, and what changed against the one before."""

import pandas as pd
import streamlit as st

from explorer.actions import recommending
from explorer.data.store import DatasetInfo
from explorer.recommend.profiles import Profile
from explorer.runs.comparison import difference, differing_settings
from explorer.runs.run import Run
from explorer.ui import cards, selection
from explorer.ui.lab.curves import metric_help, metric_name, show_curves
from explorer.ui.lab.sliders import label_of, number_text
from explorer.ui.recommend.controls import choose_user
from explorer.ui.recommend.explained import moves
from explorer.ui.text import plain

RANKING_METRICS = ("ndcg@10", "precision@10", "recall@10", "coverage@10", "rmse")
LINK_METRICS = ("mrr", "hits@1", "hits@10", "mean_rank")


def show_result(info: DatasetInfo, run: Run, previous: Run | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="result"):
        st.subheader(plain(run.title), anchor=False)
        if not run.request.is_embedding and st.button("Its lists", icon=":material/thumb_up:"):
            selection.go("Recommend", run=run.id, ask="list")
        if run.has_vectors and st.button("Its map", icon=":material/scatter_plot:"):
            selection.go("Map", vectors=run.id)
    part = "valid" if run.score("valid") is not None else "test"
    _metrics(run, previous if previous and previous.split == run.split else None, part)
    st.caption(plain(" ".join(_facts(info, run, part))))
    if run.curve:
        show_curves(run.title, run.curve, previous, run.baseline, run.request.main_metric)
    if previous:
        _changes(info, run, previous, part)
    if relations := run.breakdowns.get("relation"):
        table = pd.DataFrame(relations)[["relation", "type", "facts", *LINK_METRICS]].round(3)
        st.dataframe(table.rename(columns=metric_name), hide_index=True)
    with st.expander("Repeat this run"):
        st.code(run.request.command(info.name), "bash", wrap_lines=True)
        st.code(run.request.python(info.name), "python", wrap_lines=True)
    if not run.request.is_embedding:
        _lists(info, run, previous)


def _metrics(run: Run, previous: Run | None, part: str) -> None:
    values = run.metrics[part]
    names = [name for name in (LINK_METRICS if run.request.is_embedding else RANKING_METRICS) if name in values]
    with st.container(horizontal=True):
        for name in names:
            digits = 0 if name == "mean_rank" else 3
            before = previous.metrics[part].get(name) if previous else None
            low_high = run.intervals[part].get(name)
            st.metric(
                metric_name(name),
                f"{values[name]:,.{digits}f}",
                None if before is None else f"{values[name] - before:+,.{digits}f}",
                "inverse" if name in ("rmse", "mean_rank") else "normal",
                help=metric_help(name) + (" 95% interval: {:.3f} to {:.3f}.".format(*low_high) if low_high else ""),
            )


def _facts(info: DatasetInfo, run: Run, part: str) -> list[str]:
    facts = []
    if (score := run.score("test")) is None:
        facts.append("Nothing was held out, so nothing is measured.")
    else:
        name = metric_name(run.request.main_metric)
        facts.append(f"Validation figures; test {name} is {score:.3f}." if part == "valid" else "Test figures.")
    facts.append(f"Trained in {run.seconds['train']:.1f} s.")
    if run.kept_epoch and run.curve:
        facts.append(f"{'Stopped early. ' * run.stopped}Kept epoch {run.kept_epoch} of {len(run.curve)}.")
    if skipped := sum(count for name, count in run.counts["test"].items() if name.startswith("skipped")):
        facts.append(f"Skipped {skipped:,} of the test rows, since training never saw one of their two ends.")
    if run.version != info.version:
        facts.append("Trained on older data.")
    return facts + run.notes


def _changes(info: DatasetInfo, run: Run, previous: Run, part: str) -> None:
    settings = differing_settings([previous, run])
    settings = {"model": settings["model"]} if "model" in settings else settings
    changed = "; ".join(f"{label_of(name)} {_text(old)} → {_text(new)}" for name, (old, new) in settings.items())
    gap = difference(info, run, previous, part)
    if gap is None:
        verdict = "They were not measured on the same split, so their figures do not compare."
    else:
        word = f"{'Better' if gap.mean > 0 else 'Worse'}, beyond noise" if gap.beyond_noise else "Within noise"
        verdict = f"{word}: {metric_name(run.request.main_metric)} {gap}."
    st.markdown(f"**Against {plain(previous.title)}:** {plain(changed or 'the same settings')}. {plain(verdict)}")


def _text(value: object) -> str:
    return "auto" if value is None else number_text(value)


def _lists(info: DatasetInfo, run: Run, previous: Run | None) -> None:
    who, then, now = st.columns([2, 3, 3])
    with who:
        profile = Profile(choose_user(info, types=False))
        st.caption(plain(cards.taste_line(info, recommending.taste(info, run, profile))))
    after = recommending.recommend(info, run, profile, explain=False).cards
    before = recommending.recommend(info, previous, profile, explain=False).cards if previous else after
    if previous:
        with then:
            st.markdown(f"Before: {plain(previous.title)}")
            cards.show_titles(before, {}, key="before")
    with now if previous else then:
        st.markdown(f"Now: {plain(run.title)}")
        cards.show_titles(after, moves(before, after), key="after")
