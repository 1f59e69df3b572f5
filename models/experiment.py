"""Fit a model on a split and measure it. Only the training part reaches `fit`."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from models.backend import resolve_device
from models.base import Model
from models.context import Context, Epoch
from models.data import TrainData
from models.embeddings.base import Embedding
from models.embeddings.ranks import LinkEvaluation, evaluate_links, link_validator
from models.evaluation.metrics import Evaluation, evaluate, validator
from models.evaluation.splits import FactSplit, Split
from models.facts import Facts
from models.recommenders.base import Recommender
from models.registry import model_info
from models.settings import Settings


@dataclass(frozen=True)
class RecommenderResult:
    model: Recommender  # with its `notes` and `kept_epoch`
    valid: Evaluation
    test: Evaluation
    curve: list[Epoch]
    seconds: dict[str, float]  # `train`, without validation; `evaluate`, the test part


@dataclass(frozen=True)
class EmbeddingResult:
    model: Embedding
    valid: LinkEvaluation
    test: LinkEvaluation
    curve: list[Epoch]
    seconds: dict[str, float]  # `train` and `evaluate`, and `refit` if it was trained again on all facts


def run_recommender(
    name: str, settings: Settings, data: TrainData, split: Split, context: Context | None = None
) -> RecommenderResult:
    """The split's training ratings take the place of those in `data`."""
    model: Recommender = model_info(name).load()(settings)
    data = replace(data, interactions=split.train, scale=split.scale)
    validate = validator(split.train, split.valid, data.attributes, model.validation_users)
    curve, trained = _timed_fit(model, data, context or Context(), validate)
    valid = evaluate(model, split, split.valid, data.attributes)
    started = time.perf_counter()
    test = evaluate(model, split, split.test, data.attributes)
    seconds = {"train": trained, "evaluate": time.perf_counter() - started}
    if split.protocol == "cold-items" and not model.abilities.new_items:
        model.notes.append("This model cannot tell unrated items apart, so its order among them is chance.")
    if fallen := test.counts.get("fallback_users"):
        model.notes.append(f"Knowing nothing of {fallen:,} of the test users, it gave them the most popular items.")
    _note_sample(model, test.counts, "users")
    return RecommenderResult(model, valid, test, curve, seconds)


def run_embedding(
    name: str,
    settings: Settings,
    facts: Facts,
    split: FactSplit | None = None,
    context: Context | None = None,
    refit: bool = True,
) -> EmbeddingResult:
    """Measure link prediction on the split and, with `refit`, train again on all facts, for recommenders and maps.

    Without a split it trains once, on all facts, and measures nothing.
    """
    context = context or Context()
    model: Embedding = model_info(name).load()(settings)
    if split is None:
        curve, trained = _timed_fit(model, facts, context, None)
        return EmbeddingResult(model, LinkEvaluation(), LinkEvaluation(), curve, {"train": trained, "evaluate": 0.0})
    curve, trained = _timed_fit(model, split.train, context, link_validator(split))
    valid = evaluate_links(model, split, split.valid)
    started = time.perf_counter()
    test = evaluate_links(model, split, split.test)
    seconds = {"train": trained, "evaluate": time.perf_counter() - started}
    if refit:
        # A stop that ended the first fit has been honoured: the refit gets the epochs that were kept.
        again = replace(
            context,
            on_epoch=lambda epoch: context.on_epoch(replace(epoch, stage="refit")),
            stop=(lambda: False) if context.stop() else context.stop,
        )
        model = type(model)(settings.model_copy(update={"epochs": model.kept_epoch}))
        seconds["refit"] = _timed_fit(model, facts, again, None)[1]
    _note_sample(model, test.counts, "facts")
    return EmbeddingResult(model, valid, test, curve, seconds)


def _note_sample(model: Model, counts: dict[str, int], what: str) -> None:
    if left_out := counts.get(f"{what}_not_sampled"):
        measured = counts[what]
        model.notes.append(f"Measured on a fixed sample of {measured:,} of the {measured + left_out:,} test {what}.")


def _timed_fit(
    model: Embedding | Recommender, data: Any, context: Context, validate: Callable[[Any], float] | None
) -> tuple[list[Epoch], float]:
    """Fit, and return the curve and the seconds that were not spent validating or reporting."""
    curve: list[Epoch] = []
    aside = 0.0

    def set_aside(work: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def timed(argument: Model | Epoch) -> Any:
            nonlocal aside
            began = time.perf_counter()
            outcome = work(argument)
            aside += time.perf_counter() - began
            return outcome

        return timed

    def record(epoch: Epoch) -> None:
        curve.append(epoch)
        context.on_epoch(epoch)

    resolve_device(context.device)  # loads torch, which is no part of training
    started = time.perf_counter()
    model.fit(data, replace(context, on_epoch=set_aside(record), validate=validate and set_aside(validate)))
    return curve, time.perf_counter() - started - aside
