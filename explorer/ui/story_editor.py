"""The presenter's choices, in the sidebar."""

import streamlit as st

from explorer.actions import access, maps, runs, stories
from explorer.actions.stories import Story
from explorer.data import store
from explorer.data.links import link_index
from explorer.data.store import DatasetInfo
from explorer.ui import selection
from explorer.ui.picker import pick_node
from explorer.ui.recommend.controls import choose_item, choose_user
from explorer.ui.run_choice import choose_run, wait_for_first
from explorer.ui.shell import errors_shown
from explorer.ui.text import plain

NEW = " "


def chosen_story(info: DatasetInfo) -> tuple[Story, DatasetInfo]:
    """A saved story, the first by default, or a new one. With the version of the dataset that it tells of."""
    names = {name: name for name in stories.saved(info)} | {NEW: "A new story"}
    name = selection.choose(st.sidebar.selectbox, "Story", "story", names)
    if name == NEW:
        return _new_story(info), info
    if not access.view_only():
        with st.sidebar.popover("Delete", key=f"delete-{name}"):
            st.button(plain(f"Delete {name} for good"), type="primary", on_click=stories.delete, args=(info, name))
    return stories.read(info, name)


def _new_story(info: DatasetInfo) -> Story:
    run = user = None
    if info.counts["ratings"]:
        default = runs.default_recommender(info) or wait_for_first(info, "recommender")
        run = choose_run(info, "Model", "run", runs.recommenders(info), default)
    elif info.counts["facts"] and not maps.default_run(info):
        wait_for_first(info, "embedding")
    with st.sidebar:
        user = choose_user(info) if run else None
        item = choose_item(info, info.ontology.item.noun.capitalize())
        usual = stories.usual_ends(info)
        ends = _end(info, "Path from", "start", usual[0]), _end(info, "Path to", "end", usual[1])
    with st.spinner("Putting the story together"):
        story = stories.compose(info, run, user, item, ends)
    if not story.path:
        st.sidebar.caption("No path joins these two, so that step is left out.")
    if not access.view_only():
        with st.sidebar, errors_shown():
            _save(info, story)
    return story


def _end(info: DatasetInfo, label: str, name: str, default: str) -> str:
    key = selection.recall(name)
    key = key if key and key in link_index(store.load(info)).row_of else default
    if picked := pick_node(info, label, key=f"story-{name}", value=key):
        selection.remember(name, key := picked)
    return key


def _save(info: DatasetInfo, story: Story) -> None:
    name = st.text_input("Name", max_chars=80, placeholder="To save it by")
    taken = name.strip().casefold() in {each.casefold() for each in stories.saved(info)}
    if st.button("Replace the story" if taken else "Save the story", key=f"save-story-{taken}", width="stretch"):
        stories.save(info, name, story, replace=taken)
        selection.remember("story", name.strip())
        st.rerun()
