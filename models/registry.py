"""Every model by name. A model's file is imported only when `load` is called, and torch only when it runs."""

import importlib
from dataclasses import dataclass
from typing import Any, Literal

from models.errors import ModelError
from models.settings import Settings, suggest

Family = Literal["embedding", "baseline", "factors", "neural", "linear"]


@dataclass(frozen=True)
class ModelInfo:
    name: str
    title: str
    family: Family
    class_name: str  # in the file named after the model
    summary: str

    @property
    def is_embedding(self) -> bool:
        return self.family == "embedding"

    def load(self) -> Any:
        """The model's class: a `Recommender` or an `Embedding`."""
        package = "embeddings" if self.is_embedding else "recommenders"
        return getattr(importlib.import_module(f"models.{package}.{self.name.replace('-', '_')}"), self.class_name)

    @property
    def settings(self) -> type[Settings]:
        return self.load().Settings


_ROWS: list[tuple[str, str, Family, str, str]] = [
    ("transe", "TransE", "embedding", "TransE", "Places entities so that head + relation lands near the tail."),
    ("transe-improved", "TransE, improved", "embedding", "TransEImproved", "TransE that also learns from neighbours."),
    ("popular", "Popular", "baseline", "Popular", "The most liked items, the same for everyone."),
    ("user-knn", "User kNN", "baseline", "UserKNN", "What the most similar users liked."),
    ("item-knn", "Item kNN", "baseline", "ItemKNN", "Items that are liked by the same users as the history's."),
    ("content", "Content", "baseline", "Content", "Items that share facts, such as a director, with the liked ones."),
    ("svd", "SVD", "factors", "SVD", "Learns vectors and biases that predict each rating."),
    ("nmf", "NMF", "factors", "NMF", "Predicts each rating from vectors with no negative entry."),
    ("bpr", "BPR", "factors", "BPR", "Learns vectors that rank what a user liked above the rest."),
    ("kg-bpr", "KG-BPR", "factors", "KGBPR", "BPR with each item's vector from the graph added in."),
    ("mlp", "MLP", "neural", "MLP", "A neural network over the user, the item and their attributes."),
    ("kg-nn", "KG-NN", "neural", "KGNN", "The MLP with each item's vector from the graph among its inputs."),
    ("two-tower", "Two-tower", "neural", "TwoTower", "Predicts ratings with a network for users and one for items."),
    ("d-kgr", "D-KGR", "neural", "DKGR", "Learns to recommend and to complete the graph, in turns."),
    ("ease", "EASE", "linear", "EASE", "Learns a weight from every item to every other, in closed form."),
    ("kg-ease", "KG-EASE", "linear", "KGEASE", "EASE that also learns from facts and from the order of ratings."),
]
MODELS = {row[0]: ModelInfo(*row) for row in _ROWS}


def model_info(name: str) -> ModelInfo:
    if name not in MODELS:
        raise ModelError(f"Unknown model '{name}'. {suggest(name, MODELS)}")
    return MODELS[name]
