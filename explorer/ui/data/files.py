"""Choosing files, with a preview in which each one's role and columns can be corrected."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from explorer.actions import datasets
from explorer.data import columns
from explorer.data.sources import Source
from explorer.data.uploads import Preview
from explorer.ui.shell import errors_shown
from explorer.ui.text import plain

ROLES = (*columns.FIELDS, "links")
_DOUBTS = {
    "decimal": ("Decimal mark", {None: "Recognise it", "point": "Point: 3.5", "comma": "Comma: 3,5"}),
    "dates": ("Order in dates", {None: "Recognise it", "dmy": "Day first", "mdy": "Month first"}),
}


def choose(purpose: str, label: str, help_: str, confirm: Callable[[Source], None]) -> bool:
    """Returns whether there are files. If all can be read, `confirm` draws its controls above their previews."""
    # A job that has succeeded starts a new round, with an empty uploader.
    key = f"{purpose}-{st.session_state.get('data-round')}"
    uploads = st.file_uploader(label, accept_multiple_files=True, help=help_, key=f"{key}-files")
    elsewhere = "Or a file or folder on this computer"
    typed = "" if uploads else st.text_input(elsewhere, key=f"{key}-path", placeholder="~/Downloads/ml-1m.zip")
    controls = st.container()
    staged: dict[str, Path] = st.session_state.setdefault("data-staged", {})
    for upload in uploads:
        if upload.file_id not in staged or not staged[upload.file_id].exists():
            staged[upload.file_id] = datasets.stage_upload(upload.name, upload.getvalue())
    paths = [staged[upload.file_id] for upload in uploads]
    if typed := typed.strip().strip("\"'"):
        # Path.expanduser raises for a user who does not exist.
        paths.append(Path(os.path.expanduser(typed)).absolute())  # noqa: PTH111
    inputs: list[tuple[Path, str | None]] = []
    chosen: dict[str, dict[str, str]] = {}
    for path in paths:
        with errors_shown():
            inputs.append((path, _show_previews(path, chosen)))
    if paths and len(inputs) == len(paths):
        with controls, errors_shown():
            confirm(Source(others=inputs, columns=chosen))
    return bool(paths)


def doubts(purpose: str) -> dict[str, Any]:
    """The answers to what a file can leave open."""
    return {
        name: st.selectbox(
            label, list(choices), format_func=choices.__getitem__, key=f"{purpose}-{name}", placeholder=choices[None]
        )
        for name, (label, choices) in _DOUBTS.items()
    }


def _show_previews(path: Path, chosen: dict[str, dict[str, str]]) -> str | None:
    """Fills in `chosen`, and returns the role if the reader has corrected it."""
    previews = _previews(path, None)
    if not previews:
        st.info(
            plain(f"{path.name} is a pack: a dataset with its runs, maps and stories."), icon=":material/inventory_2:"
        )
    role = None
    for preview in previews:
        key = f"{path}-{preview.file}"
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{plain(preview.file)}** · {preview.rows:,} rows of", width="content")
                if len(previews) == 1 and preview.role in ROLES:
                    label = plain(f"What {preview.file} holds")
                    picked = st.selectbox(
                        label, ROLES, ROLES.index(preview.role), key=key, width=140, label_visibility="collapsed"
                    )
                    if picked != preview.role:
                        role, preview = picked, _previews(path, picked)[0]
                else:
                    st.markdown(preview.role, width="content")
                required = columns.REQUIRED.get(preview.role, ())
                is_incomplete = any(preview.fields.get(field) == "" for field in required)
                correcting = bool(preview.fields) and st.toggle(
                    "Choose the columns", is_incomplete, key=f"{key}-{preview.role}"
                )
            fields = _choose_columns(preview, f"{key}-{preview.role}") if correcting else preview.fields
            if correcting:
                chosen[preview.file] = fields
            meanings = {column: f"{column} → {field}" for field, column in fields.items() if column and column != field}
            st.dataframe(preview.sample.rename(columns=meanings), hide_index=True, row_height=26)
    return role


def _choose_columns(preview: Preview, key: str) -> dict[str, str]:
    header = list(preview.sample.columns)
    with st.container(horizontal=True):
        return {
            field: st.selectbox(
                field.replace("_", " ").capitalize(),
                ["", *header],
                header.index(column) + 1 if column else 0,
                format_func=lambda name: name or "(none)",
                key=f"{key}-{field}",
                width=160,
            )
            for field, column in preview.fields.items()
        }


def _previews(path: Path, role: str | None) -> list[Preview]:
    known: dict[tuple, list[Preview]] = st.session_state.setdefault("data-previews", {})
    key = (path, role, path.exists() and path.stat().st_mtime_ns)
    if key not in known:
        with st.spinner(plain(f"Reading {path.name}")):
            known[key] = datasets.preview(path, role)
    return known[key]
