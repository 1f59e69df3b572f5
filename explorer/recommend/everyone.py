"""Questions about all users at once: everyone's list, and who would like an item."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from explorer.errors import UserError
from explorer.recommend.lists import Options, filtered_out
from explorer.recommend.profiles import ask_users
from explorer.runs.loaded import Loaded
from models.ranking import top_k

MOST_USERS_ASKED = 10_000
YARDSTICK_ITEMS = 48
BLOCK_USERS = 2048


@dataclass(frozen=True)
class Audience:
    users: pd.DataFrame
    """`id`, `keenness` and the attributes of users who have not rated the item, the keenest first."""
    sampled: bool

    def traits(self) -> list[str]:
        """What is more common in the keenest tenth than among them all."""
        keen, found = self.users.head(max(10, len(self.users) // 10)), []
        for name in self.users.columns.drop(["id", "keenness"]):
            counts = keen[name].value_counts()
            lift = (counts / len(keen) / self.users[name].value_counts(normalize=True))[counts[counts >= 10].index]
            if len(lift) and lift.max() >= 1.2:
                found.append(f"{name} {lift.idxmax()} ({lift.max():.1f} times as common)")
        return found


def all_lists(loaded: Loaded, count: int, options: Options) -> pd.DataFrame:
    """user, rank, item, title and score, for every user. Of the options, the filters and the graph's weight apply."""
    users, items = loaded.dataset.users, loaded.dataset.items
    query, rated = ask_users(loaded, np.arange(len(users)))
    barred = np.logical_or.reduce(list(filtered_out(loaded, options).values()))
    among = np.flatnonzero(~barred) if barred.any() else None
    best = top_k(loaded.model, query.weighted(options.graph_weight), count, rated, among)
    owners, ranks = np.nonzero(best.items >= 0)
    places = loaded.places[best.items[owners, ranks]]
    return pd.DataFrame(
        {
            "user": users["id"].array.take(owners),
            "rank": ranks + 1,
            "item": items["id"].array.take(places),
            "title": items["name"].array.take(places),
            "score": best.scores[owners, ranks],
        }
    )


def audience(loaded: Loaded, item_id: str) -> Audience:
    """Two users' scores are on different scales, so each is measured against their own scores for other items."""
    row, users = loaded.row(item_id), loaded.dataset.users
    if not loaded.raters[row] and not loaded.model.abilities.new_items:
        noun = loaded.dataset.ontology.item.noun
        raise UserError(f"Nobody has rated this {noun}, so {loaded.run.title} cannot tell. A model with the graph can.")
    random = np.random.default_rng(0)
    places = np.sort(random.permutation(len(users))[:MOST_USERS_ASKED])
    query, rated = ask_users(loaded, places)
    open_to_it = loaded.model.personal(query)
    open_to_it[rated.users[rated.items == row]] = False
    others = random.permutation(np.flatnonzero(loaded.raters))[:YARDSTICK_ITEMS]
    keenness = np.zeros(len(places))
    for start in range(0, len(places), BLOCK_USERS):
        block = np.arange(start, min(start + BLOCK_USERS, len(places)))
        scores = np.ma.masked_invalid(loaded.model.score(query.take(block), np.append(others, row)))
        keenness[block] = ((scores[:, -1] - scores.mean(axis=1)) / scores.std(axis=1)).filled(np.nan)
    found = users.iloc[places].assign(keenness=keenness)[open_to_it & np.isfinite(keenness)]
    return Audience(found.sort_values("keenness", ascending=False, kind="stable"), len(places) < len(users))
