"""“What would I get?” A guest's profile lives in this tab's memory: never in the address, and never on disk."""

import streamlit as st

from explorer.actions import access, recommending
from explorer.data import guests, store
from explorer.data.store import DatasetInfo
from explorer.recommend.lists import Options
from explorer.recommend.profiles import Profile
from explorer.runs.loaded import load
from explorer.runs.run import Run
from explorer.ui import selection
from explorer.ui.recommend.about_a_user import CHIPS_SHOWN, edit_items
from explorer.ui.recommend.explained import show_listing
from explorer.ui.shell import errors_shown
from explorer.ui.text import plain


def guest(info: DatasetInfo, run: Run, options: Options) -> None:
    item = info.ontology.item
    if "guest" not in st.session_state:
        st.session_state["guest"] = dict.fromkeys(recommending.best_known(info, 1), recommending.top_rating(info))
    left, right = st.columns([3, 2], vertical_alignment="top")
    with right, st.container(horizontal=True):
        attributes = _attributes(info, run)
        _upload(info)
        st.button("Start again", on_click=st.session_state["guest"].clear, disabled=not st.session_state["guest"])
    with left:
        ratings = edit_items(info, "guest", f"{item.plural.capitalize()} you like")
    if not ratings and not attributes:
        st.info(f"Add a few {item.plural} that you like. They stay in this browser tab.")
        return
    if len(ratings) > CHIPS_SHOWN:
        st.caption(f"Your profile has {len(ratings):,} {item.plural}. It stays in this browser tab.")
    profile = Profile(None, tuple(ratings.items()), (), tuple(attributes.items()))
    listing = recommending.recommend(info, run, profile, options)
    if attributes and not load(info, run).model.uses_attributes:
        st.caption(plain(f"{run.title} does not read attributes, so this list comes from your {item.plural} alone."))
    show_listing(info, listing)


def _attributes(info: DatasetInfo, run: Run) -> dict[str, str]:
    known = load(info, run).trained_on.attribute_values
    with st.popover("About you"):
        if not known:
            st.write("This dataset knows no age, gender or occupation of its users. MovieLens 1M does.")
            if not access.view_only() and st.button("Get MovieLens 1M"):
                selection.go("Data", get="ml-1m")
        given = {
            name: st.selectbox(
                plain(name.capitalize()),
                values,
                None,
                key=f"guest {name}",
                placeholder="Not given",
                persist_state="session",
            )
            for name, values in known.items()
        }
    return {name: value for name, value in given.items() if value}


def _upload(info: DatasetInfo) -> None:
    with st.popover("Your export"), errors_shown():
        file = st.file_uploader("A Letterboxd or IMDb export", ["csv", "zip", "xlsx", "tsv", "txt"], max_upload_size=10)
        if file is None:
            return
        if st.session_state.get("guest file", (None,))[0] != file.file_id:
            profile = guests.read_profile(store.load(info), file.name, file.getvalue())
            st.session_state["guest file"] = file.file_id, profile
            st.session_state["guest"] = dict(profile.ratings)
        profile = st.session_state["guest file"][1]
        st.write(f"Matched {len(profile.ratings):,}, and missed {len(profile.misses):,}.")
        if profile.misses:
            st.dataframe([vars(miss) for miss in profile.misses], hide_index=True, height=220)
