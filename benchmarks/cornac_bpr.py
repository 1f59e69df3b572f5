"""How soon `bpr` and `kg-bpr` reach the NDCG@10 of a tuned Cornac BPR, on MovieLens 1M under `recbole`.

python -m benchmarks.cornac_bpr [--tune]
"""

import sys
from collections import OrderedDict
from typing import Any

from benchmarks.common import print_table, timed
from benchmarks.recommenders import beside_peers, fit, ndcg, ndcg_of_scores, split_of, users_of

TRIED = [
    {"k": k, "learning_rate": rate, "lambda_reg": penalty, "max_iter": passes}
    for k, rate, penalty, passes in [
        (64, 0.02, 0.01, 200),
        (64, 0.05, 0.01, 80),
        (128, 0.02, 0.01, 200),
        (128, 0.02, 0.005, 100),
        (128, 0.01, 0.005, 200),
    ]
]
TUNED = TRIED[2]
# Ours in order of cost. The first that reaches Cornac's validation figure counts.
LADDER = [{"dim": 64, "epochs": epochs, "negatives": 4} for epochs in (10, 15, 20)]
LADDER += [{"epochs": epochs} for epochs in (10, 12, 15, 20)]


def cornac_bpr(settings: dict[str, Any]) -> tuple[float, float, float]:
    """Validation and test NDCG@10, and the seconds of the fit."""
    from cornac.data import Dataset
    from cornac.models import BPR

    split = split_of("recbole")
    train = split.train
    numbered = (OrderedDict((row, row) for row in range(count)) for count in (train.n_users, train.n_items))
    ratings = (train.users.astype(int), train.items.astype(int), train.values.astype(float))
    dataset = Dataset(train.n_users, train.n_items, *numbered, ratings)
    # With a seed, Cornac would use one core.
    model, seconds = timed(lambda: BPR(**settings).fit(dataset))
    scores = model.u_factors @ model.i_factors.T + model.i_biases
    valid, test = (
        ndcg_of_scores(scores[users_of(part)], split, part, users_of(part)) for part in (split.valid, split.test)
    )
    return valid, test, seconds


def main() -> None:
    if "--tune" in sys.argv:
        rows = [(settings, *cornac_bpr(settings)[::2]) for settings in TRIED]
        print_table("Cornac's BPR", ["Settings", "Validation NDCG@10", "Seconds"], rows)
        return
    split = split_of("recbole")
    wanted, their_test, their_seconds = cornac_bpr(TUNED)
    table = [["Cornac BPR", TUNED, f"{wanted:.4f}", f"{their_test:.4f}", their_seconds, "", ""]]
    for name in ("bpr", "kg-bpr"):
        for settings in LADDER:
            model, seconds, embedding = fit(name, split, **settings)
            if (valid := ndcg(model, split, split.valid)) >= wanted:
                break
        ratios = [their_seconds / seconds, their_seconds / (seconds + embedding)] if valid >= wanted else ["never"] * 2
        table.append([name, settings, f"{valid:.4f}", f"{ndcg(model, split, split.test):.4f}", seconds, *ratios])
    columns = ["Model", "Settings", "Validation", "Test", "Seconds", "Times sooner", "Counting the embedding"]
    print_table("Time to Cornac's NDCG@10", columns, table)


if __name__ == "__main__":
    beside_peers("benchmarks.cornac_bpr", main)
