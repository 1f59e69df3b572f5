"""A dataset's whole folder, with its runs, maps and stories, as one file that opens in another workspace."""

import re
import shutil
import time
import uuid
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from explorer.data import files, layers, store, workspace
from explorer.data.store import DatasetInfo
from explorer.errors import UserError

SUFFIX = ".reelgraph"
HEAD = "dataset.json"


def write_pack(info: DatasetInfo, file: IO[bytes]) -> None:
    with store.writing(), zipfile.ZipFile(file, "w", strict_timestamps=False) as pack:
        store.load(store.read_info(info.folder))
        for path in sorted(info.folder.rglob("*")):
            inside = path.relative_to(info.folder)
            # A run can be deleted while the pack is written.
            with suppress(FileNotFoundError):
                if path.is_file() and _travels(inside.as_posix()):
                    pack.write(path, inside.as_posix(), zipfile.ZIP_DEFLATED if path.suffix == ".json" else None)
        files.check_archive(f"the pack of “{info.name}”", pack)


def is_pack(path: Path) -> bool:
    if path.suffix.lower() == SUFFIX:
        return True
    if not path.is_file() or not zipfile.is_zipfile(path):
        return False
    with files.refusing_damage(path.name), zipfile.ZipFile(path) as archive:
        return HEAD in archive.namelist() and any(name.startswith("layers/") for name in archive.namelist())


def open_pack(path: Path, name: str | None = None, *, replace: bool = False) -> DatasetInfo:
    """All or nothing. A dataset that it replaces keeps its own runs beside those of the pack."""
    with store.writing():
        unpacked = store.root() / f".{uuid.uuid4().hex[:12]}.partial"
        try:
            with files.refusing_damage(path.name), zipfile.ZipFile(path) as pack:
                files.check_archive(path.name, pack)
                pack.extractall(unpacked, [entry for entry in pack.namelist() if _travels(entry)])
            packed = _checked(path.name, unpacked)
            name = name or (packed.name if packed.name != store.STARTER else "starter pack")
            taken = store.check_name(name, replace=replace)
            workspace.write_json(unpacked / HEAD, {"name": name, "version": packed.version, "imported_at": time.time()})
            if taken is None:
                return store.read_info(unpacked.rename(store.root() / uuid.uuid4().hex[:12]))
            _merge(unpacked, taken.folder)
            return store.read_info(taken.folder)
        finally:
            shutil.rmtree(unpacked, ignore_errors=True)


def _travels(entry: str) -> bool:
    """Hidden files are half written or belong to this machine, as the address of a database does."""
    return not entry.endswith((".lock", ".lease")) and not re.search(r"(^|[/\\])\.", entry)


def _checked(name: str, folder: Path) -> DatasetInfo:
    try:
        info = store.read_info(folder)
        for layer in (info.base, *(addition.layer for addition in info.additions)):
            layers.read_layer(folder / "layers" / layer)
    except UserError as error:
        if "newer Reelgraph" in str(error):
            raise UserError(f"{name} was packed by a newer Reelgraph. Upgrade Reelgraph to open it.") from error
        raise UserError(f"{name} is damaged, or is not a Reelgraph pack.") from error
    return info


def _merge(unpacked: Path, folder: Path) -> None:
    """Moves in each layer, run or story whole, and last of all the file that names the current version."""
    for entry in [
        *unpacked.glob("*/*"),
        *(path for path in unpacked.iterdir() if path.is_file() and path.name != HEAD),
    ]:
        target = folder / entry.relative_to(unpacked)
        if not target.exists():
            target.parent.mkdir(exist_ok=True)
            entry.rename(target)
    (unpacked / HEAD).replace(folder / HEAD)
