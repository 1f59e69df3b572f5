"""Which model is best, and why?"""

import streamlit as st

from explorer.ui import selection
from explorer.ui.run_choice import needs_data
from explorer.ui.shell import page

SECTIONS = {"runs": "Leaderboard", "graph": "Does the graph help?", "sweeps": "Sweeps", "papers": "The papers' tables"}

with page("Compare") as info:
    if not info.counts["ratings"] and not info.counts["facts"]:
        needs_data("This dataset has neither ratings nor facts to train on.")
    section = selection.choose(
        st.segmented_control, "Section", "section", SECTIONS, required=True, label_visibility="collapsed"
    )
    # Each section loads its own libraries, and a reader mostly wants one.
    if section == "runs":
        from explorer.ui.lab.leaderboard import leaderboard as show
    elif section == "graph":
        from explorer.ui.lab.graph_study import graph_study as show
    elif section == "sweeps":
        from explorer.ui.lab.sweeps import sweep_page as show
    else:
        from explorer.ui.lab.papers import papers as show
    show(info)
