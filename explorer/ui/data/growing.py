"""Adding an item or a file to the dataset, and taking the latest addition back."""

from functools import partial

import streamlit as st

from explorer.actions import additions
from explorer.data import store
from explorer.data.dataset import node_key
from explorer.data.sources import Source
from explorer.data.store import DatasetInfo
from explorer.ui import selection
from explorer.ui.data import activity, files, overview
from explorer.ui.shell import errors_shown
from explorer.ui.text import plain

MOST_RELATIONS = 8
MOST_OPTIONS = 300


def show(info: DatasetInfo) -> None:
    with st.container():
        if info.additions:
            _latest(info)
    form, upload = st.columns(2, gap="large")
    with form, errors_shown():
        _item_form(info)
    with upload, errors_shown():
        st.markdown("##### A file")
        hint = "Name items by their id or their title."
        files.choose("append", "More ratings, items, credits or facts", hint, partial(_confirm, info))


def _confirm(info: DatasetInfo, source: Source) -> None:
    with st.container(horizontal=True):
        with st.popover("Options", icon=":material/tune:"):
            source = source.model_copy(update=files.doubts("append"))
        if st.button("Add the file", type="primary"):
            activity.started(additions.start_append(info, source))


def _latest(info: DatasetInfo) -> None:
    latest = info.additions[-1]
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        earlier = f" ({len(info.additions) - 1} before it)" if len(info.additions) > 1 else ""
        st.markdown(f"Latest addition: **{plain(latest.title)}**{earlier}", width="stretch")
        version, key = st.session_state.get("data-added", (None, None))
        if version == info.version and st.button("Show in the graph", icon=":material/hub:"):
            selection.go("Graph", node=key)
        with st.popover("Report", icon=":material/description:"):
            overview.show_report(store.report_of(info))
        # With the version in its key, a click cannot take back an addition that the reader has not seen.
        if st.button("Take back", icon=":material/undo:", key=f"take-back-{info.version}"):
            additions.take_back(info)
            activity.announce(f"Took back {latest.title}.")


def _item_form(info: DatasetInfo) -> None:
    item, entities = info.ontology.item, store.load(info).entities
    st.markdown(f"##### One {plain(item.noun)}")
    with st.form(f"add-item-{info.version}", border=False, enter_to_submit=False):
        with st.container(horizontal=True):
            name = st.text_input(plain(item.name_property.capitalize()), max_chars=300)
            year = st.number_input("Year", -3000, 3000, value=None, step=1, width=140)
        links, columns = {}, st.columns(2)
        for number, (relation, kind) in enumerate(info.ontology.item_relations()[:MOST_RELATIONS]):
            label, column = plain(relation.about_item.capitalize()), columns[number % 2]
            if relation.category and info.kind_counts[kind.label] <= MOST_OPTIONS:
                names = sorted(set(entities["name"][entities["kind"] == kind.label]))
                links[relation.type] = column.multiselect(
                    label, names, accept_new_options=True, key=f"{info.version}{number}"
                )
            else:
                hint = "A name that the dataset has means that same one. Any other name is added."
                typed = column.text_area(
                    label, height=68, placeholder="One name on each line", help=hint, key=f"{info.version}{number}"
                )
                links[relation.type] = typed.splitlines()
        if st.form_submit_button(plain(f"Add the {item.noun}"), type="primary"):
            grown, id_ = additions.add_item(info, name, year, links)
            st.session_state["data-added"] = grown.version, node_key(item.label, id_)
            activity.announce(" ".join([f"Added {grown.additions[-1].title}.", *store.report_of(grown).notes]))
