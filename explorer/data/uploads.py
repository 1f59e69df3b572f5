"""Files from a browser, kept on disk until a job has read them, and the preview of their columns."""

import re
import shutil
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from explorer.data import columns, packs, workspace
from explorer.data.parts import read_parts
from explorer.errors import UserError

KEPT_SECONDS = 86_400
PREVIEW_ROWS = 5


@dataclass(frozen=True)
class Preview:
    file: str
    role: str
    rows: int
    sample: pd.DataFrame
    fields: dict[str, str]
    """For each field that can be chosen, the column that was recognised, or ""."""


def stage(name: str, content: bytes) -> Path:
    folder = _folder()
    for earlier in folder.glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - earlier.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(earlier, ignore_errors=True)
    path = folder / uuid.uuid4().hex[:12] / (re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)[-60:].strip(". ") or "upload")
    workspace.write_bytes(path, content, durable=False)
    return path


def discard(path: Path) -> None:
    """Removes a staged file. Any other is the user's own, and stays."""
    if path.resolve().parent.parent == _folder().resolve():
        shutil.rmtree(path.parent, ignore_errors=True)


def preview(path: Path, role: str | None) -> list[Preview]:
    """One for each table at the path, and none for a pack."""
    if packs.is_pack(path):
        return []
    previews = []
    for part in read_parts(path, role)[0]:
        fields = dict.fromkeys(columns.FIELDS.get(part.fields_role, ()), "")
        try:
            mapping = part.mapping({})
        except UserError:
            mapping = columns.recognise(part.fields_role, part.table.header)
        fields = {} if "crew" in mapping else {field: mapping.get(field, "") for field in fields}
        sample = part.table.rows.iloc[:PREVIEW_ROWS].map(lambda cell: cell[:100])
        previews.append(Preview(part.table.file, part.role, len(part.table.rows), sample, fields))
    return previews


def _folder() -> Path:
    return workspace.home() / "uploads"
