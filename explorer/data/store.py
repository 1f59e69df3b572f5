"""The workspace's datasets. A version is a base that never changes, plus a log of additions.

A dataset's folder holds `dataset.json`, which names the current version, `versions/` and `layers/`. Earlier versions
stay readable, because runs refer to them. Replacing `dataset.json` is the one step that makes a change visible.
"""

import re
import shutil
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock
from rapidfuzz import process

from explorer.data import layers, workspace
from explorer.data.dataset import Dataset
from explorer.data.ontology import Ontology
from explorer.data.report import Report
from explorer.errors import UserError

STARTER = "starter"
LONGEST_NAME = 80


@dataclass(frozen=True)
class Addition:
    layer: str
    title: str
    previous: str
    """The version that it was added to."""


@dataclass(frozen=True)
class DatasetInfo:
    id: str
    """Stays the same through renaming, replacing and additions."""
    name: str
    version: str
    """A hash of the content."""
    folder: Path
    base: str = field(compare=False)
    additions: tuple[Addition, ...] = field(compare=False)
    ontology: Ontology = field(compare=False, repr=False)
    counts: dict[str, int] = field(compare=False)
    """users, items, ratings, entities (every node but the users), facts, items_with_facts."""
    kind_counts: dict[str, int] = field(compare=False)
    """Nodes by label."""
    liked_from: float = field(compare=False)
    terms: str = field(compare=False, repr=False)
    imported_at: float = field(compare=False)

    @property
    def summary(self) -> str:
        """Such as "640 films (640 with facts), 670 users, 3,084 people, 19 genres, 49,687 ratings, 7,616 facts"."""
        amounts = [(self.kind_counts[kind.label], kind.noun, kind.plural) for kind in self.ontology.kinds]
        amounts += [(self.counts[f"{noun}s"], noun, f"{noun}s") for noun in ("rating", "fact")]
        items, *others = (f"{count:,} {noun if count == 1 else plural}" for count, noun, plural in amounts if count)
        return ", ".join([f"{items} ({self.counts['items_with_facts']:,} with facts)", *others])


def root() -> Path:
    return workspace.home() / "datasets"


def list_datasets() -> list[DatasetInfo]:
    """The starter set, then the others from the oldest import to the newest. Damaged ones are left out."""
    _install_starter()
    return _stored()


def damaged() -> list[str]:
    """What is wrong with each dataset that cannot be listed."""
    problems = []
    for folder in _folders():
        try:
            read_info(folder)
        except UserError as error:
            problems.append(str(error))
    return problems


def find(name: str | None = None) -> DatasetInfo:
    """By name or id. The default is the dataset last imported, else the starter set."""
    datasets = _stored()
    if name == STARTER or not any(info.id != STARTER for info in datasets):
        datasets = list_datasets()
    if name is None and datasets:
        return datasets[-1]
    for info in datasets:
        if name == info.id or (name or "").casefold() == info.name.casefold():
            return info
    names = dict.fromkeys([STARTER, *(info.name for info in datasets)])
    close = ", ".join(match for match, *_ in process.extract(name or "", list(names), limit=5))
    raise UserError(" ".join([f"There is no dataset called “{name}”. There is: {close}.", *damaged()]))


def at_version(info: DatasetInfo, version: str) -> DatasetInfo | None:
    """The dataset as it once was, even if it has been replaced or had an addition taken back since."""
    known = re.fullmatch(r"\w+", version) and (info.folder / "versions" / f"{version}.json").exists()
    return read_info(info.folder, version) if known else None


_loading = threading.Lock()


def load(info: DatasetInfo) -> Dataset:
    with _loading:
        return _load(info.folder / "layers", info.base, *(addition.layer for addition in info.additions))


def report_of(info: DatasetInfo) -> Report:
    """What was read, skipped and merged in the import or addition that made this version."""
    return Report(**workspace.read_json(info.folder / "versions" / f"{info.version}.json")["report"])


def check_name(name: str, *, replace: bool = False) -> DatasetInfo | None:
    """Refuses a name that cannot be used, and returns the dataset that it would replace."""
    if not name.strip() or name != name.strip() or len(name) > LONGEST_NAME or not name.isprintable():
        raise UserError(f"A dataset's name is 1 to {LONGEST_NAME} characters on one line, with no space at either end.")
    if name.casefold() == STARTER:
        raise UserError("The name “starter” belongs to the built-in set. Choose another.")
    taken = next((info for info in _stored() if name.casefold() in (info.name.casefold(), info.id)), None)
    if taken and not replace:
        raise UserError(f"A dataset called “{name}” exists. Choose another name, or replace it (--replace).")
    return taken


def save(name: str, dataset: Dataset, report: Report, terms: str = "", *, replace: bool = False) -> DatasetInfo:
    """Stores a validated dataset, all or nothing. One that is replaced keeps its id and its runs."""
    with writing():
        if taken := check_name(name, replace=replace):
            _write_base(taken.folder, name, dataset, report, terms)
            return read_info(taken.folder)
        folder = root() / uuid.uuid4().hex[:12]
        with workspace.new_folder(folder) as partial:
            _write_base(partial, name, dataset, report, terms)
        return read_info(folder)


