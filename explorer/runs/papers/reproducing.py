"""Works through the experiments that have no result yet. Any number of processes may do so on one workspace."""

import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from filelock import FileLock, Timeout

from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.runs.papers.experiment import Experiment
from explorer.runs.papers.measuring import measure, require_dataset
from explorer.runs.papers.results import Results, results_of
from explorer.runs.papers.tables import Table, tables
from models.backend import resolve_device, torch
from models.context import Context, Epoch
from models.errors import ModelError
from models.registry import MODELS

Report = Callable[[str, float], None]
_WAIT_SECONDS = 0.3


@dataclass(frozen=True)
class Study:
    """Which tables, how thoroughly."""

    names: Sequence[str] = ()
    quick: bool = False
    seeds: int | None = None

    @property
    def n_seeds(self) -> int:
        return self.seeds or (1 if self.quick else 3)

    def tables(self) -> list[Table]:
        return tables(self.quick, self.names)

    def experiments(self) -> list[Experiment]:
        """Each once: seed by seed, table by table, and an embedding before what is built on it."""
        runs = [cell.experiment for table in self.tables() for cells in table.rows.values() for cell in cells]
        needed = {each.id: each for run in runs for each in (run.embedding, run) if each}
        return [each.with_seed(seed) for seed in range(self.n_seeds) for each in needed.values()]

    def missing(self, info: DatasetInfo) -> list[Experiment]:
        return [each for each in self.experiments() if each.metrics(info) is None]

    def results(self, info: DatasetInfo) -> list[Results]:
        return [results_of(info, table, self.n_seeds) for table in self.tables()]


def reproduce(info: DatasetInfo, study: Study, report: Report, device: str = "cpu", processes: int = 1) -> None:
    """An experiment that fails does not stop the others. The first failure is raised at the end."""
    if not (info.counts["ratings"] and info.counts["items_with_facts"]):
        raise UserError(f"The paper's experiments need ratings and facts about the items, and “{info.name}” lacks one.")
    if not (missing := study.missing(info)):
        return
    device, usual_threads = str(resolve_device(device)), torch.get_num_threads()
    processes = min(processes, len(missing))
    threads = max(1, min(usual_threads, (os.cpu_count() or 1) // processes))
    start = multiprocessing.get_context("spawn").Process
    helpers = [start(target=_help, args=(info, study, device, threads), daemon=True) for _ in range(processes - 1)]
    try:
        torch.set_num_threads(threads)
        for helper in helpers:
            helper.start()
        failures = _work(info, study, device, report)
    finally:
        torch.set_num_threads(usual_threads)
        for helper in filter(lambda helper: helper.is_alive(), helpers):
            helper.terminate()
            helper.join()
    if failures:
        raise UserError(f"{len(failures)} of the experiments failed, and the others are kept. {failures[0]}")


def _work(info: DatasetInfo, study: Study, device: str, report: Report) -> list[str]:
    pending, total = study.missing(info), len(study.experiments())
    failures = []

    def run(experiment: Experiment) -> None:
        done = total - len(pending)
        label = f"{done + 1} of {total}, {MODELS[experiment.model].title}"

        def on_epoch(epoch: Epoch) -> None:
            report(f"{label}, epoch {epoch.number} of {epoch.total}", (done + epoch.number / epoch.total) / total)

        report(label, done / total)
        try:
            measure(info, experiment, Context(experiment.seed, device, on_epoch))
        except (ModelError, UserError) as error:
            failures.append(f"{MODELS[experiment.model].title}: {error}")

    while pending := [each for each in pending if not _has_run(info, each)]:
        waiting = {each.id for each in pending}
        for experiment in (each for each in pending if not (each.embedding and each.embedding.id in waiting)):
            with suppress(Timeout), FileLock(experiment.path(info, "lock"), timeout=0):
                if not _has_run(info, experiment):
                    run(experiment)
                pending.remove(experiment)
                break
        else:
            report(f"waiting for other processes, {len(pending)} to go", 1 - len(pending) / total)
            time.sleep(_WAIT_SECONDS)
    return failures


def _has_run(info: DatasetInfo, experiment: Experiment) -> bool:
    require_dataset(info)
    return experiment.metrics(info) is not None


def _help(info: DatasetInfo, study: Study, device: str, threads: int) -> None:
    """A further process. What fails here is tried again, and reported, by the one that started it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    torch.set_num_threads(threads)
    parent = multiprocessing.parent_process()

    def end_with_parent(message: str, fraction: float) -> None:
        if parent and not parent.is_alive():
            sys.exit()

    with suppress(UserError):
        _work(info, study, device, end_with_parent)
