"""Runs one experiment and stores its result."""

import time
from dataclasses import asdict, replace

import safetensors.numpy

from explorer.data import store as datasets
from explorer.data import workspace
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.runs.arrays import Arrays, arrays_of
from explorer.runs.papers.experiment import Experiment
from explorer.runs.papers.setups import paper_graph, paper_ratings
from explorer.runs.papers.tables import CURVE_EPOCHS
from models.context import Context, Epoch
from models.embeddings.ranks import evaluate_links
from models.evaluation.metrics import CUTOFFS, evaluate, validator
from models.evaluation.splits import split_ratings
from models.facts import EntityVectors
from models.registry import model_info


def measure(info: DatasetInfo, experiment: Experiment, context: Context) -> None:
    arrays, about = arrays_of(datasets.load(info)), model_info(experiment.model)
    started = time.perf_counter()
    metrics = (_embed if about.is_embedding else _recommend)(info, arrays, experiment, context)
    how = {"experiment": experiment.model_dump(), "device": context.device, "seconds": time.perf_counter() - started}
    require_dataset(info)
    workspace.write_json(experiment.path(info, "json"), {"metrics": metrics, **how})


def _embed(info: DatasetInfo, arrays: Arrays, experiment: Experiment, context: Context) -> dict[str, float]:
    """As in the paper, the last epoch counts."""
    model = model_info(experiment.model).load()(**experiment.settings)
    if experiment.data == "none":
        vectors = model.fit(arrays.facts, context).vectors()
        require_dataset(info)
        workspace.write_bytes(experiment.path(info, "safetensors"), safetensors.numpy.save(asdict(vectors)))
        return {}
    split = paper_graph(arrays.facts, experiment.seed, apart=experiment.data == "apart")
    return evaluate_links(model.fit(split.train, context), split, split.test).metrics


def _recommend(info: DatasetInfo, arrays: Arrays, experiment: Experiment, context: Context) -> dict[str, float]:
    data, model = arrays.data, model_info(experiment.model).load()(**experiment.settings)
    ratings = paper_ratings(data.interactions, experiment.seed) if experiment.data == "paper" else data.interactions
    split = split_ratings(ratings, data.scale, experiment.data, experiment.seed)
    data = replace(data, interactions=split.train, scale=split.scale, vectors=_vectors(info, experiment.embedding))
    watch = (
        validator(split.train, split.test, data.attributes, ratings.n_users, "map@100") if experiment.curve else None
    )
    curve: dict[str, float] = {}

    def on_epoch(epoch: Epoch) -> None:
        # The curve is of the test part, so it is only watched and never chooses the epoch to keep.
        if watch and epoch.number in CURVE_EPOCHS:
            curve[f"map@100 after {epoch.number}"] = watch(model)
        context.on_epoch(epoch)

    validate = validator(split.train, split.valid, data.attributes, model.validation_users)
    model.fit(data, replace(context, on_epoch=on_epoch, validate=validate))
    metrics = evaluate(model, split, split.test, data.attributes).metrics
    for k in CUTOFFS if metrics else ():
        # The paper's F1 is that of the mean precision and recall, not the mean of each user's.
        precision, recall = metrics[f"precision@{k}"], metrics[f"recall@{k}"]
        curve[f"pooled_f1@{k}"] = 2 * precision * recall / (precision + recall) if precision else 0.0
    return metrics | curve


def _vectors(info: DatasetInfo, embedding: Experiment | None) -> EntityVectors | None:
    if embedding is None:
        return None
    try:
        return EntityVectors(**safetensors.numpy.load(embedding.path(info, "safetensors").read_bytes()))
    except (FileNotFoundError, safetensors.SafetensorError) as error:
        embedding.path(info, "json").unlink(missing_ok=True)
        raise UserError("Its embedding is missing or damaged. The next run makes it again.") from error


def require_dataset(info: DatasetInfo) -> None:
    if not (info.folder / "dataset.json").exists():
        raise UserError(f"“{info.name}” was deleted during training.")
