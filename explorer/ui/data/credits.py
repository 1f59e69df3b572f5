"""Fetching the films' credits from Wikidata or TMDb."""

import os

import streamlit as st

from explorer.actions import enrichment
from explorer.data.enrichment import SERVICES, can_enrich
from explorer.data.services import tmdb
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.ui.data import activity
from explorer.ui.text import plain


def show(info: DatasetInfo) -> None:
    if not can_enrich(info):
        plural = info.ontology.item.plural
        st.info(plain(f"Credits can be fetched for films. For {plural}, open “Add to it” and add a file of facts."))
        return
    st.markdown(
        "Gives each film the directors, writers and cast that it lacks. The service is sent the films' titles and ids, "
        "and no ratings. You can cancel, go on later, and take the result back."
    )
    captions = ["Free to use (CC0), and needs no key", "Has posters too, and needs your own key"]
    service = st.radio("From", list(SERVICES), format_func=SERVICES.__getitem__, captions=captions, horizontal=True)
    with st.form("credits", border=False):
        extras, key, accepted = st.checkbox("Also studios and countries"), None, True
        if service == "tmdb":
            st.warning(plain(tmdb.TERMS), icon=":material/gavel:")
            accepted = st.checkbox("My use keeps to these terms")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if service == "tmdb":
                hint = f"It is never stored. Leave this empty to use {tmdb.KEY_VARIABLE} from the environment."
                label = "API key or read access token"
                typed = st.text_input(label, type="password", help=hint, autocomplete="off", width=480)
                key = typed or os.environ.get(tmdb.KEY_VARIABLE)
            asked = st.form_submit_button("Fetch the credits", type="primary", icon=":material/cloud_download:")
    if asked and not accepted:
        raise UserError("TMDb is asked only once you have confirmed that your use keeps to its terms.")
    if asked:
        activity.started(enrichment.start_enrichment(info, service, key=key, extras=extras))
