"""An epoch and a full ranking of `kg-nn` against RecBole's NeuMF, and an epoch of `d-kgr` against its MKR."""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.common import print_table
from benchmarks.neural_accuracy import data_for
from benchmarks.peers import run_peer
from benchmarks.recommenders import split_of
from models.context import Context
from models.data import TrainData
from models.evaluation.metrics import list_metrics
from models.evaluation.splits import Split
from models.queries import Query
from models.ranking import top_k
from models.recommenders.base import Recommender
from models.registry import model_info

# NeuMF's widths: vectors of 64, layers of 128 and 64, and a product of 64. Both peers draw one negative.
AS_NEUMF = {"dim": 64, "layers": 3, "width": 128, "product": 64, "negatives": 1}
RANKED_EVERY = 6  # RecBole ranks one user in six, and its time is scaled up


def write_atomic_files(folder: Path, data: TrainData, split: Split) -> None:
    def write(suffix: str, **columns: np.ndarray) -> None:
        frame = pd.DataFrame({f"{name}_id:token": values for name, values in columns.items()})
        frame.to_csv(folder / f"films.{suffix}", sep="\t", index=False)

    folder.mkdir()
    write("train.inter", user=split.train.users, item=split.train.items)
    for name, part in (("valid", split.valid), ("test", split.test)):
        some = part.hits.take(part.hits.users % RANKED_EVERY == 0)
        write(f"{name}.inter", user=some.users, item=some.items)
    links = data.item_facts().links()
    links = links.take(np.flatnonzero(np.isin(links.items, split.test.among)))
    write("kg", head=links.items, relation=links.relations, tail=links.entities)
    write("link", item=np.unique(links.items), entity=np.unique(links.items))


def timed_epoch(name: str, settings: dict, data: TrainData) -> tuple[Recommender, float]:
    """The mean of the second and third epochs."""
    curve = []
    model = model_info(name).load()(epochs=3, **settings).fit(data, Context(on_epoch=curve.append))
    return model, (curve[2].seconds - curve[0].seconds) / 2


def main() -> None:
    split = split_of("recbole")
    data = replace(data_for("kg-nn"), interactions=split.train, scale=split.scale)
    with TemporaryDirectory() as folder:
        write_atomic_files(Path(folder) / "films", data, split)
        theirs = run_peer("recbole", "benchmarks.recbole_neural", folder)
    kg_nn, epoch = timed_epoch("kg-nn", AS_NEUMF, data)
    started = time.perf_counter()
    users = np.flatnonzero(split.test.hits.user_counts())
    query = Query.of_users(users, split.train, data.attributes)
    lists = top_k(kg_nn, query, 10, query.history.joined(split.valid.ratings.of_users(users)), split.test.among)
    list_metrics(lists.items, split.test.hits.of_users(users), 10)
    ranking, scale = time.perf_counter() - started, len(users) / np.count_nonzero(users % RANKED_EVERY == 0)
    works = [
        ("kg-nn against NeuMF, an epoch", epoch, [each["epoch"] for each in theirs["NeuMF"]]),
        ("kg-nn against NeuMF, full ranking", ranking, [each["ranking"] * scale for each in theirs["NeuMF"]]),
        (
            "d-kgr against MKR, an epoch",
            timed_epoch("d-kgr", {"negatives": 1}, data)[1],
            [each["epoch"] for each in theirs["MKR"]],
        ),
    ]
    columns = ["Work", "Ours, s", "RecBole, default batch", "RecBole, large batch", "Times faster than the better"]
    rows = [(work, ours, *peers, min(peers) / ours) for work, ours, peers in works]
    print_table("Neural models against RecBole on MovieLens 1M", columns, rows)


if __name__ == "__main__":
    main()
