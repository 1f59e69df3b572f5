"""A list of cards, and under it the chosen card's reason in full."""

import json
from collections.abc import Mapping

import streamlit as st

from explorer.data.dataset import node_key
from explorer.data.store import DatasetInfo
from explorer.recommend.cards import Card, Listing
from explorer.ui import canvas, cards, selection
from explorer.ui.text import plain

LIST_LENGTH = 10


def show_listing(info: DatasetInfo, listing: Listing, marks: Mapping[str, str] = {}) -> None:
    item = info.ontology.item
    if not listing.cards:
        st.info(f"No {item.noun} is left to recommend. Loosen the filters in the sidebar.")
        return
    if clicked := cards.clicked("list", "unrated"):
        selection.remember("node", node_key(item.label, clicked))
    node = selection.recall("node")
    everything = [*listing.cards, *listing.unrated]
    chosen = next((card for card in everything if node_key(item.label, card.id) == node), listing.cards[0])
    cards.show(info, listing.cards, key="list", marks=marks, chosen=chosen.id, clickable=True)
    remarks = [
        f"{listing.graph_share:.0%} of these cards have a cause in the graph.",
        "Click one to see why it is here.",
    ]
    if len(listing.cards) < LIST_LENGTH:
        remarks.insert(0, f"Only {listing.candidates} are unrated, pass the filters and have a score.")
    st.caption(" ".join(remarks))
    if listing.held_out:
        found = sum(card.hit for card in listing.cards)
        ranks = ", ".join(f"{card.title} (rank {card.rank:,})" for card in listing.held_out[:12])
        st.info(plain(f"The list finds {found} of {len(listing.held_out)} held-out likes. The best placed: {ranks}."))
    with st.container(key="reason", border=True):
        st.subheader(plain(f"Why {chosen.title}?"), anchor=False)
        show_reason(info, chosen)
    if listing.unrated:
        st.subheader("Nobody has rated these", anchor=False, help="No rating of them was seen in training.")
        st.caption("The graph alone speaks for them.")
        cards.show(info, listing.unrated, key="unrated", chosen=chosen.id, clickable=True)


def show_reason(info: DatasetInfo, card: Card, *, links: bool = True, sentence: bool = True) -> None:
    assert card.reason
    reason, key = card.reason, node_key(info.ontology.item.label, card.id)
    if sentence:
        st.markdown(plain(reason.text))
    cards.show_parts(info, card, key="parts")
    if not reason.paths:
        st.caption(f"No {info.ontology.item.noun} of yours drove this score, so there is no path to show.")
        return
    canvas.draw(info, paths=reason.paths, key="evidence", height=290, selected=key)
    with st.container(horizontal=True, vertical_alignment="center"):
        if reason.cause:
            st.caption(plain(f"A cause: the model gave weight to “{reason.cause}”. Any other path is a connection."))
        else:
            st.caption(plain(f"These paths are connections, not what the model went by. {reason.connection or ''}"))
        if links and st.button("Open in the Graph page", icon=":material/hub:"):
            nodes = dict.fromkeys(node for path in reason.paths for node in path)
            selection.go("Graph", node=key, show=json.dumps(list(nodes)))


def moves(before: list[Card], after: list[Card]) -> dict[str, str]:
    """How each card of a new list got to its place."""
    was = {card.id: place for place, card in enumerate(before)}
    gains = {card.id: was[card.id] - place if card.id in was else None for place, card in enumerate(after)}
    return {
        id_: "new" if gain is None else f"▲ {gain}" if gain > 0 else f"▼ {-gain}"
        for id_, gain in gains.items()
        if gain != 0
    }
