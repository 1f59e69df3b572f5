"""Where Reelgraph keeps things, and how it writes them so that nothing is ever half there."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from explorer.errors import UserError

FORMAT = 1

# Windows refuses to open or replace a file for the moment that another process has it open.
_despite_sharing = retry(
    retry=retry_if_exception_type(PermissionError), stop=stop_after_delay(1), wait=wait_fixed(0.01), reraise=True
)


def home() -> Path:
    """The workspace folder, made on first use. One from a newer release is refused before anything is written."""
    folder = Path(os.environ.get("REELGRAPH_HOME") or platformdirs.user_data_path("reelgraph", appauthor=False))
    folder = folder.expanduser().absolute()
    marker = folder / "workspace.json"
    if marker.exists():
        read_json(marker)
    else:
        write_json(marker, {})
    return folder


@_despite_sharing
def read_json(path: Path) -> dict[str, Any]:
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        written_as = int(content.pop("format"))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is damaged. Restore it from a backup, or delete it.") from error
    if written_as > FORMAT:
        raise UserError(f"{path} was written by a newer Reelgraph (format {written_as}). Upgrade Reelgraph to open it.")
    return content


def write_json(path: Path, content: dict[str, Any], *, durable: bool = True) -> None:
    write_bytes(path, json.dumps({"format": FORMAT, **content}, indent=1).encode(), durable=durable)


def write_bytes(path: Path, content: bytes, *, durable: bool = True) -> None:
    """Replaces the file in one step. `durable` also waits for the disk, which progress reports can do without."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _partial(path)
    try:
        with partial.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _despite_sharing(partial.replace)(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yields a hidden folder to fill, which becomes `path` only if the block ends well. Listings skip hidden names."""
    partial = _partial(path)
    partial.mkdir(parents=True)
    try:
        yield partial
        partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def remove_folder(path: Path) -> None:
    """Hides the folder first, so that an interrupted removal leaves nothing that looks whole."""
    shutil.rmtree(path.rename(_partial(path)), ignore_errors=True)


def _partial(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex[:12]}.partial")
