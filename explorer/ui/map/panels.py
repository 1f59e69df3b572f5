"""What stands beside the map. Each panel returns what it wants laid over the picture."""

import json
from collections.abc import Iterable

import numpy as np
import streamlit as st

from explorer.actions import recommending, runs
from explorer.data.dataset import split_key
from explorer.data.links import link_index
from explorer.data.store import DatasetInfo
from explorer.maps import regions, translations
from explorer.maps.pictures import Picture
from explorer.recommend.profiles import Profile
from explorer.ui import cards, selection
from explorer.ui.map.chart import Layer, Overlay
from explorer.ui.recommend.controls import choose_user
from explorer.ui.text import plain
from explorer.ui.theme import PALETTE

NEIGHBOURS = 10
MOST_SENT = 100


def neighbours(picture: Picture, node: str | None, *, everything: bool) -> Overlay:
    if node is None:
        st.caption("Click a point or search for a name to see what is nearest to it. Drag to lasso a group.")
        return Overlay()
    _heading(picture, node)
    nearest = picture.space.neighbours(node, NEIGHBOURS, items_only=not everything)
    if not nearest:
        st.caption("This run has no vector for it.")
        return Overlay()
    st.caption("Nearest in the full space, not in the picture, by cosine similarity.")
    _rows(picture, {key: f"{similarity:.2f}" for key, similarity in nearest})
    if st.button("Open in the Graph page", icon=":material/hub:"):
        selection.go("Graph", node=node)
    return Overlay([Layer("Nearest", picture.places_of(key for key, _ in nearest)), _selected(picture, node)])


def group(info: DatasetInfo, picture: Picture, keys: list[str]) -> Overlay:
    dataset, item = picture.space.dataset, info.ontology.item
    index = link_index(dataset)
    rows = np.array([index.row_of[key] for key in keys if key in index.row_of], dtype=int)
    rows = rows[np.argsort(-index.popularity[rows], kind="stable")]
    items = rows[rows < len(dataset.items)]
    name = regions.name_of(dataset, items) if len(items) else ""
    st.markdown(f"**{len(rows):,} selected**" + (f" · {plain(name)}" if name else ""))
    shared = regions.shared_facts(dataset, items)[:5] if len(items) else []
    if shared:
        st.caption(plain("They share: " + ", ".join(f"{index.labels[row]} ({count})" for row, count, _ in shared)))
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("To Graph", help=f"Draws the {MOST_SENT} best known, with what they share."):
            selection.go(
                "Graph",
                node=None,
                show=json.dumps(index.keys[[*rows[:MOST_SENT], *(row for row, *_ in shared)]].tolist()),
            )
        if (
            len(items)
            and info.counts["ratings"]
            and st.button("To a guest", help=f"A guest who likes these {item.plural}.")
        ):
            liked = (split_key(key)[1] for key in index.keys[items[:MOST_SENT]])
            st.session_state["guest"] = dict.fromkeys(liked, recommending.top_rating(info))
            selection.go("Recommend", ask="guest")
        st.button("Clear", on_click=st.session_state.pop, args=("group", None))
    st.dataframe({"Name": index.labels[rows].tolist()}, hide_index=True, height=300)
    return Overlay([Layer("Selected", picture.places_of(keys), size=9)])


def translation(info: DatasetInfo, picture: Picture, node: str | None) -> Overlay:
    space = picture.space
    node = node or space.dataset.item_key(recommending.best_known(info, 1)[0])
    _heading(picture, node)
    questions = translations.questions_about(space, node) if node in space.keys else []
    if not questions:
        st.caption("This embedding has no vector for it. Choose another.")
        return Overlay()
    wording = {
        f"{relation.type}{'>' if as_head else '<'}": f"{relation.forward} …"
        if as_head
        else f"who or what {relation.forward} it"
        for relation, as_head in questions
    }
    chosen = selection.choose(
        st.selectbox, "Relation", "relation", wording, help="TransE learns that head + relation ≈ tail."
    )
    relation, as_head = questions[list(wording).index(chosen)]
    tip, candidates = translations.translate(space, node, relation, as_head, NEIGHBOURS)
    known, missing = ([each for each in candidates if each.known == wanted] for wanted in (True, False))
    st.caption("Nearest to the arrow's tip first. Those not marked are its guesses at missing facts.")
    _rows(picture, {each.key: "known" * each.known for each in candidates}, [each.rank for each in candidates])
    layers = [
        Layer("Known facts", picture.places_of(each.key for each in known), PALETTE[3], "diamond"),
        Layer("Likely missing", picture.places_of(each.key for each in missing), PALETTE[4]),
        _selected(picture, node),
    ]
    start = picture.places_of([node])
    return Overlay(layers, (start[0], picture.place(tip[None])[0].tolist()) if start else None)


def users_taste(info: DatasetInfo, picture: Picture) -> Overlay:
    stored = runs.recommenders(info)
    run = next((run for run in stored if run.id == selection.recall("run")), None) or runs.default_recommender(info)
    if run is None:
        st.caption("This needs a recommender. Train one on the Train page.")
        return Overlay()
    dataset, profile = picture.space.dataset, Profile(choose_user(info, types=False))
    liked = recommending.taste(info, run, profile).liked
    recommended = [
        dataset.item_key(card.id) for card in recommending.recommend(info, run, profile, explain=False).cards
    ]
    st.caption(plain(f"Liked {len(liked):,}. {run.title} recommends:"))
    _rows(picture, dict.fromkeys(recommended, ""))
    return Overlay(
        [
            Layer("Liked", picture.places_of(map(dataset.item_key, liked)), PALETTE[3], "circle", 9),
            Layer("Recommended", picture.places_of(recommended), PALETTE[4], "diamond", 14),
        ]
    )


def _selected(picture: Picture, node: str) -> Layer:
    return Layer("", picture.places_of([node]), symbol="circle", labelled=True)


def _heading(picture: Picture, node: str) -> None:
    index = link_index(picture.space.dataset)
    st.markdown(f"**{plain(index.labels[index.row_of[node]])}**")


def _rows(picture: Picture, marks: dict[str, str], numbers: Iterable[int] | None = None) -> None:
    index = link_index(picture.space.dataset)
    names = (index.labels[index.row_of[key]] for key in marks)
    cards.show_rows(zip(numbers or range(1, len(marks) + 1), names, marks.values(), strict=True), key="beside-the-map")
