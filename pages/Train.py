"""Move a slider, and watch the model learn."""

import streamlit as st

from explorer.actions import access, first_start, training
from explorer.ui.lab import live, sliders
from explorer.ui.lab.result import show_result
from explorer.ui.run_choice import needs_data
from explorer.ui.shell import page
from explorer.ui.text import plain
from models.registry import model_info

with page("Train") as info:
    if not info.counts["ratings"] and not info.counts["facts"]:
        needs_data("This dataset has neither ratings nor facts to train on.")
    if access.view_only():
        st.sidebar.caption("This shared app is view-only, so it shows the latest run and trains nothing.")
    else:
        first_start.prepare(info)
        training.warm_up()
        with st.sidebar:
            model = sliders.choose_model(info)
            st.caption(plain(model_info(model).summary))
            on_top = st.container()
            request = sliders.sliders(info, model)
        with on_top:
            live.start_controls(info, request)

    if access.view_only() or not live.follow_queue(info):
        run, previous = live.shown_runs(info)
        if run:
            show_result(info, run, previous)
        else:
            st.info("Nothing has been trained on this dataset yet. Press Train in the sidebar.")
