"""RecBole's side of `benchmarks.neural_speed`. It runs in RecBole's own environment, on files that the other writes."""

import json
import os
import sys
import time
from itertools import islice

from recbole.config import Config
from recbole.data import create_dataset, data_preparation
from recbole.trainer import Trainer
from recbole.utils import KGDataLoaderState, get_model, init_seed

BATCH_SIZES = (2048, 16384)  # RecBole's default, and a large one
RANKING_SIZES = (4096, 32768)
SETTINGS = {
    "data_path": ".",
    "benchmark_filename": ["train", "valid", "test"],
    "load_col": {
        "inter": ["user_id", "item_id"],
        "kg": ["head_id", "relation_id", "tail_id"],
        "link": ["item_id", "entity_id"],
    },
    "dropout_prob": 0.0,
    "metrics": ["NDCG"],
    "valid_metric": "NDCG@10",
    "use_gpu": False,
    "reproducibility": False,
}


def epoch_seconds(trainer: Trainer, loader, loss, share: float) -> float:
    """An epoch's time, from this share of its batches after two that warm up."""
    batches, count = iter(loader), max(2, round(share * len(loader)))
    Trainer._train_epoch(trainer, islice(batches, min(2, len(loader) - count)), 0, loss)
    started = time.perf_counter()
    Trainer._train_epoch(trainer, islice(batches, count), 0, loss)
    return (time.perf_counter() - started) * len(loader) / count


def measure(name: str, batch_size: int, ranking_size: int, share: float) -> dict[str, float]:
    sizes = {"train_batch_size": batch_size, "eval_batch_size": ranking_size}
    config = Config(model=name, dataset="films", config_dict=SETTINGS | sizes)
    init_seed(0, False)
    train, _, test = data_preparation(config, create_dataset(config))
    model = get_model(name)(config, train._dataset)
    trainer = Trainer(config, model)
    if name == "MKR":
        train.set_mode(KGDataLoaderState.RS)
        ratings = epoch_seconds(trainer, train, model.calculate_rs_loss, share)
        train.set_mode(KGDataLoaderState.KG)
        graph = epoch_seconds(trainer, train, model.calculate_kg_loss, share)
        return {"epoch": ratings + graph / config["kge_interval"]}
    epoch, started = epoch_seconds(trainer, train, model.calculate_loss, share), time.perf_counter()
    trainer.evaluate(test, load_best_model=False)
    return {"epoch": epoch, "ranking": time.perf_counter() - started}


if __name__ == "__main__":
    os.chdir(sys.argv.pop())
    found = {
        name: [measure(name, *sizes, share) for sizes in zip(BATCH_SIZES, RANKING_SIZES, strict=True)]
        for name, share in (("NeuMF", 0.25), ("MKR", 0.05))
    }
    print(json.dumps(found))
