"""TransE against PyKEEN: time to its accuracy, ranking speed and accuracy. Arguments may name some of the graphs."""

import json
import sys
import tempfile
import tomllib
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.common import DATA, ROOT, print_table, timed
from benchmarks.peers import run_peer
from explorer.data.sources import Source, read_source
from explorer.runs.arrays import arrays_of
from models.embeddings.ranks import Ranker, evaluate_links, rankable
from models.embeddings.transe import TransE
from models.experiment import run_embedding

GRAPHS = {
    "codex-s": Source(path=DATA / "kge" / "codex-s"),
    "fb15k-237": Source(path=DATA / "kge" / "fb15k-237"),
    "movies": Source(path=DATA / "ml-1m.zip", tables={"credits": DATA / "ml-1m-credits" / "credits.csv"}),
}
# The best of a search on validation facts; docs/embeddings.md says what it covered. `ranked` caps the test facts.
_ALL = {"dim": 64, "negatives": 8, "sampler": "basic", "loss": "crossentropy"}
_NSSA = {"loss": "nssa", "loss_settings": {"margin": 4, "adversarial_temperature": 2}}
PYKEEN = {
    "codex-s": _ALL | _NSSA | {"learning_rate": 0.03, "batch_size": 1024, "epochs": 30, "ranked": 2000},
    "fb15k-237": _ALL | {"learning_rate": 0.03, "batch_size": 2048, "epochs": 20, "ranked": 4000},
    "movies": _ALL | {"sampler": "bernoulli", "learning_rate": 0.02, "batch_size": 2048, "epochs": 30, "ranked": 2000},
}


def run_pykeen(plan, split, asked):
    """Its vectors as one of our models, its ranks of the asked facts, and its times."""
    parts = {part: getattr(split, part).triples() for part in ("train", "valid", "test")}
    sizes = {"n_entities": asked.n_entities, "n_relations": asked.n_relations}
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "facts.npz"), asked=asked.triples(), **parts, **sizes)
        seconds = run_peer("pykeen", "benchmarks.pykeen_transe", folder, json.dumps(plan))
        with np.load(Path(folder, "pykeen.npz")) as saved:
            state = dict(saved, n_relations=np.array([asked.n_relations]))
    ranks = state.pop("ranks")
    return TransE.from_state(TransE.Settings(), state), ranks, seconds


def compare(name):
    split = arrays_of(read_source(GRAPHS[name])[0]).fact_split(0)
    asked = rankable(split.test, split.train).take(np.s_[: PYKEEN[name]["ranked"]])

    def mrr(model, part):
        return evaluate_links(model, split, part).metrics["mrr"]

    accuracy, files = [], sorted((ROOT / "benchmarks" / "settings").glob(f"transe-{name}.toml"))
    for label, values in {"default": {}, **{file.name: tomllib.loads(file.read_text()) for file in files}}.items():
        result = run_embedding("transe", TransE.Settings.parse(values), split.train, split, refit=False)
        accuracy.append(
            [name, label, result.test.metrics["mrr"], result.test.metrics["hits@10"], result.seconds["train"]]
        )

    training = []
    # A short run of PyKEEN and a long one, as the ratio depends on how far it is asked to go.
    for budget, ranked in ((PYKEEN[name]["epochs"] // 4, asked.take(np.s_[:1])), (PYKEEN[name]["epochs"], asked)):
        theirs, their_ranks, seconds = run_pykeen(PYKEEN[name] | {"epochs": budget}, split, ranked)
        goal = mrr(theirs, split.valid)
        for epochs, preset in product(range(1, TransE.Settings().epochs + 1), ("default", "fast")):
            ours, took = timed(partial(TransE(preset=preset, epochs=epochs).fit, split.train))
            if mrr(ours, split.valid) >= goal:
                break
        both = [budget, mrr(theirs, split.test), seconds["train"], f"{epochs}, `{preset}`", mrr(ours, split.test), took]
        training.append([name, *both, seconds["train"] / took])

    (_, ranks), ranking = timed(lambda: Ranker(asked, [split.train, split.valid, split.test]).ranks(theirs))
    agreement = [f"{(ranks == their_ranks).mean():.2%}", float(np.abs(ranks - their_ranks).max())]
    return (
        training,
        [name, len(asked), seconds["rank"], ranking, seconds["rank"] / ranking, *agreement],
        accuracy,
    )


if __name__ == "__main__":
    training, ranking, accuracy = zip(*map(compare, sys.argv[1:] or GRAPHS), strict=True)
    columns = ["Graph", "PyKEEN's epochs", "MRR", "Seconds", "Our epochs and preset", "MRR", "Seconds", "Times sooner"]
    print_table("Training to PyKEEN's validation MRR", columns, [row for rows in training for row in rows])
    columns = ["Graph", "Facts", "PyKEEN, s", "Ours, s", "Times faster", "Equal ranks", "Largest difference"]
    print_table("Filtered ranking with PyKEEN's vectors", columns, ranking)
    print_table(
        "Accuracy", ["Graph", "Settings", "MRR", "Hits@10", "Seconds"], [row for rows in accuracy for row in rows]
    )
