"""Users at a glance: the types that a reader can pick from, and one user's taste."""

from dataclasses import dataclass

import numpy as np

from explorer.data.dataset import Dataset
from explorer.data.links import per_dataset
from explorer.recommend.catalogue import catalogue_of
from explorer.recommend.profiles import Profile, ask
from explorer.runs.arrays import arrays_of
from explorer.runs.loaded import Loaded

TYPES = {
    "Random": "Anyone who liked at least three.",
    "Heavy": "The tenth who rated most.",
    "Light": "The tenth who rated least.",
    "Niche": "The tenth whose favourites are least known.",
    "Mainstream": "The tenth whose favourites are best known.",
}


@dataclass(frozen=True)
class Taste:
    """From the ratings that the model was given."""

    rated: int
    liked: dict[str, str]
    """Names by item id: the highest rated first, and of those the best known."""
    genres: list[tuple[str, float]]
    """The commonest among the liked items, with their shares."""
    attributes: list[str]


@per_dataset
def users_by_type(dataset: Dataset) -> dict[str, list[str]]:
    ratings = arrays_of(dataset).data.interactions
    liked = ratings.at_least(dataset.liked_from)
    likes = liked.user_counts()
    places = np.flatnonzero(likes >= min(3, likes.max(initial=0)))
    fame = np.bincount(liked.users, np.log1p(ratings.item_counts())[liked.items], len(likes)) / likes.clip(1)
    by_count, by_fame = (
        places[np.argsort(measure[places], kind="stable")] for measure in (ratings.user_counts(), fame)
    )
    tenth = max(1, len(places) // 10)
    # The first of all is a user in the middle, who is the best one to open a page on.
    typical_first = np.roll(by_count, -(len(places) // 2))
    groups = (typical_first, by_count[-tenth:], by_count[:tenth], by_fame[:tenth], by_fame[-tenth:])
    return {name: dataset.users["id"].iloc[group].tolist() for name, group in zip(TYPES, groups, strict=True)}


def taste_of(loaded: Loaded, profile: Profile) -> Taste:
    query, _ = ask(loaded, profile)
    history = query.history.take(loaded.places[query.history.items] >= 0)
    liked = history.at_least(min(loaded.liked_from, loaded.dataset.liked_from))
    places = loaded.places[liked.items[np.lexsort((-loaded.raters[liked.items], -liked.values))]]
    catalogue = catalogue_of(loaded.dataset)
    shares = catalogue.genres[places].sum(axis=0) / max(len(places), 1)
    genres = [
        (catalogue.genre_names[at], float(shares[at])) for at in np.argsort(-shares, kind="stable")[:4] if shares[at]
    ]
    codes = [] if query.attributes is None else query.attributes[0]
    attributes = [values[code] for values, code in zip(loaded.trained_on.attribute_values.values(), codes) if code >= 0]  # noqa: B905
    nodes = loaded.dataset.nodes.iloc[places]
    return Taste(len(history), dict(zip(nodes["id"], nodes["label"], strict=True)), genres, attributes)
