"""Downloads. Each is made only when its button is pressed."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from explorer.actions import exports
from explorer.data import packs
from explorer.data.exporting import Format
from explorer.data.store import DatasetInfo

_ZIPS: dict[Format, tuple[str, str]] = {
    "owl": ("Ontology with instances", "The same, with every node and fact. Ratings are left out."),
    "csv": ("Graph as CSV", "Nodes, facts, users and ratings, safe to open in a spreadsheet."),
    "triples": ("Triples", "entity2id, relation2id and an 8:1:1 split of the facts, as PyKEEN reads them."),
}


def show(info: DatasetInfo) -> None:
    stem = exports.file_stem(info)
    about = "The dataset with its runs, maps and stories, in one file. Import it on another machine."
    _download("Pack", about, stem + packs.SUFFIX, partial(exports.packed, info))
    ontology_button(info)
    for format_, (label, about) in _ZIPS.items():
        _download(label, about, f"{stem}-{format_}.zip", partial(exports.zipped, info, format_))
    if info.terms:
        st.caption("Before you pass any of it on, read the terms of use under “This dataset”.")


def ontology_button(info: DatasetInfo) -> None:
    about = "Classes, relations with their inverses, and data properties, as OWL in Turtle."
    _download("Ontology", about, f"{exports.file_stem(info)}-ontology.ttl", partial(exports.ontology, info))


def _download(label: str, about: str, name: str, make: Callable[[], bytes]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            label, make, name, "application/octet-stream", icon=":material/download:", on_click="ignore", width=240
        )
        st.markdown(about)
