"""Are the reasons true, and are they faithful? `python -m benchmarks.reasons [MODEL...]`, by default every one."""

import random
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np

from benchmarks import workspaces
from benchmarks.common import print_table
from explorer.actions import console, recommending, runs
from explorer.data import store
from explorer.data.dataset import split_key
from explorer.data.store import DatasetInfo
from explorer.recommend.cards import Card
from explorer.recommend.profiles import Profile, ask
from explorer.runs.loaded import Loaded, load, load_embedding
from explorer.runs.run import Request
from explorer.runs.training import train_or_reuse
from models.queries import Query
from models.registry import MODELS

USERS, RETRAINED_USERS = 200, 30
FEWEST_LIKES = 10


def links_in_the_database(info: DatasetInfo, steps: set[frozenset[str]]) -> int:
    """How many of these steps the database has. Each has an item at one end or both."""
    found, by_kind = 0, {}
    for step in steps:
        (_, item), (kind, other) = sorted(map(split_key, step), key=lambda end: end[0] != "Movie")
        by_kind.setdefault(kind, []).append([item, other])
    for kind, pairs in by_kind.items():
        far = f"(x:{kind} {{{info.ontology.kind(kind).id_property}: pair[1]}})"
        cypher = (
            f"UNWIND $pairs AS pair MATCH {far} MATCH (m:Movie {{movieId: pair[0]}}) WHERE (x)--(m) RETURN count(*)"
        )
        for start in range(0, len(pairs), 500):
            found += console.query(info, cypher, {"pairs": pairs[start : start + 500]}).rows[0][0]
    return found


def removals(loaded: Loaded, query: Query, card: Card, seeded: random.Random) -> tuple[list[int], list[int]] | None:
    """The cited items, and as many other liked ones at random."""
    cited, liked = [loaded.row(item) for item in card.reason.because], query.history.at_least(loaded.liked_from).items
    if not cited or len(liked) < FEWEST_LIKES:
        return None
    return cited, seeded.sample([row for row in liked.tolist() if row not in cited], len(cited))


def on_movielens(info: DatasetInfo, model: str) -> tuple[list[object], set[frozenset[str]]]:
    run, seeded = train_or_reuse(info, Request.of(model)), random.Random(0)
    loaded, steps, strays, gaps, wins, shares = load(info, run), set(), 0, [], [], []
    for user in seeded.sample(store.load(info).users["id"].tolist(), USERS):
        query = ask(loaded, Profile(user))[0]
        listing = recommending.recommend(info, run, Profile(user))
        shares.append(listing.graph_share)
        for card in listing.cards + listing.unrated:
            strays += len(set(card.reason.because) - set(loaded.item_ids[query.history.items]))
            steps |= {frozenset(step) for path in card.reason.paths for step in pairwise(path)}
            gaps += [abs(sum(card.reason.sources.values()) - card.score)] * card.reason.exact
        card = seeded.choice(listing.cards)
        if removed := removals(loaded, query, card, seeded):
            cited, others = (
                loaded.model.score(query.edited(remove=rows), [loaded.row(card.id)])[0, 0] for rows in removed
            )
            wins.append(cited < others)
    faithful = f"{np.mean(wins):.1%} of {len(wins)}" if wins else "cites nothing"
    largest = f"{max(gaps):.0e}" if gaps else "not additive"
    return [model, strays, largest, faithful, f"{np.mean(shares):.0%}"], steps


def by_retraining(info: DatasetInfo, model: str) -> str:
    """Trains twice more: without every sampled user's cited items, and without their random ones."""
    run, seeded = train_or_reuse(info, Request.of(model)), random.Random(0)
    loaded, cases = load(info, run), []
    for user in seeded.sample(store.load(info).users["id"].tolist(), RETRAINED_USERS):
        query, card = (
            ask(loaded, Profile(user))[0],
            seeded.choice(recommending.recommend(info, run, Profile(user)).cards),
        )
        if removed := removals(loaded, query, card, seeded):
            cases.append((int(query.users[0]), loaded.row(card.id), removed))
    if not cases:
        return "cites nothing"
    vectors = load_embedding(info, runs.find(info, run.embedding)).vectors() if run.embedding else None
    train, data, scores = loaded.train, loaded.trained_on.data, []
    for which in (0, 1):
        gone = [user * train.n_items + row for user, _, removed in cases for row in removed[which]]
        rest = train.take(~np.isin(train.users.astype(np.int64) * train.n_items + train.items, gone))
        again = type(loaded.model)(loaded.model.settings).fit(replace(data, interactions=rest, vectors=vectors))
        scores.append([again.score(Query.of_users(user, rest, data.attributes), [row])[0, 0] for user, row, _ in cases])
    return f"{np.less(*scores).sum()} of {len(cases)}"


def main(*models: str) -> None:
    workspaces.enter("ml-1m")
    movielens, starter, rows, steps = workspaces.dataset("ml-1m"), store.find("starter"), [], set()
    for model in models or [name for name, about in MODELS.items() if not about.is_embedding]:
        row, own_steps = on_movielens(movielens, model)
        rows.append([*row, by_retraining(starter, model)])
        steps |= own_steps
        print(*rows[-1], sep=" | ", file=sys.stderr)
    columns = ["Model", "Cited but not in the history", "Largest gap between parts and score", "Faithful"]
    columns += ["Cards with a cause in the graph", "Faithful after retraining"]
    print_table(f"Reasons for {USERS} users of MovieLens 1M", columns, rows)
    print(f"\nThe paths have {len(steps):,} steps; the database has {links_in_the_database(movielens, steps):,}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
