"""A new dataset, from the reader's files or from MovieLens."""

import streamlit as st

from explorer.actions import datasets
from explorer.data import importing, packs, store
from explorer.data.sources import Source
from explorer.data.store import DatasetInfo
from explorer.ui.data import activity, files

EDITIONS = {"ml-1m": "MovieLens 1M", "ml-100k": "MovieLens 100K", "ml-latest-small": "MovieLens latest (small)"}


def show(info: DatasetInfo) -> None:
    has_files = files.choose(
        "import",
        "Ratings, and if you have them a catalogue, users, credits or facts",
        "CSV, TSV, Excel or Parquet; a MovieLens zip; RecBole's atomic files; triples; or a Reelgraph pack.",
        _settings,
    )
    if has_files:
        return
    st.markdown("##### No data of your own yet?")
    st.caption("These download from GroupLens, for research use, and then get their credits from Wikidata.")
    with st.container(horizontal=True):
        for edition, title in EDITIONS.items():
            if st.button(f"Get {title}", icon=":material/download:"):
                activity.get_edition(edition)


def _settings(source: Source) -> None:
    is_pack = packs.is_pack(source.inputs[0][0])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        default = "" if is_pack else importing.default_name(source)
        name = st.text_input(
            "Name", default, max_chars=store.LONGEST_NAME, width=260, placeholder="As in the pack"
        ).strip()
        with st.popover("Options", icon=":material/tune:", disabled=is_pack):
            noun = st.text_input("What is one item called?", placeholder="film, book, product…").strip()
            liked_from = st.number_input("Lowest rating that means liked", value=None, placeholder="From the scale")
            source = source.model_copy(
                update={"noun": noun or None, "liked_from": liked_from, **files.doubts("import")}
            )
        is_taken = name.casefold() in {other.name.casefold() for other in store.list_datasets()}
        replace = is_taken and st.checkbox("Replace the dataset of that name")
        if st.button("Import", type="primary", icon=":material/upload:"):
            activity.started(datasets.start_import(source, name or None if is_pack else name, replace=replace))
