"""Sweeps: searches over settings, judged on validation data. Each trial is stored as it ends, so a sweep resumes."""

import hashlib
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel

from explorer.data import store as datasets
from explorer.data import workspace
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.runs.arrays import arrays_of, split_of
from explorer.runs.loaded import load_embedding
from explorer.runs.run import Request
from explorer.runs.training import Watcher, named_embedding
from explorer.runs.trials import Problem, Ranges, Trial, distributions, run_trial, study_of
from models.context import Context
from models.data import TrainData
from models.embeddings.ranks import rankable
from models.registry import model_info

MOST_TRIALS = 2000


class Sweep(BaseModel):
    request: Request
    version: str
    ranges: Ranges
    prune: bool = True
    budget: int
    created: float = 0
    trials: list[Trial] = []

    @property
    def id(self) -> str:
        """The same search has the same id whatever its budget, so asking for it again continues it."""
        search = self.model_dump_json(include={"request", "version", "ranges", "prune"})
        return f"{self.request.model}-{hashlib.sha256(search.encode()).hexdigest()[:8]}"

    @property
    def best(self) -> Trial | None:
        return max(
            (trial for trial in self.trials if trial.state == "complete"), key=lambda t: t.score or 0, default=None
        )

    def importance(self) -> dict[str, float]:
        """Each setting's share in the score's variation, once there are enough trials to tell."""
        import optuna

        scores = {trial.score for trial in self.trials if trial.state == "complete"}
        if len(scores) < 3:
            return {}
        return optuna.importance.get_param_importances(study_of(self.request, self.ranges, self.trials))


def usual_ranges(model: str) -> Ranges:
    declared = model_info(model).settings.describe()
    return {setting.name: setting.sweep for setting in declared if setting.sweep and setting.main}


def plan(info: DatasetInfo, request: Request, ranges: Ranges, budget: int, prune: bool = True) -> Sweep:
    if not ranges:
        raise UserError(f"There is no setting of {request.model} to vary. Give one a range.")
    if not 1 <= budget <= MOST_TRIALS:
        raise UserError(f"A sweep has 1 to {MOST_TRIALS} trials.")
    for name, ends in ranges.items():
        low, high = (request.but({name: end}).settings[name] for end in ends)
        if isinstance(low, bool | str) or not low < high:
            raise UserError(f"The range of {name} must run from a lower number to a higher one.")
    ranges = dict(sorted(ranges.items()))
    return Sweep(request=request, version=info.version, ranges=ranges, prune=prune, budget=budget)


def list_sweeps(info: DatasetInfo) -> list[Sweep]:
    sweeps = []
    for path in (info.folder / "sweeps").glob("*.json"):
        with suppress(UserError, ValueError):
            sweeps.append(Sweep.model_validate(workspace.read_json(path)))
    return sorted(sweeps, key=lambda sweep: sweep.created)


def run_sweep(info: DatasetInfo, planned: Sweep, watcher: Watcher, scheduler: str | None = None) -> Sweep:
    path = _path(info, planned)
    try:
        lock = FileLock(path.with_suffix(".lock")).acquire(timeout=0)
    except Timeout:
        raise UserError("This sweep is already running in another app or command.") from None
    with lock:
        sweep = Sweep.model_validate(workspace.read_json(path)) if path.exists() else planned
        sweep = sweep.model_copy(update={"budget": planned.budget, "created": time.time()})
        problem = _problem(info, sweep)

        def record() -> None:
            workspace.write_json(path, sweep.model_dump(mode="json"))
            watcher.report(f"{len(sweep.trials)} of {sweep.budget} trials done", len(sweep.trials) / sweep.budget)

        record()
        with closing(_finished_trials(problem, sweep, watcher, scheduler)) as finished:
            for trial in finished:
                if watcher.stop():
                    break
                sweep.trials.append(trial)
                record()
    return sweep


def _path(info: DatasetInfo, sweep: Sweep) -> Path:
    return info.folder / "sweeps" / f"{sweep.id}.json"


def _problem(info: DatasetInfo, sweep: Sweep) -> Problem:
    arrays, request = arrays_of(datasets.load(info)), sweep.request
    if request.is_embedding:
        facts = arrays.fact_split(request.seed)
        if request.protocol != "none" and len(rankable(facts.valid, facts.train)):
            blind = replace(facts, test=facts.test.take(facts.test.heads[:0]))
            no_ratings = arrays.data.interactions.take(facts.test.heads[:0])
            return Problem(request, sweep.ranges, sweep.prune, TrainData(no_ratings), blind)
    elif len((split := split_of(arrays, request.protocol, request.seed)).valid.hits):
        named = named_embedding(info, request)
        vectors = load_embedding(info, named).vectors() if named else None
        data = replace(arrays.data, interactions=split.train, scale=split.scale, vectors=vectors)
        return Problem(request, sweep.ranges, sweep.prune, data, split.valid)
    raise UserError(f"A sweep is judged on validation data, and the protocol {request.protocol} leaves none here.")


def _proposals(sweep: Sweep) -> Iterator[dict[str, Any]]:
    """Each is chosen, when it is asked for, in the light of the trials that have ended by then."""
    for number in range(len(sweep.trials), sweep.budget):
        study = study_of(sweep.request, sweep.ranges, sweep.trials, seed=(sweep.request.seed + number) % 2**32)
        yield study.ask(distributions(sweep.request, sweep.ranges)).params


def _finished_trials(problem: Problem, sweep: Sweep, watcher: Watcher, scheduler: str | None) -> Generator[Trial]:
    if scheduler is None:
        return (run_trial(problem, each, sweep.trials, Context(stop=watcher.stop)) for each in _proposals(sweep))
    try:
        from explorer.runs.cluster import run_trials
    except ModuleNotFoundError as error:
        raise UserError("A sweep on a cluster needs Dask: pip install distributed") from error
    return run_trials(scheduler, problem, _proposals(sweep), sweep.trials)
