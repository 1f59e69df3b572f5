"""The Data page's form for an existing Neo4j. The password stays in memory."""

from collections.abc import Sequence

import streamlit as st

from explorer.actions import neo4j as actions
from explorer.data import store
from explorer.data.store import DatasetInfo
from explorer.graph.client import Login
from explorer.graph.origin import origin_of
from explorer.graph.survey import Roles, Survey, propose
from explorer.ui import selection
from explorer.ui.shell import errors_shown
from explorer.ui.text import plain

CONNECTED = "neo4j connection"


def connection_form(info: DatasetInfo) -> None:
    st.caption("Reelgraph browses your database live and trains on a snapshot of it. It writes nothing there.")
    known = origin_of(info)
    with st.form("neo4j", border=False):
        columns = st.columns([2, 1, 1, 1])
        uri = columns[0].text_input("Address", known.uri if known else "", placeholder="bolt://localhost:7687")
        username = columns[1].text_input("User name", known.username if known else "neo4j")
        password = columns[2].text_input("Password", type="password", autocomplete="off", help="It is not stored.")
        database = columns[3].text_input("Database", known.database or "" if known else "", placeholder="The default")
        tested = st.form_submit_button("Test the connection", icon=":material/cable:")
    with errors_shown():
        if tested:
            st.session_state.pop(CONNECTED, None)
            login = Login.typed(uri, username, password, database)
            with st.spinner("Connecting and reading the schema…"):
                st.session_state[CONNECTED] = (login, actions.examine(login))
        if CONNECTED in st.session_state:
            _offer_import(info, *st.session_state[CONNECTED])


def _offer_import(info: DatasetInfo, login: Login, found: Survey) -> None:
    labels = ", ".join(f"{count:,} {label}" for label, count in list(found.labels.items())[:8])
    known = origin_of(info)
    is_source = known and (known.uri, known.username, known.database) == (login.uri, login.username, login.database)
    live = f" {info.name} is browsed live again." if is_source and not info.additions else ""
    st.success(plain(f"Connected. It has {labels}, and {found.shapes.total():,} relationships.{live}"))
    roles = _chosen_roles(found)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name of the snapshot", info.name if is_source else actions.DEFAULT_NAME, width=260)
        is_taken = name.casefold() in {other.name.casefold() for other in store.list_datasets()}
        replace = is_taken and st.checkbox("Replace the dataset of that name")
        started = st.button("Take a snapshot", type="primary")
    if started:
        bar = st.progress(0.0)

        def progress(message: str, fraction: float | None) -> None:
            bar.progress(fraction or 0.0, plain(message))

        imported = actions.import_snapshot(login, found, roles, name, replace=replace, progress=progress)
        selection.switch_dataset(imported.name)
        st.rerun()


def _chosen_roles(found: Survey) -> Roles:
    """Each choice narrows the next, whose default is proposed anew."""
    columns, chosen = iter(st.columns(5)), dict[str, str | None]()

    def choose(field: str, label: str, options: Sequence[str], none: str = "") -> str:
        default = getattr(propose(found, chosen), field) or ""
        offered = [*options, ""] if none else list(options)
        key = f"neo4j {field} {chosen} {options}"
        choice: str = next(columns).selectbox(
            label, offered, offered.index(default), format_func=lambda option: option or none, key=key
        )
        chosen[field] = choice
        return choice

    items = choose("items", "Items", list(found.labels))
    apart = {
        label
        for head, _, tail in found.shapes
        if items in head ^ tail
        for label in head ^ tail
        if (label in head) != (items in head)
    }
    if users := choose("users", "Users", [label for label in found.labels if label in apart], "No ratings"):
        properties = list(found.link_properties[choose("rating_type", "Rating", found.types_between(users, items))])
        choose("value", "Its value", properties, "Each is a like")
        choose("time", "Its time", properties, "None")
    return propose(found, chosen)
