"""A story, one step at a time."""

from collections.abc import Callable

import streamlit as st

from explorer.actions.stories import Story
from explorer.data import store
from explorer.data.store import DatasetInfo
from explorer.recommend.cards import Card
from explorer.ui import canvas, cards, selection
from explorer.ui.map.chart import Layer, Overlay, show_map
from explorer.ui.recommend.explained import show_reason
from explorer.ui.text import plain

HEIGHT = "max(400px, 100vh - 230px)"
_STAGE = """<style>
.st-key-navigation, [data-testid="stSidebar"], [data-testid="stHeader"] { display: none !important; }
[data-testid="stMainBlockContainer"] { padding: 1.5rem 4rem; }
</style>"""


def tell(info: DatasetInfo, story: Story, *, presenting: bool) -> None:
    if presenting:
        st.html(_STAGE)
    steps = _steps(info, story)
    names = list(steps)
    place = names.index(step) if (step := selection.recall("step")) in names else 0
    heading, caption, draw = steps[names[place]]
    title, buttons = st.columns([3, 2], vertical_alignment="center")
    title.subheader(plain(heading), anchor=False)
    with buttons, st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center", wrap=False):
        st.caption(f"{place + 1} of {len(names)}", width="content")
        for label, shortcut, to in (("Back", "Left", place - 1), ("Next", "Right", place + 1)):
            there = names[to] if 0 <= to < len(names) else None
            st.button(
                label, shortcut=shortcut, on_click=selection.remember, args=("step", there), disabled=there is None
            )
        label, mode = ("Leave", None) if presenting else ("Present", "on")
        st.button(
            label, type="tertiary" if presenting else "primary", on_click=selection.remember, args=("stage", mode)
        )
    st.markdown(plain(caption))
    draw()


def _steps(info: DatasetInfo, story: Story) -> dict[str, tuple[str, str, Callable[[], None]]]:
    """By name: a heading, a caption, and what draws the picture."""
    item, names = info.ontology.item, store.load(info).nodes["name"]
    key = story.neighbourhood[0]
    steps: dict[str, tuple[str, str, Callable[[], None]]] = {
        "graph": (
            f"What we know about {names[key]}",
            f"Every {item.noun} sits in a graph of facts. In all: {info.summary}.",
            lambda: canvas.draw(info, story.neighbourhood, key="story-graph", height=HEIGHT, selected=key),
        )
    }
    if story.path:
        steps["path"] = (
            f"From {names[story.path[0]]} to {names[story.path[-1]]}",
            story.path_sentence,
            lambda: canvas.draw(info, paths=[story.path], key="story-path", height=HEIGHT),
        )
    if sheet := story.sheet:
        layer = Layer("", [sheet.keys.index(key)] if key in sheet.keys else [], symbol="circle", labelled=True)
        steps["map"] = (
            f"A map of the {item.plural}",
            f"Each dot is {item.one}. Those that are alike lie close together.",
            lambda: show_map(sheet, info.ontology, Overlay([layer]), selects=False),
        )
    if story.cards and story.taste:
        steps["list"] = (
            f"What {info.ontology.user.noun} {story.user} should try next",
            cards.taste_line(info, story.taste),
            lambda: cards.show(info, story.cards, key="story-list"),
        )
        best = next((card for card in story.cards if card.reason and card.reason.cause), story.cards[0])
        steps["reason"] = _why(info, f"Why {best.title}?", best)
    if story.unrated:
        steps["unrated"] = _why(info, f"Nobody has rated {story.unrated.title}, but the graph knows it", story.unrated)
    return steps


def _why(info: DatasetInfo, heading: str, card: Card) -> tuple[str, str, Callable[[], None]]:
    return (
        heading,
        card.reason.text if card.reason else "",
        lambda: show_reason(info, card, links=False, sentence=False),
    )
