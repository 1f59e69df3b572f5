"""Exports and packs. A visitor of a shared app may look at the data, but can take away only the ontology."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from explorer.actions.access import owner_only
from explorer.data import packs, store
from explorer.data.exporting import Format, export_files
from explorer.data.store import DatasetInfo
from explorer.errors import UserError


def file_stem(info: DatasetInfo) -> str:
    return re.sub(r"[^\w-]+", "-", info.name).strip("-") or "dataset"


def ontology(info: DatasetInfo) -> bytes:
    return next(export_files(store.load(info), "owl"))[1]


@owner_only
def zipped(info: DatasetInfo, format_: Format) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in export_files(store.load(info), format_, instances=True):
            archive.writestr(name, data)
    return content.getvalue()


@owner_only
def packed(info: DatasetInfo) -> bytes:
    content = io.BytesIO()
    packs.write_pack(info, content)
    return content.getvalue()


@owner_only
def write_files(
    info: DatasetInfo,
    folder: Path,
    formats: Sequence[Format],
    *,
    instances: bool = False,
    seed: int = 0,
    replace: bool = False,
) -> list[Path]:
    """No file appears before all are written."""
    with _staging(folder) as staging:
        for format_ in formats:
            for name, content in export_files(store.load(info), format_, instances=instances, seed=seed):
                (staging / _free(folder / name, replace).name).write_bytes(content)
        return [path.replace(folder / path.name) for path in sorted(staging.iterdir())]


@owner_only
def write_pack(info: DatasetInfo, path: Path, *, replace: bool = False) -> Path:
    """`path` is the pack's file, or the folder to put it in."""
    path = _free(path / f"{file_stem(info)}{packs.SUFFIX}" if path.is_dir() else path, replace)
    with _staging(path.parent) as staging:
        with (staging / path.name).open("wb") as file:
            packs.write_pack(info, file)
        return (staging / path.name).replace(path)


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".partial-") as staging:
        yield Path(staging)


def _free(path: Path, replace: bool) -> Path:
    if path.exists() and not replace:
        raise UserError(f"{path} exists. Choose another place, or replace it with --replace.")
    return path
