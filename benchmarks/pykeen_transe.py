"""PyKEEN's side of `benchmarks.embeddings`. It runs in PyKEEN's own environment, on files that the other writes."""

import json
import logging
import os
import sys
import time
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
    train, valid, test = (torch.from_numpy(data[part]) for part in ("train", "valid", "test"))
    facts = CoreTriplesFactory(train, int(data["n_entities"]), int(data["n_relations"]))
    model = TransE(
        triples_factory=facts,
        embedding_dim=plan["dim"],
        scoring_fct_norm=2,
        loss=loss_resolver.make(plan["loss"], plan.get("loss_settings")),
        random_seed=0,
        **({} if plan["unit_entities"] else {"entity_constrainer": None}),
    )
    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=facts,
        optimizer=torch.optim.Adam(model.get_grad_params(), plan["learning_rate"], fused=True),
        lr_scheduler="cosineannealing" if plan["falling_rate"] else None,
        lr_scheduler_kwargs={"T_max": plan["epochs"]},
        negative_sampler=plan["sampler"],
        negative_sampler_kwargs={"num_negs_per_pos": plan["negatives"]},
        automatic_memory_optimization=False,
    )
    started, cpu = time.perf_counter(), time.process_time()
    loop.train(facts, plan["epochs"], plan["batch_size"], use_tqdm=False, pin_memory=False)
    seconds = {"train": time.perf_counter() - started}
    print(time.process_time() - cpu, file=sys.stderr)
    ranked = test[: plan["ranked"]]
    evaluator = RankBasedEvaluator(metrics=["mrr"], add_defaults=False, clear_on_finalize=False)
    started = time.perf_counter()
    known = [train, valid, torch.from_numpy(data["all_test"])]
    evaluator.evaluate(model, ranked, plan["ranking_batch"], use_tqdm=False, additional_filter_triples=known)
    seconds["rank"] = time.perf_counter() - started
    ranks = np.concatenate([np.concatenate(evaluator.ranks[side, "realistic"]) for side in ("tail", "head")])
    entities, relations = (
        vectors[0]().numpy(force=True) for vectors in (model.entity_representations, model.relation_representations)
    )
    np.savez(folder / "pykeen.npz", entities=entities, relations=relations, ranks=ranks)
    return seconds


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print(json.dumps(main(Path(sys.argv[1]), json.loads(sys.argv[2]))))
