"""Home: the dataset at a glance, and a way into each page."""

import streamlit as st

from explorer.ui import home
from explorer.ui.shell import page

with page("Home") as info:
    home.heading(info)
    first_models = st.container()
    ways_in, picture = st.columns([3, 2], gap="medium")
    with ways_in:
        home.ways_in(info)
    home.terms(info)
    # The rest loads libraries and starts processes, so it comes when the page is already there to read.
    with first_models:
        home.prepare(info)
    with picture:
        home.picture(info)