def append(info: DatasetInfo, title: str, layer: Dataset, report: Report, terms: str = "") -> DatasetInfo:
    """Adds a layer that was validated against this very version."""
    with writing():
        _require_current(info)
        addition = Addition(layers.write_layer(info.folder / "layers", layer), title, info.version)
        version = layers.digest(info.version, addition.layer)
        all_terms = info.terms if terms in info.terms else f"{info.terms}\n\n{terms}".strip()
        whole = layers.stack(load(info), layer)
        _write_version(info.folder, version, info.base, (*info.additions, addition), whole, report, all_terms)
        return _update(info, version=version)


def take_back(info: DatasetInfo) -> DatasetInfo:
    """Returns to the version before the latest addition."""
    with writing():
        _require_current(info)
        if not info.additions:
            raise UserError("There is no addition to take back.")
        return _update(info, version=info.additions[-1].previous)


def rename(info: DatasetInfo, name: str) -> DatasetInfo:
    with writing():
        if info.id == STARTER:
            raise UserError("The starter set keeps its name.")
        check_name(name, replace=name.casefold() == read_info(info.folder).name.casefold())
        return _update(info, name=name)


def delete(info: DatasetInfo) -> None:
    """Removes the dataset with its runs, maps and stories. The starter set comes back as it was shipped."""
    with writing(), suppress(FileNotFoundError):
        workspace.remove_folder(info.folder)
    _load.cache_clear()


@contextmanager
def writing() -> Iterator[None]:
    """One writer at a time, so anything half written that it finds was left by a process that died."""
    folder = root()
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "store.lock"):
        for leftover in [*folder.glob(".*.partial"), *folder.glob("*/layers/.*.partial")]:
            shutil.rmtree(leftover, ignore_errors=True)
        yield


def read_info(folder: Path, version: str | None = None) -> DatasetInfo:
    try:
        head = workspace.read_json(folder / "dataset.json")
        version = version or head["version"]
        about = workspace.read_json(folder / "versions" / f"{version}.json")
        # A pack comes from elsewhere, and these names become paths.
        if not all(map(str.isalnum, [version, about["base"], *(entry["layer"] for entry in about["additions"])])):
            raise ValueError("not a hash")
        return DatasetInfo(
            id=folder.name,
            name=head["name"],
            version=version,
            folder=folder,
            base=about["base"],
            additions=tuple(Addition(**addition) for addition in about["additions"]),
            ontology=Ontology(**about["ontology"]),
            counts=about["counts"],
            kind_counts=about["kind_counts"],
            liked_from=about["liked_from"],
            terms=about["terms"],
            imported_at=float(head["imported_at"]),
        )
    except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"The dataset in {folder} is damaged or gone. Delete that folder and import it again."
        ) from error


def _folders() -> list[Path]:
    return [folder for folder in root().glob("[!.]*") if folder.is_dir()]


def _stored() -> list[DatasetInfo]:
    datasets = []
    for folder in _folders():
        with suppress(UserError):
            datasets.append(read_info(folder))
    return sorted(datasets, key=lambda info: (info.id != STARTER, info.imported_at))


def _install_starter() -> None:
    folder = root() / STARTER
    if (folder / "dataset.json").exists():
        return
    from explorer.data.sources import read_starter

    with writing():
        if not (folder / "dataset.json").exists():
            _write_base(folder, STARTER, *read_starter())


@lru_cache(maxsize=4)
def _load(folder: Path, base: str, *additions: str) -> Dataset:
    dataset = _load(folder, base) if additions else layers.read_layer(folder / base)
    for addition in additions:
        dataset = layers.stack(dataset, layers.read_layer(folder / addition))
    return dataset


def _require_current(info: DatasetInfo) -> None:
    if read_info(info.folder).version != info.version:
        raise UserError(f"“{info.name}” was changed meanwhile, so nothing was done. Try again.")


def _update(info: DatasetInfo, **changes: Any) -> DatasetInfo:
    head = info.folder / "dataset.json"
    workspace.write_json(head, {**workspace.read_json(head), **changes})
    return read_info(info.folder)


def _write_base(folder: Path, name: str, dataset: Dataset, report: Report, terms: str) -> None:
    base = layers.write_layer(folder / "layers", dataset)
    _write_version(folder, base, base, (), dataset, report, terms)
    workspace.write_json(folder / "dataset.json", {"name": name, "version": base, "imported_at": time.time()})


def _write_version(
    folder: Path, version: str, base: str, additions: tuple[Addition, ...], whole: Dataset, report: Report, terms: str
) -> None:
    about = {
        "base": base,
        "additions": [asdict(addition) for addition in additions],
        "ontology": whole.ontology.model_dump(mode="json"),
        "counts": whole.counts(),
        "kind_counts": whole.kind_counts(),
        "liked_from": whole.liked_from,
        "terms": terms,
        "report": report.model_dump(mode="json"),
    }
    workspace.write_json(folder / "versions" / f"{version}.json", about)
