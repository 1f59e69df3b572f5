"""Trains a run and stores it. The worker, the command and notebooks all come through here."""

import secrets
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from explorer.data import store as datasets
from explorer.data.report import quietly
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.runs import store
from explorer.runs.arrays import Arrays, arrays_of, split_of
from explorer.runs.breakdowns import breakdowns
from explorer.runs.loaded import load_embedding, pinned, split_masks
from explorer.runs.run import Request, Run
from models.backend import resolve_device
from models.context import Context, Epoch
from models.evaluation.metrics import validator
from models.experiment import EmbeddingResult, RecommenderResult, run_embedding, run_recommender
from models.facts import EntityVectors
from models.registry import model_info

DEFAULT_RECOMMENDER = "kg-bpr"


@dataclass
class Watcher:
    """Hears of a run's progress and may end it: `stop` returning true keeps the best epoch, and raising cancels."""

    report: Callable[..., None] = quietly
    stop: Callable[[], bool] = lambda: False
    stopped: bool = field(default=False, init=False)

    def context(self, request: Request, baseline: float | None = None) -> Context:
        curve: list[dict[str, Any]] = []
        began = time.monotonic()

        def on_epoch(epoch: Epoch) -> None:
            if epoch.stage == "train":
                curve.append(asdict(epoch))
                left = (time.monotonic() - began) / epoch.number * (epoch.total - epoch.number)
                message = f"epoch {epoch.number} of {epoch.total}, about {left:.0f} s left"
            else:
                message = f"training again on all facts, epoch {epoch.number} of {epoch.total}"
            self.report(message, epoch.number / epoch.total, curve=curve, baseline=baseline)

        def stop() -> bool:
            self.stopped = self.stop()
            return self.stopped

        return Context(request.seed, request.device, on_epoch, stop)

    def of_embedding(self) -> "Watcher":
        """An embedding trained on the way shows no curve, and is never cut short, because later runs reuse it."""

        def report(message: str, fraction: float | None = None, **live: Any) -> None:
            self.report(f"embedding the graph first, {message}", fraction)

        return Watcher(report)


def train(info: DatasetInfo, request: Request, watcher: Watcher | None = None) -> Run:
    run, files = _trained(info, request, watcher or Watcher())
    return store.save(info, run, **files)


def train_or_reuse(info: DatasetInfo, request: Request, watcher: Watcher | None = None) -> Run:
    return store.answering(info, request) or train(info, request, watcher)


def refit(info: DatasetInfo, measured: Run, watcher: Watcher | None = None) -> Run:
    """The same settings on all ratings, for showing. Nothing is left to test on, so it keeps the measured metrics."""
    if not measured.can_be_refitted:
        raise UserError(f"{measured.title} has already been trained on all its data.")
    epochs = {"epochs": measured.kept_epoch} if measured.kept_epoch else {}
    request = measured.request.but(epochs, "none")
    run, files = _trained(pinned(info, measured), request, watcher or Watcher())
    kept = ("request", "metrics", "intervals", "counts", "curve", "breakdowns", "baseline", "kept_epoch")
    update = {name: getattr(measured, name) for name in kept} | {"refit_of": measured.id}
    return store.save(info, run.model_copy(update=update), **files)


def embedding_request(info: DatasetInfo, request: Request) -> Request | None:
    """The embedding that a recommender trains or reuses when it is given none."""
    if request.is_embedding or not info.counts["items_with_facts"] or request.settings.get("embedding"):
        return None
    if needed := model_info(request.model).load().embedding_needed(request.parsed_settings()):
        return Request.of(needed[0], needed[1].model_dump(), "none", request.seed, request.device)
    return None


def named_embedding(info: DatasetInfo, request: Request) -> Run | None:
    if not (name := request.settings.get("embedding")):
        return None
    run = store.find(info, name)
    if not run.request.is_embedding:
        raise UserError(f"{run.id} is a {run.request.model} run. The setting embedding takes a TransE run.")
    if run.version != info.version:
        raise UserError(f"{run.id} embeds an earlier version of the data. Leave embedding unset to train a new one.")
    return run


def _trained(info: DatasetInfo, request: Request, watcher: Watcher) -> tuple[Run, dict[str, dict[str, np.ndarray]]]:
    watcher.report("preparing", None)
    resolve_device(request.device)
    arrays = arrays_of(datasets.load(info))
    result, details, results = (_embed if request.is_embedding else _recommend)(info, arrays, request, watcher)
    watcher.report("storing the run", 1.0)
    parts = {"valid": result.valid, "test": result.test}
    run = Run(
        id=f"{request.model}-{secrets.token_hex(4)}",
        request=request,
        version=info.version,
        created=time.time(),
        metrics={name: part.metrics for name, part in parts.items()},
        intervals={name: part.intervals for name, part in parts.items()},
        counts={name: part.counts for name, part in parts.items()},
        seconds={"embedding": details.pop("embedding_seconds", 0.0), **result.seconds},
        curve=[asdict(epoch) for epoch in result.curve if epoch.stage == "train"],
        kept_epoch=result.model.kept_epoch,
        notes=result.model.notes,
        has_vectors=bool(result.model.vectors()),
        stopped=watcher.stopped,
        **details,
    )
    return run, {"weights": result.model.state(), "results": results}


Outcome = tuple[EmbeddingResult | RecommenderResult, dict[str, Any], dict[str, np.ndarray]]


def _embed(info: DatasetInfo, arrays: Arrays, request: Request, watcher: Watcher) -> Outcome:
    split = None if request.protocol == "none" else arrays.fact_split(request.seed)
    result = run_embedding(request.model, request.parsed_settings(), arrays.facts, split, watcher.context(request))
    by_relation = [row | {"relation": arrays.relations[row["relation"]]} for row in result.test.by_relation]
    return result, {"breakdowns": {"relation": by_relation}}, {}


def _recommend(info: DatasetInfo, arrays: Arrays, request: Request, watcher: Watcher) -> Outcome:
    if not info.counts["ratings"]:
        raise UserError(f"“{info.name}” has no ratings to train a recommender on. Train transe instead.")
    split = split_of(arrays, request.protocol, request.seed)
    started = time.perf_counter()
    embedding, vectors = _vectors(info, request, watcher)
    embedding_seconds = time.perf_counter() - started if embedding else 0.0
    baseline = _popular_score(arrays, request.protocol, request.seed, model_info(request.model).load().validation_users)
    data, context = replace(arrays.data, vectors=vectors), watcher.context(request, baseline)
    result = run_recommender(request.model, request.parsed_settings(), data, split, context)
    details = {"embedding": embedding, "embedding_seconds": embedding_seconds, "baseline": baseline}
    results = split_masks(arrays.data.interactions, split) | {"valid": result.valid.ndcg, "test": result.test.ndcg}
    return result, details | {"breakdowns": breakdowns(split, result.test)}, results


def _vectors(info: DatasetInfo, request: Request, watcher: Watcher) -> tuple[str | None, EntityVectors | None]:
    needed = embedding_request(info, request)
    run = train_or_reuse(info, needed, watcher.of_embedding()) if needed else named_embedding(info, request)
    return (run.id, load_embedding(info, run).vectors()) if run else (None, None)


@lru_cache(maxsize=4)
def _popular_score(arrays: Arrays, protocol: str, seed: int, n_users: int) -> float | None:
    split = split_of(arrays, protocol, seed)
    validate = validator(split.train, split.valid, None, n_users)
    if validate is None:
        return None
    return validate(
        model_info("popular").load()().fit(replace(arrays.data, interactions=split.train, scale=split.scale))
    )
