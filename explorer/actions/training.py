"""Training: here and now for the command and notebooks, or in the worker for pages."""

from collections.abc import Mapping
from typing import Any

from explorer.actions.access import owner_only
from explorer.data.store import DatasetInfo
from explorer.jobs import queue
from explorer.jobs.queue import Job
from explorer.runs import comparison, store, training
from explorer.runs.run import Request, Run
from explorer.runs.training import DEFAULT_RECOMMENDER, Watcher
from models.registry import model_info

__all__ = [
    "DEFAULT_RECOMMENDER",
    "Watcher",
    "graph_study",
    "start",
    "start_graph_study",
    "start_refit",
    "train",
    "warm_up",
]


@owner_only
def train(
    info: DatasetInfo,
    model: str,
    settings: Mapping[str, Any] | None = None,
    *,
    protocol: str = "random",
    seed: int = 0,
    device: str = "cpu",
    watcher: Watcher | None = None,
) -> Run:
    """Trains a model in this process and stores the run. `settings` may name a `preset`."""
    return training.train(info, Request.of(model, settings, protocol, seed, device), watcher)


@owner_only
def warm_up() -> None:
    """Has the worker load torch before the first slider moves."""
    queue.ensure_worker("training")


@owner_only
def start(info: DatasetInfo, request: Request) -> Run | Job:
    """The stored run if these settings were run before, and otherwise the job that will make it."""
    arguments = {"version": info.version, "request": request.model_dump(mode="json")}
    return store.answering(info, request) or queue.submit("train", model_info(request.model).title, info.id, arguments)


@owner_only
def start_refit(info: DatasetInfo, run: Run) -> Job:
    return queue.submit("refit", f"Refitting {run.title}", info.id, {"version": info.version, "run": run.id})


@owner_only
def start_graph_study(info: DatasetInfo, request: Request) -> None:
    for variant in comparison.study_requests(request).values():
        start(info, variant)


def graph_study(info: DatasetInfo, request: Request) -> dict[str, dict[str, Run]]:
    """The runs of each protocol for which all three are there, by graph mode."""
    found: dict[str, dict[str, Run]] = {}
    for (protocol, mode), variant in comparison.study_requests(request).items():
        if run := store.answering(info, variant):
            found.setdefault(protocol, {})[mode] = run
    return {protocol: runs for protocol, runs in found.items() if len(runs) == len(comparison.GRAPH_MODES)}
