"""One trial of a sweep. It needs no disk, so it runs the same here and on a cluster's worker."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import optuna
from pydantic import BaseModel

from explorer.runs.run import Request
from models.context import Context, Epoch
from models.data import TrainData
from models.embeddings.ranks import evaluate_links, link_validator
from models.errors import ModelError
from models.evaluation.metrics import evaluate, validator
from models.evaluation.splits import FactSplit, HeldOut, Split
from models.facts import EntityVectors
from models.registry import model_info

Ranges = dict[str, tuple[float, float]]
optuna.logging.set_verbosity(optuna.logging.ERROR)


class Trial(BaseModel):
    settings: dict[str, Any]
    state: Literal["complete", "pruned", "failed"]
    score: float | None = None
    curve: list[float] = []
    message: str = ""


@dataclass
class Problem:
    """All that a trial needs. It holds no test data."""

    request: Request
    ranges: Ranges
    prune: bool
    data: TrainData
    valid: HeldOut | FactSplit
    embeddings: dict[str, EntityVectors] = field(default_factory=dict)


def distributions(request: Request, ranges: Ranges) -> dict[str, optuna.distributions.BaseDistribution]:
    declared = {setting.name: setting for setting in model_info(request.model).settings.describe()}
    return {
        name: optuna.distributions.IntDistribution(int(low), int(high), log=declared[name].log)
        if declared[name].kind == "int"
        else optuna.distributions.FloatDistribution(low, high, log=declared[name].log)
        for name, (low, high) in ranges.items()
    }


def study_of(request: Request, ranges: Ranges, trials: list[Trial], seed: int = 0) -> optuna.Study:
    """An Optuna study that knows these trials. Ours is the stored form, so Optuna's need not stay the same."""
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=6),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=3, n_warmup_steps=4),
    )
    space, states = distributions(request, ranges), optuna.trial.TrialState
    for trial in trials:
        state = {"complete": states.COMPLETE, "pruned": states.PRUNED, "failed": states.FAIL}[trial.state]
        steps = dict(enumerate(trial.curve, start=1))
        study.add_trial(
            optuna.trial.create_trial(
                state=state, value=trial.score, params=trial.settings, distributions=space, intermediate_values=steps
            )
        )
    return study


def run_trial(
    problem: Problem, settings: dict[str, Any], earlier: list[Trial], context: Context | None = None
) -> Trial:
    judged = study_of(problem.request, problem.ranges, earlier).ask()
    curve: list[float] = []

    def on_epoch(epoch: Epoch) -> None:
        if epoch.validation is not None and math.isfinite(epoch.validation):
            curve.append(epoch.validation)
            judged.report(epoch.validation, len(curve))
            if problem.prune and epoch.number < epoch.total and judged.should_prune():
                raise optuna.TrialPruned

    context = replace(context or Context(), seed=problem.request.seed, device=problem.request.device)
    try:
        score = _validation_score(problem, problem.request.but(settings), context, replace(context, on_epoch=on_epoch))
    except optuna.TrialPruned:
        return Trial(settings=settings, state="pruned", score=max(curve), curve=curve)
    except ModelError as error:
        return Trial(settings=settings, state="failed", message=str(error))
    return Trial(settings=settings, state="complete", score=score, curve=curve)


def _validation_score(problem: Problem, request: Request, silent: Context, context: Context) -> float:
    model, data, valid = model_info(request.model).load()(request.parsed_settings()), problem.data, problem.valid
    if isinstance(valid, FactSplit):
        model.fit(valid.train, replace(context, validate=link_validator(valid)))
        return evaluate_links(model, valid, valid.valid).metrics["mrr"]
    needed = model.embedding_needed(model.settings)
    if needed and data.vectors is None and len(data.item_facts().links()):
        name, settings = needed
        if repr(needed) not in problem.embeddings:
            # Only the latest is kept: a sweep over dim hardly ever asks for the same one twice.
            problem.embeddings = {repr(needed): model_info(name).load()(settings).fit(data.facts, silent).vectors()}
        data = replace(data, vectors=problem.embeddings[repr(needed)])
    validate = validator(data.interactions, valid, data.attributes, model.validation_users)
    model.fit(data, replace(context, validate=validate))
    split = Split(request.protocol, data.scale, data.interactions, valid, replace(valid))
    return evaluate(model, split, valid, data.attributes).metrics["ndcg@10"]
