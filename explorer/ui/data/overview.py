"""What the dataset holds, how it was read, and its name."""

import pandas as pd
import streamlit as st

from explorer.actions import access, datasets
from explorer.data import store
from explorer.data.report import Report
from explorer.data.store import DatasetInfo
from explorer.ui import selection
from explorer.ui.data import activity
from explorer.ui.shell import errors_shown
from explorer.ui.text import plain


def show(info: DatasetInfo) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(plain(info.name), anchor=False, width="stretch")
        if not access.view_only():
            _manage(info)
    amounts = [(kind.plural, info.kind_counts[kind.label]) for kind in info.ontology.kinds]
    amounts += [(name, info.counts[name]) for name in ("ratings", "facts")]
    with st.container(horizontal=True, gap="medium"):
        for name, count in amounts:
            if count:
                st.metric(plain(name.capitalize()), f"{count:,}", width="content")
        with_facts = plain(f"{info.ontology.item.plural.capitalize()} with facts")
        reason = "Only these can be recommended, or explained, through the graph."
        st.metric(with_facts, f"{info.counts['items_with_facts']:,}", help=reason, width="content")
    if imported := store.at_version(info, info.base):
        st.markdown("##### Import report")
        show_report(store.report_of(imported))
    if info.terms:
        with st.expander("Terms of use"):
            for paragraph in info.terms.split("\n\n"):
                st.markdown(plain(paragraph))


def show_report(report: Report) -> None:
    if report.read:
        files = [
            (
                file.file,
                file.role,
                f"{file.rows:,}",
                ", ".join(dict.fromkeys(file.columns.values())),
                ", ".join(file.unused),
            )
            for file in report.read
        ]
        names = ["File", "Read as", "Rows", "Columns used", "Not used"]
        st.dataframe(pd.DataFrame(files, columns=names), hide_index=True)
    for finding in report.findings:
        st.markdown(
            f"**{finding.action.capitalize()} {finding.count:,}**" + plain(f": {finding.reason} ({finding.where()}).")
        )
    st.caption(plain(" ".join([*report.notes, "" if report.total("skipped") else "No row was skipped."])))


def _manage(info: DatasetInfo) -> None:
    is_starter = info.id == store.STARTER
    if not is_starter:
        with st.popover("Rename", icon=":material/edit:"), st.form("rename", border=False), errors_shown():
            name = st.text_input("New name", info.name, max_chars=store.LONGEST_NAME)
            if st.form_submit_button("Save"):
                selection.remember("dataset", datasets.rename(info, name.strip()).name)
                st.rerun()
    with (
        st.popover("Reset" if is_starter else "Delete", icon=":material/delete:", key=f"delete-{info.id}"),
        errors_shown(),
    ):
        st.markdown(
            plain(f"This removes the additions, runs, maps and stories of “{info.name}”, and cannot be undone.")
        )
        if st.button("Reset the starter set" if is_starter else "Delete the dataset", type="primary"):
            datasets.delete(info)
            selection.switch_dataset(store.find().name)
            activity.announce(f"“{info.name}” was {'reset' if is_starter else 'deleted'}.")
