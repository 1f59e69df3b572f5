"""The parts of the Home page."""

import streamlit as st

from explorer.actions import access, first_start
from explorer.data import store
from explorer.data.store import DatasetInfo
from explorer.ui import progress, selection
from explorer.ui.shell import PAGES, show_error
from explorer.ui.text import plain


def heading(info: DatasetInfo) -> None:
    st.title("Reelgraph", anchor=False)
    st.markdown(f"**{plain(info.name)}** · {plain(info.summary)}")


def ways_in(info: DatasetInfo) -> None:
    item, user = info.ontology.item.one, info.ontology.user.one
    questions = {
        "Graph": f"What is around {item}?",
        "Paths": "How are any two linked?",
        "Cypher": "Ask the graph anything.",
        "Map": "What lies near what?",
        "Train": "Move a slider, watch it learn.",
        "Compare": "Which model is best?",
        "Recommend": f"What would {user} like, and why?",
        "Present": "A short story for an audience.",
        "Data": "Bring your own, or export.",
    }
    names = list(questions)
    for row in (names[:3], names[3:6], names[6:]):
        for column, name in zip(st.columns(3, border=True), row, strict=True):
            column.page_link(selection.script_of(name), label=f"**{name}**", icon=f":material/{PAGES[name]}:")
            column.caption(plain(questions[name]))
    if not access.view_only() and "ml-1m" not in {other.name for other in store.list_datasets()}:
        about = "Downloads a million ratings from GroupLens (6 MB), and the films' credits from Wikidata."
        if st.button("Get MovieLens 1M with its credits", icon=":material/download:", help=about):
            selection.go("Data", get="ml-1m")


def terms(info: DatasetInfo) -> None:
    st.caption(f"**Terms of use.** {plain(info.terms or 'This data was imported here, and its own terms apply.')}")


def prepare(info: DatasetInfo) -> None:
    job = first_start.prepare(info)
    if job and job.active:
        progress.follow(job.id, cancellable=False)
    elif job:
        show_error(job.message)


def picture(info: DatasetInfo) -> None:
    from explorer.actions import graph
    from explorer.ui import canvas

    canvas.draw_ontology(info, height=370)
    graph.warm(info)
