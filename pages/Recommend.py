"""What would this user like, and why?"""

import streamlit as st

from explorer.actions import maps, runs
from explorer.ui import selection
from explorer.ui.recommend import about_a_user, about_an_item, controls
from explorer.ui.recommend.guest import guest
from explorer.ui.run_choice import choose_run, needs_data, wait_for_first
from explorer.ui.shell import page

QUESTIONS = {
    "list": "The list",
    "why-not": "Why not?",
    "what-if": "What if?",
    "guest": "What would I get?",
    "models": "Which model?",
    "audience": "Who would like it?",
    "similar": "More like this",
}

with page("Recommend") as info:
    if not info.counts["ratings"] and not info.counts["facts"]:
        needs_data("This dataset has neither ratings nor facts to recommend by.")
    default = runs.default_recommender(info)
    if not info.counts["ratings"] or (default is None and selection.recall("ask") == "similar"):
        st.caption("Without a model trained on ratings there are no personal lists, but the graph knows what is alike.")
        default = maps.default_run(info) or wait_for_first(info, "embedding")
        about_an_item.similar(info, choose_run(info, "Vectors", "vectors", maps.mappable(info), default))
        st.stop()

    run = choose_run(info, "Model", "run", runs.recommenders(info), default or wait_for_first(info, "recommender"))
    ask = selection.choose(
        st.segmented_control, "Question", "ask", QUESTIONS, required=True, label_visibility="collapsed"
    )
    if ask in about_a_user.QUESTIONS:
        with st.sidebar:
            # An open report names the user too.
            user = controls.choose_user(info, redraws="app" if st.session_state.get("downloads") else controls.ANSWER)
            options = controls.choose_options(info, run, evaluable=ask in ("list", "why-not"))
        about_a_user.answer(ask, info, run, options)
        with st.sidebar:
            controls.downloads(info, run, user, options)
    elif ask == "guest":
        with st.sidebar:
            options = controls.choose_options(info, run, evaluable=False)
        guest(info, run, options)
    elif ask == "audience":
        about_an_item.audience(info, run)
    else:
        about_an_item.similar(info, run)
