"""The jobs of the training lane."""

from dataclasses import asdict
from typing import Any

from explorer.data import store as datasets
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.jobs import queue
from explorer.jobs.reporter import Reporter
from explorer.maps.pictures import View
from explorer.runs import store, training
from explorer.runs.run import Request


def warm_up() -> None:
    import torch.optim.adam  # noqa: F401


def train(reporter: Reporter, version: str, request: dict[str, Any]) -> dict[str, Any]:
    return {"run": training.train_or_reuse(dataset_of(reporter, version), Request(**request), _watcher(reporter)).id}


def prepare(reporter: Reporter, version: str) -> dict[str, Any]:
    """Makes whichever of an embedding, its map and a recommender the dataset lacks."""
    info, watcher = dataset_of(reporter, version), training.Watcher(reporter)
    recommender = Request.of(training.DEFAULT_RECOMMENDER)
    stored = store.list_runs(info)
    if info.counts["facts"] and not any(run.request.is_embedding for run in stored):
        request = training.embedding_request(info, recommender) or Request.of("transe", protocol="none")
        embedding = training.train(info, request, watcher.of_embedding())
        queue.submit("map", "UMAP", info.id, {"version": version, "view": asdict(View(embedding.id))}, start=False)
    # Without facts, the map needs the recommender's own vectors.
    serving = [run for run in stored if not run.request.is_embedding and (run.has_vectors or info.counts["facts"])]
    if info.counts["ratings"] and not serving:
        training.train(info, recommender, watcher)
    return {}


def refit(reporter: Reporter, version: str, run: str) -> dict[str, Any]:
    info = dataset_of(reporter, version)
    return {"run": training.refit(info, store.find(info, run), _watcher(reporter)).id}


def sweep(reporter: Reporter, version: str, plan: dict[str, Any]) -> dict[str, Any]:
    from explorer.runs.sweeps import Sweep, run_sweep

    return {"sweep": run_sweep(dataset_of(reporter, version), Sweep(**plan), _watcher(reporter)).id}


def dataset_of(reporter: Reporter, version: str) -> DatasetInfo:
    """The dataset as it was when the job was queued."""
    if info := datasets.at_version(datasets.find(reporter.job.dataset), version):
        return info
    raise UserError("The dataset was deleted before this job's turn came.")


def _watcher(reporter: Reporter) -> training.Watcher:
    return training.Watcher(reporter, reporter.should_stop)
