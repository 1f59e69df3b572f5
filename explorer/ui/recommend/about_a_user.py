"""The questions about one user: their list, why not, what if, and which model is better."""

from collections import Counter
from dataclasses import replace

import streamlit as st

from explorer.actions import recommending, runs
from explorer.data import store
from explorer.data.dataset import split_key
from explorer.data.store import DatasetInfo
from explorer.recommend.lists import Options
from explorer.recommend.profiles import Profile
from explorer.runs.comparison import difference
from explorer.runs.run import Run
from explorer.ui import cards, selection
from explorer.ui.picker import pick_node
from explorer.ui.recommend import controls
from explorer.ui.recommend.explained import moves, show_listing, show_reason
from explorer.ui.run_choice import run_labels
from explorer.ui.shell import errors_shown
from explorer.ui.text import plain

CHIPS_SHOWN = 12


@st.fragment(key=controls.ANSWER)
def answer(question: str, info: DatasetInfo, run: Run, options: Options) -> None:
    """Picking a user, a card or a what-if reruns only this."""
    with errors_shown():
        QUESTIONS[question](info, run, controls.chosen_user(info), options)


def the_list(info: DatasetInfo, run: Run, user: str, options: Options) -> None:
    _introduce(info, run, user)
    show_listing(info, recommending.recommend(info, run, Profile(user), options))


def why_not(info: DatasetInfo, run: Run, user: str, options: Options) -> None:
    _introduce(info, run, user)
    just_missed = recommending.recommend(info, run, Profile(user), options, 11, explain=False).cards[-1:]
    item = controls.choose_item(info, f"Why not this {info.ontology.item.noun}?", *(card.id for card in just_missed))
    verdict, card = recommending.why_not(info, run, Profile(user), item, options)
    st.info(plain(verdict))
    if card.reason:
        st.caption("Blue speaks for it, and orange against.")
        show_reason(info, card, sentence=False)


def what_if(info: DatasetInfo, run: Run, user: str, options: Options) -> None:
    item, options = info.ontology.item, replace(options, evaluation=False)
    before, liked = recommending.recommend(info, run, Profile(user), options), _introduce(info, run, user)
    # Those that the present reasons cite come first, as they are the ones worth taking away.
    cited = Counter(id_ for card in before.cards if card.reason for id_ in card.reason.because)
    left, right = st.columns(2)
    removed = left.multiselect(
        "Had not rated",
        sorted(liked, key=lambda id_: -cited[id_]),
        format_func=liked.__getitem__,
        key=f"removed {run.id} {user}",
        placeholder=f"Take a liked {item.noun} away",
        persist_state="session",
        select_all=False,
    )
    with right:
        added = edit_items(info, f"added {user}", "Had loved", controls.ANSWER)
    profile = Profile(user, tuple(added.items()), tuple(removed))
    after = recommending.recommend(info, run, profile, options)
    if profile.is_what_if:
        gone = [card.title for card in before.cards if card.id not in {kept.id for kept in after.cards}]
        st.caption(plain(f"Left the list: {', '.join(gone) or 'none'}. Nothing was retrained."))
    show_listing(info, after, moves(before.cards, after.cards))


def side_by_side(info: DatasetInfo, run: Run, user: str, options: Options) -> None:
    others = [other for other in runs.recommenders(info) if other.id != run.id]
    if not others:
        st.info("This needs a second run to compare with.")
        st.page_link(selection.script_of("Train"), label="Train another model", icon=":material/tune:")
        return
    _introduce(info, run, user)
    labels = run_labels(info, sorted(others, key=lambda other: other.split == run.split))
    ids = st.multiselect(
        plain(f"Compare {run.title} with"), labels, list(labels)[:1], labels.__getitem__, max_selections=2
    )
    chosen = [run, *(runs.find(info, id_) for id_ in ids)]
    fair = all(each.split == run.split and not each.refit_of and each.score("test") is not None for each in chosen)
    lists = [
        recommending.recommend(info, each, Profile(user), replace(options, evaluation=fair), explain=False)
        for each in chosen
    ]
    listed = Counter(card.id for listing in lists for card in listing.cards)
    for column, each, listing in zip(st.columns(len(chosen)), chosen, lists, strict=True):
        with column:
            shared = sum(listed[card.id] > 1 for card in listing.cards)
            hits = f" · {sum(card.hit for card in listing.cards)} of {len(listing.held_out)} held-out likes found"
            st.markdown(f"**{plain(each.title)}**  \n{shared} shared{hits if fair else ''}")
            marks = {
                card.id: " · ".join(["hit"] * card.hit + ["shared"] * (listed[card.id] > 1)) for card in listing.cards
            }
            cards.show_titles(listing.cards, marks, key=f"side-{each.id}")
            if each is not run and (gap := difference(info, each, run, "test")):
                verdict = "within noise of" if not gap.beyond_noise else "better than" if gap.mean > 0 else "worse than"
                st.caption(plain(f"Over all users it is {verdict} {run.title} (test NDCG@10 {gap})."))
    if not fair:
        st.caption("Hits are shown only for runs that were measured on the same split.")


QUESTIONS = {"list": the_list, "why-not": why_not, "what-if": what_if, "models": side_by_side}


def edit_items(info: DatasetInfo, name: str, label: str, redraws: str = "app") -> dict[str, float]:
    """Ratings by item id, kept in this tab under `name`, with a search box to add one and a chip to drop each."""
    ratings: dict[str, float] = st.session_state.setdefault(name, {})
    item, dataset = info.ontology.item, store.load(info)
    hint = f"Add {item.one}"
    if picked := pick_node(info, label, key="add-item", kinds=[item.label], placeholder=hint, redraws=redraws):
        ratings[split_key(picked)[1]] = recommending.top_rating(info)
    labels = dataset.nodes["label"].reindex([dataset.item_key(id_) for id_ in ratings]).dropna()
    known = {split_key(key)[1]: text for key, text in labels.items()}

    with st.container(horizontal=True, gap="xxsmall", key=f"{name}-items"):
        for id_ in list(known)[-CHIPS_SHOWN:]:
            if st.button(
                plain(known[id_]), key=f"drop {id_}", icon=":material/close:", icon_position="right", size="small"
            ):
                del ratings[id_]
                st.rerun()
    return {id_: ratings[id_] for id_ in known}


def _introduce(info: DatasetInfo, run: Run, user: str) -> dict[str, str]:
    taste = recommending.taste(info, run, Profile(user))
    st.markdown(
        f"**{plain(f'{info.ontology.user.noun.capitalize()} {user}')}** · {plain(cards.taste_line(info, taste))}"
    )
    return taste.liked
