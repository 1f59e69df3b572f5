"""What is in this dataset, and how do I bring my own?"""

import streamlit as st

from explorer.actions import access
from explorer.ui.data import activity, credits, exports, growing, importing, overview
from explorer.ui.neo4j_form import connection_form
from explorer.ui.shell import errors_shown, page

SECTIONS = {
    "This dataset": overview.show,
    "Import": importing.show,
    "Neo4j": connection_form,
    "Add to it": growing.show,
    "Credits": credits.show,
    "Export": exports.show,
}

with page("Data") as info:
    if access.view_only():
        overview.show(info)
        exports.ontology_button(info)
    else:
        activity.show(info)
        for tab, section in zip(
            st.tabs(list(SECTIONS), key="data-section", on_change="rerun"), SECTIONS.values(), strict=True
        ):
            if tab.open:
                with tab, errors_shown():
                    section(info)
