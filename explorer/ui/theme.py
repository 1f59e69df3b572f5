"""One colour per kind of thing, the same on canvas, map and cards."""

import streamlit as st

from explorer.data.ontology import Ontology

# Okabe and Ito's colours, then some of Tol's: safe for colour-blind readers, and visible on light and dark.
PALETTE = ("#3A8FD0", "#CC79A7", "#E69F00", "#009E73", "#D55E00", "#88CCEE", "#999933", "#8E7CC3", "#DDCC77", "#AA4499")
MUTED = "#8B929C"


def kind_colours(ontology: Ontology) -> dict[str, str]:
    return {kind.label: PALETTE[place % len(PALETTE)] for place, kind in enumerate(ontology.kinds)}


def is_dark() -> bool:
    return st.context.theme.type == "dark"
