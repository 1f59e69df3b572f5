"""PyKEEN's side of `benchmarks.embeddings`. It runs in PyKEEN's own environment, on files that the other writes."""

import json
import logging
import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import torch

from benchmarks.common import CACHE

os.environ["PYSTOW_HOME"] = str(CACHE / "pystow")

from pykeen.evaluation import RankBasedEvaluator
from pykeen.losses import loss_resolver
from pykeen.models import TransE
from pykeen.training import SLCWATrainingLoop
from pykeen.triples import CoreTriplesFactory


def main(folder: Path, plan: dict) -> dict:
    """Trains, ranks the test facts, and leaves its vectors and ranks in the folder."""
    data = np.load(folder / "facts.npz")
    train, valid, test, asked = (torch.from_numpy(data[part]) for part in ("train", "valid", "test", "asked"))
    facts = CoreTriplesFactory(train, int(data["n_entities"]), int(data["n_relations"]))
    model = TransE(
        triples_factory=facts,
        embedding_dim=plan["dim"],
        scoring_fct_norm=2,
        loss=loss_resolver.make(plan["loss"], plan.get("loss_settings")),
        random_seed=0,
        entity_constrainer=None,
    )
    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=facts,
        optimizer=torch.optim.Adam(model.get_grad_params(), plan["learning_rate"], fused=True),
        lr_scheduler="cosineannealing",
        lr_scheduler_kwargs={"T_max": plan["epochs"]},
        negative_sampler=plan["sampler"],
        negative_sampler_kwargs={"num_negs_per_pos": plan["negatives"]},
        automatic_memory_optimization=False,
    )
    started = time.perf_counter()
    loop.train(facts, plan["epochs"], plan["batch_size"], use_tqdm=False, pin_memory=False)
    seconds = {"train": time.perf_counter() - started}

    def rank(part: torch.Tensor, batch: int) -> tuple[float, np.ndarray]:
        evaluator = RankBasedEvaluator(metrics=["mrr"], add_defaults=False, clear_on_finalize=False)
        began = time.perf_counter()
        evaluator.evaluate(model, part, batch, use_tqdm=False, additional_filter_triples=[train, valid, test])
        took = time.perf_counter() - began
        return took, np.concatenate([np.concatenate(evaluator.ranks[side, "realistic"]) for side in ("tail", "head")])

    quickest = min((1, 4, 16, 64), key=lambda batch: rank(asked[:128], batch)[0])
    seconds["rank"], ranks = rank(asked, quickest)
    entities, relations = (
        vectors[0]().numpy(force=True) for vectors in (model.entity_representations, model.relation_representations)
    )
    np.savez(folder / "pykeen.npz", entities=entities, relations=relations, ranks=ranks)
    return seconds


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    print(json.dumps(main(Path(sys.argv[1]), json.loads(sys.argv[2]))))
