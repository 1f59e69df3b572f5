"""“Does the graph help?” One model with the real graph, a shuffled one and none."""

import streamlit as st

from explorer.actions import access, jobs, training
from explorer.data.store import DatasetInfo
from explorer.runs.comparison import STUDY_PROTOCOLS, graph_verdict, study_requests
from explorer.ui import charts, progress
from explorer.ui.lab import sliders
from explorer.ui.run_choice import needs_data
from explorer.ui.shell import show_error
from explorer.ui.text import plain
from explorer.ui.theme import MUTED, PALETTE
from models.registry import MODELS

MODE_NAMES = {"real": "Real graph", "shuffled": "Shuffled graph", "none": "No graph"}


def graph_study(info: DatasetInfo) -> None:
    if not (info.counts["ratings"] and info.counts["items_with_facts"]):
        needs_data("This question needs both ratings and facts about the items.")
    with st.sidebar:
        model = sliders.choose_model(
            info, [about for about in MODELS.values() if "graph" in about.settings.model_fields]
        )
        st.caption("With the settings that it has on the Train page.")
    request, items = sliders.current_request(model), info.ontology.item.plural
    done = training.graph_study(info, request)
    variants = [variant.model_dump(mode="json") for variant in study_requests(request).values()]
    own = [job for job in jobs.list_jobs(info.id, "train") if job.arguments["request"] in variants]
    if active := [job for job in own if job.active]:
        st.caption(f"{len(active)} of {len(variants)} runs to go.")
        progress.follow(active[0].id)
    elif len(done) < len(STUDY_PROTOCOLS):
        if own and own[-1].state == "failed":
            show_error(own[-1].message)
        st.write(
            plain(
                f"This trains {MODELS[model].title} with the real graph, with its facts dealt to the wrong {items}, "
                f"and with none: once on a random split, and once for {items} that nobody has rated. "
                "Genres and years stay as they are."
            )
        )
        st.button(
            "Find out",
            type="primary",
            on_click=training.start_graph_study,
            args=(info, request),
            disabled=access.view_only(),
        )
    subjects = {"random": f"rated {items}", "cold-items": f"{items} that nobody has rated"}
    for column, (protocol, by_mode) in zip(st.columns(2, gap="large"), done.items(), strict=False):
        scored = {mode: run for mode, run in by_mode.items() if run.score("test") is not None}
        bars = {
            "type": "bar",
            "x": [MODE_NAMES[mode] for mode in scored],
            "y": [run.score("test") for run in scored.values()],
            "error_y": {
                "array": [
                    run.intervals["test"]["ndcg@10"][1] - run.metrics["test"]["ndcg@10"] for run in scored.values()
                ]
            },
            "marker": {"color": [PALETTE[0], MUTED, MUTED]},
        }
        with column:
            charts.show([bars], key=protocol, title=subjects[protocol].capitalize(), y="Test NDCG@10", height=320)
            st.markdown(plain(graph_verdict(info, by_mode, subjects[protocol])))
