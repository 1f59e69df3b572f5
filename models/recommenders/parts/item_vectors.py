"""Items' vectors from an embedding, frozen, and what each of an item's facts contributes to its vector."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from models.backend import torch
from models.data import NewItems, TrainData
from models.errors import ModelError
from models.facts import EntityVectors, Links
from models.queries import FactPart
from models.recommenders.base import Recommender
from models.weights import Weights


def keep_item_vectors(model: Recommender, data: TrainData, standardise: bool) -> None:
    """Store `graph_vectors`, unless the model runs without a graph. An item without facts gets zeros."""
    if model.embedding_needed(model.settings) is None:
        return
    links = data.item_facts().links()
    if not len(links):
        model.notes.append("This dataset has no facts about its items, so the model ran without a graph.")
        return
    if data.vectors is None:
        raise ModelError("This model needs the vectors of an embedding. Train one first, or set graph=none.")
    if (size := data.vectors.entities.shape[1]) != model.settings.dim:
        raise ModelError(f"The embedding has dim {size} and the model {model.settings.dim}. They must be the same.")
    linked = np.bincount(links.items, minlength=data.n_items) > 0
    own = data.vectors.entities[: data.n_items]
    centre = own[linked].mean(axis=0) * standardise
    length = max(np.sqrt(np.square(own[linked] - centre).sum(axis=1).mean()), 1e-6) if standardise else 1.0
    entities = (data.vectors.entities - centre) / length
    model.weights.keep(
        graph_vectors=entities[: data.n_items] * linked[:, None],
        graph_entities=entities,
        graph_steps=np.stack([data.vectors.forward, data.vectors.backward]) / length,
        graph_links=links.as_array(),
    )


def add_item_vectors(weights: Weights, new: NewItems) -> None:
    if "graph_vectors" in weights:
        links = replace(new.links, items=new.links.items + len(weights["graph_vectors"]))
        weights.keep(
            graph_vectors=np.concatenate([weights.array("graph_vectors"), _stored(weights).place(new.links, len(new))]),
            graph_links=np.concatenate([weights.array("graph_links"), links.as_array()], axis=1),
        )


def fact_parts(
    weights: Weights, items: torch.Tensor, liked: np.ndarray, effect: Callable[[int, torch.Tensor], torch.Tensor]
) -> list[list[FactPart]]:
    """An item's vector is near the mean of what its facts suggest. `effect(item, shares)` scores each fact's share."""
    if "graph_vectors" not in weights:
        return []
    links = Links.from_array(weights.array("graph_links"))
    seen, asked = links.of_items(np.unique(liked)), links.of_items(items.numpy(force=True))
    seen = seen.take(np.flatnonzero(np.isin(seen.entities, asked.entities)))
    sharers: dict[int, dict[int, None]] = defaultdict(dict)
    for item, entity in zip(seen.items.tolist(), seen.entities.tolist(), strict=True):
        sharers[entity][item] = None
    vectors, found = _stored(weights), []
    for item in items.tolist():
        own = links.of_items(np.array([item]))
        values = effect(item, weights.tensor(vectors.suggestions(own) / max(len(own), 1))).tolist()
        parts = zip(own.relations.tolist(), own.entities.tolist(), values, strict=True)
        found.append([FactPart(relation, entity, value, tuple(sharers[entity])) for relation, entity, value in parts])
    return found


def _stored(weights: Weights) -> EntityVectors:
    return EntityVectors(weights.array("graph_entities"), *weights.array("graph_steps"))
