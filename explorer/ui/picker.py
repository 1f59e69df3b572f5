"""Search as you type, over the names of a dataset's nodes."""

from collections.abc import Collection
from uuid import uuid4

import streamlit as st

from explorer.data import names, store
from explorer.data.dataset import split_key
from explorer.data.links import link_index
from explorer.data.store import DatasetInfo
from explorer.ui.components import component
from explorer.ui.theme import kind_colours

OPTIONS_SHOWN = 8


def pick_node(
    info: DatasetInfo,
    label: str,
    *,
    key: str,
    kinds: Collection[str] | None = None,
    value: str | None = None,
    placeholder: str = "Type a name",
    labelled: bool = True,
    redraws: str = "app",
) -> str | None:
    """Returns a node's key in the one run after the reader picks it, like a button, and None otherwise.

    The box shows the name of `value`, or of the node just picked in its place. Without `value` it empties again.
    Typing reruns only the box. For the sidebar, call it inside `with st.sidebar`. A pick reruns the app, or only the
    fragment whose key is `redraws`, which then gets the pick from `take_pick`.
    """
    index, picked = link_index(store.load(info)), take_pick(info, key)
    shown = (picked or value) if value else None
    text = index.labels[index.row_of[shown]] if shown in index.row_of else ""
    appearance = {"label": label, "labelled": labelled, "placeholder": placeholder, "value": text, "run": uuid4().hex}
    _box(info, key, kinds, redraws, appearance)
    return picked


def take_pick(info: DatasetInfo, key: str) -> str | None:
    """The key of the node picked in this box since the last call."""
    picked = _new_pick(key)
    if picked:
        st.session_state[f"{key} taken"] = picked
    return picked["key"] if picked and picked["key"] in link_index(store.load(info)).row_of else None


def _new_pick(key: str) -> dict[str, str] | None:
    picked = (st.session_state.get(key) or {}).get("picked")
    return picked if picked != st.session_state.get(f"{key} taken") else None


@st.fragment
def _box(
    info: DatasetInfo, key: str, kinds: Collection[str] | None, redraws: str, appearance: dict[str, object]
) -> None:
    if _new_pick(key):
        # The run that the pick asked for was overtaken by more typing.
        st.rerun()
    text = str((st.session_state.get(key) or {}).get("text") or "")
    matches = names.search(store.load(info), text, kinds, OPTIONS_SHOWN) if text else []
    colours = kind_colours(info.ontology)
    options = [match._asdict() | {"colour": colours[split_key(match.key)[0]]} for match in matches]
    data = appearance | {"text": text, "options": options}
    component("picker")(key=key, data=data, on_text_change=lambda: None, on_picked_change=lambda: st.rerun(redraws))
