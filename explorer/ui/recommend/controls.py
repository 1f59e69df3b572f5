"""The sidebar: whose list, the filters and sliders, and the downloads."""

import random
from functools import partial

import numpy as np
import streamlit as st

from explorer.actions import recommending, runs
from explorer.data import store
from explorer.data.dataset import node_key, split_key
from explorer.data.links import link_index
from explorer.data.store import DatasetInfo
from explorer.recommend.catalogue import catalogue_of
from explorer.recommend.lists import Options
from explorer.recommend.tastes import TYPES
from explorer.runs.run import Run
from explorer.ui import selection
from explorer.ui.picker import pick_node, take_pick
from explorer.ui.report import report
from explorer.ui.run_choice import run_labels
from explorer.ui.selection import KEPT
from models.registry import model_info

MOST_USERS_IN_A_REPORT = 50
ANSWER, USER_SEARCH = "answer", "user-search"


def chosen_user(info: DatasetInfo) -> str:
    """As just picked, else as chosen before, else a typical one."""
    picked, dataset = take_pick(info, USER_SEARCH), store.load(info)
    user = split_key(picked)[1] if picked else selection.recall("user")
    if not user or dataset.user_key(user) not in link_index(dataset).row_of:
        user = recommending.users_by_type(info)["Random"][0]
    selection.remember("user", user)
    return user


def choose_user(info: DatasetInfo, *, types: bool = True, redraws: str = "app") -> str:
    kind, user = info.ontology.user, chosen_user(info)

    def draw_one(type_: str | None) -> None:
        if type_:
            selection.remember("user", random.choice(recommending.users_by_type(info)[type_]))

    shown = node_key(kind.label, user)
    pick_node(info, kind.noun.capitalize(), key=USER_SEARCH, kinds=[kind.label], value=shown, redraws=redraws)
    if types:
        about = "\n".join(f"- **{name}**: {meaning}" for name, meaning in TYPES.items())
        st.pills("Or draw one", TYPES, help=about, **selection.showing("user-type", None, draw_one))
    return user


def choose_item(info: DatasetInfo, label: str, default: str | None = None) -> str:
    """The selected item, which follows the reader from page to page."""
    kind, dataset, node = info.ontology.item.label, store.load(info), selection.recall("node")
    if not node or split_key(node)[0] != kind or node not in link_index(dataset).row_of:
        node = dataset.item_key(default or recommending.best_known(info, 1)[0])
    if picked := pick_node(info, label, key="item-search", kinds=[kind], value=node):
        selection.remember("node", node := picked)
    return split_key(node)[1]


def choose_options(info: DatasetInfo, run: Run, *, evaluable: bool) -> Options:
    catalogue, items = catalogue_of(store.load(info)), info.ontology.item.plural
    graph_weight = 1.0
    if model_info(run.request.model).load().abilities.graph:
        about = "Multiplies the graph's part of each score. 1 is the model as trained, and 0 turns the graph off."
        graph_weight = st.slider("Graph weight", 0.0, 4.0, 1.0, 0.25, key="graph_weight", help=about, **KEPT)
    about = f"Moves down {items} that share people or genres with one higher in the list."
    variety = st.slider("Variety", 0.0, 1.0, 0.0, 0.1, key="variety", help=about, **KEPT)
    novelty = st.slider("Novelty", 0.0, 1.0, 0.0, 0.1, key="novelty", help=f"Moves up less known {items}.", **KEPT)
    genres, years = [], None
    if catalogue.genre_names:
        genres = st.multiselect("Genres", sorted(catalogue.genre_names), key="genres", placeholder="Any", **KEPT)
    if len(known := np.unique(catalogue.years[~np.isnan(catalogue.years)]).astype(int).tolist()) > 1:
        span = st.select_slider("Years", known, (known[0], known[-1]), key="years", **KEPT)
        years = None if span == (known[0], known[-1]) else span
    about = f"Lets the {items} held out for testing back in, and marks those that the user really liked."
    can = evaluable and run.score("test") is not None and not run.refit_of
    evaluation = can and st.toggle("Show held-out hits", key="evaluation", help=about, **KEPT)
    return Options(tuple(genres), years, None, variety, novelty, graph_weight, evaluation)


def downloads(info: DatasetInfo, run: Run, user: str, options: Options) -> None:
    panel = st.expander("Report and export", key="downloads", on_change="rerun")
    if not panel.open:
        return

    def lists_file(suffix: str) -> bytes:
        return recommending.as_file(recommending.all_lists(info, run, 10, options), suffix)

    with panel:
        labels, by_type = run_labels(info, runs.recommenders(info)), recommending.users_by_type(info)
        suggested = dict.fromkeys([user, *(one for group in by_type.values() for one in group[:20])])
        plural = info.ontology.user.plural
        users = st.multiselect(
            plural.capitalize(), suggested, [user], accept_new_options=True, max_selections=MOST_USERS_IN_A_REPORT
        )
        users = [recommending.find(info, name, info.ontology.user.label) for name in users]
        chosen = [
            runs.find(info, id_)
            for id_ in st.multiselect("Runs", labels, [run.id], labels.__getitem__, max_selections=3)
        ]
        st.download_button(
            "Report (HTML)",
            lambda: report(info, chosen, users, options),
            "report.html",
            "text/html",
            on_click="ignore",
            disabled=not (users and chosen),
            width="stretch",
        )
        for name, suffix in (("CSV", ".csv"), ("Parquet", ".parquet")):
            st.download_button(
                f"All {plural}' lists ({name})",
                partial(lists_file, suffix),
                f"lists{suffix}",
                on_click="ignore",
                width="stretch",
            )
        st.caption("The lists heed the filters and the graph weight.")
