"""Top-10 for all users of MovieLens 1M from the same vectors: ours against implicit's batch `recommend`.

python -m benchmarks.implicit_lists
"""

import numpy as np
from scipy.sparse import csr_matrix

from benchmarks.common import print_table, timed
from benchmarks.recommenders import beside_peers, fit, split_of
from models.queries import Query
from models.ranking import top_k

REPEATS = 7


def compare(name: str, dim: int) -> list[object]:
    from implicit.cpu.bpr import BayesianPersonalizedRanking
    from threadpoolctl import threadpool_limits

    split = split_of("none")
    train, users = split.train, np.arange(split.train.n_users)
    model = fit(name, split, dim=dim, epochs=3)[0]
    vectors, peer = model.vectors(), BayesianPersonalizedRanking(factors=dim)
    peer.user_factors = np.column_stack([vectors["users"], np.ones(len(users), np.float32)])
    peer.item_factors = np.column_stack([vectors["items"], model.weights.array("bias")])
    seen = csr_matrix((train.values, train.items, train.offsets), (train.n_users, train.n_items))
    query, theirs = Query.of_users(users, train), []
    ours = [timed(lambda: top_k(model, query).items) for _ in range(REPEATS)]
    # implicit advises one BLAS thread beside its own threads. The quicker of the two ways counts.
    for threads in (1, None):
        with threadpool_limits(threads, "blas"):
            theirs += [timed(lambda: peer.recommend(users, seen, N=10)[0]) for _ in range(REPEATS)]
    our_time = np.median([seconds for _, seconds in ours])
    their_time = np.median(np.reshape([seconds for _, seconds in theirs], (2, -1)), axis=1).min()
    agreement = (ours[0][0] == theirs[0][0])[model.personal(query)].mean()
    return [name, dim, float(our_time), float(their_time), float(their_time / our_time), f"{agreement:.2%}"]


def main() -> None:
    rows = [compare("bpr", 64), compare("bpr", 128), compare("kg-bpr", 128)]
    print_table("Top-10 for all users", ["Model", "dim", "Ours, s", "implicit, s", "Times faster", "Same items"], rows)


if __name__ == "__main__":
    beside_peers("benchmarks.implicit_lists", main)
