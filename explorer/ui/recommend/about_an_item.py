"""The questions about one item: who would like it, and what is like it."""

import streamlit as st

from explorer.actions import recommending
from explorer.data.dataset import node_key
from explorer.data.store import DatasetInfo
from explorer.recommend.everyone import MOST_USERS_ASKED
from explorer.recommend.profiles import Profile
from explorer.runs.run import Run
from explorer.ui import cards, selection
from explorer.ui.recommend.controls import choose_item
from explorer.ui.text import plain

USERS_SHOWN = 10


def audience(info: DatasetInfo, run: Run) -> None:
    item, user = info.ontology.item, info.ontology.user
    found = recommending.audience(info, run, choose_item(info, f"Who would like this {item.noun}?"))
    if found.users.empty:
        st.info(f"Every {user.noun} whom the model knows has rated it already.")
        return
    among = f"a sample of {MOST_USERS_ASKED:,}" if found.sampled else f"{len(found.users):,}"
    traits = f" In the keenest tenth: {'; '.join(found.traits())}." if found.traits() else ""
    st.markdown(plain(f"The keenest of {among} {user.plural} who have not rated it.{traits}"))
    about = f"How far this {item.noun} scores above the {user.noun}'s usual, in standard deviations."
    for id_, keenness in found.users[["id", "keenness"]].head(USERS_SHOWN).itertuples(index=False):
        name, score, taste = st.columns([2, 2, 11], vertical_alignment="center")
        if name.button(plain(f"{user.noun.capitalize()} {id_}"), key=f"audience {id_}", width="stretch"):
            selection.go("Recommend", user=id_, ask="list")
        score.markdown(f"{keenness:+.1f} σ", help=about)
        taste.caption(plain(cards.taste_line(info, recommending.taste(info, run, Profile(id_)))))


def similar(info: DatasetInfo, run: Run) -> None:
    item = info.ontology.item
    if clicked := cards.clicked("similar"):
        selection.remember("node", node_key(item.label, clicked))
    found = recommending.more_like(info, run, choose_item(info, f"More like this {item.noun}"))
    marks = {card.id: f"{card.score:.0%} alike" for card in found if run.has_vectors}
    cards.show(info, found, key="similar", marks=marks, clickable=True)
    how = "the angle between their vectors in" if run.has_vectors else "what a fan of it would get from"
    st.caption(plain(f"By {how} {run.title}. Click one to go on from there."))
