"""Stored runs. Each is a folder with `run.json`, the model's weights, and its split and per-user results."""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
import safetensors.numpy

from explorer.data import workspace
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.runs.run import Request, Run
from models.registry import MODELS
from models.settings import suggest

LONGEST_NAME = 80


def list_runs(info: DatasetInfo) -> list[Run]:
    """Oldest first. Damaged ones are left out."""
    runs = []
    for folder in _folders(info):
        with suppress(UserError):
            runs.append(_read(folder))
    return sorted(runs, key=lambda run: run.created)


def find(info: DatasetInfo, name: str) -> Run:
    """By id or name."""
    if folder := next((folder for folder in _folders(info) if folder.name == name), None):
        return _read(folder)
    runs = list_runs(info)
    if named := [run for run in runs if run.title == name]:
        return named[-1]
    raise UserError(f"“{info.name}” has no run '{name}'. {suggest(name, [run.id for run in runs[-10:]])}")


def answering(info: DatasetInfo, request: Request) -> Run | None:
    """The latest run that training this request again would only repeat."""
    whole = (run for run in reversed(list_runs(info)) if not run.stopped and not run.refit_of)
    return next((run for run in whole if run.version == info.version and run.request == request), None)


def preferred(info: DatasetInfo, runs: list[Run]) -> Run | None:
    """Of these, the starred one, else the latest that is not a control for the graph or a cold-start test."""
    star = starred(info)

    def preference(run: Run) -> tuple[bool, bool, float]:
        is_test = run.request.settings.get("graph", "real") != "real" or run.request.protocol.startswith("cold")
        return run.id == star, not is_test, run.created

    return max(runs, key=preference, default=None)


def save(info: DatasetInfo, run: Run, **files: Mapping[str, np.ndarray]) -> Run:
    if not (info.folder / "dataset.json").exists():
        raise UserError(f"“{info.name}” was deleted during training.")
    checksums = {}
    with workspace.new_folder(_root(info) / run.id) as folder:
        for name, arrays in files.items():
            content = safetensors.numpy.save(dict(arrays))
            checksums[name] = zlib.crc32(content)
            workspace.write_bytes(folder / f"{name}.safetensors", content)
        run = run.model_copy(update={"checksums": checksums})
        workspace.write_json(folder / "run.json", run.model_dump(mode="json"))
    return run


def read_arrays(info: DatasetInfo, run: Run, name: str) -> dict[str, np.ndarray]:
    """`weights` or `results`."""
    path = _root(info) / run.id / f"{name}.safetensors"
    content = path.read_bytes() if path.exists() else b""
    if zlib.crc32(content) != run.checksums[name]:
        raise UserError(f"The run {run.title} is damaged or gone. Delete it on the Compare page, and train it again.")
    return safetensors.numpy.load(content)


def damaged(info: DatasetInfo) -> list[str]:
    problems = []
    for folder in _folders(info):
        try:
            run = _read(folder)
            for name in run.checksums:
                read_arrays(info, run, name)
        except UserError as error:
            problems.append(str(error))
    return problems


def rename(info: DatasetInfo, run: Run, name: str) -> None:
    name = " ".join(name.split())
    if len(name) > LONGEST_NAME:
        raise UserError(f"A run's name has at most {LONGEST_NAME} characters.")
    renamed = find(info, run.id).model_copy(update={"name": name})
    workspace.write_json(_root(info) / run.id / "run.json", renamed.model_dump(mode="json"))


def delete(info: DatasetInfo, run: Run) -> None:
    with suppress(FileNotFoundError):
        workspace.remove_folder(_root(info) / run.id)


def starred(info: DatasetInfo) -> str | None:
    path = _root(info) / "starred.json"
    return workspace.read_json(path)["run"] if path.exists() else None


def star(info: DatasetInfo, run: Run | None) -> None:
    workspace.write_json(_root(info) / "starred.json", {"run": run and run.id})


def _root(info: DatasetInfo) -> Path:
    return info.folder / "runs"


def _folders(info: DatasetInfo) -> list[Path]:
    return [folder for folder in _root(info).glob("[!.]*") if folder.is_dir()]


def _read(folder: Path) -> Run:
    try:
        status = (folder / "run.json").stat()
        run = _parsed(folder / "run.json", status.st_mtime_ns, status.st_size)
        if run.id != folder.name or run.request.model not in MODELS:
            raise ValueError(run.id)
    except (FileNotFoundError, ValueError) as error:
        raise UserError(f"The run in {folder} is damaged. Delete that folder.") from error
    return run


@lru_cache(maxsize=4096)
def _parsed(path: Path, *_stamp: int) -> Run:
    return Run.model_validate(workspace.read_json(path))
