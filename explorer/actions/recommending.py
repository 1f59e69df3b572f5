"""Lists with reasons, and the questions that people ask about them."""

import io
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import pandas as pd

from explorer.actions.access import owner_only
from explorer.data import names, spreadsheet
from explorer.data import store as datasets
from explorer.data.dataset import split_key
from explorer.data.links import link_index
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.maps.spaces import space_of
from explorer.recommend import among, cards, everyone, lists, tastes
from explorer.recommend.cards import Card, Listing
from explorer.recommend.lists import Options
from explorer.recommend.profiles import Profile
from explorer.runs import store
from explorer.runs.arrays import arrays_of
from explorer.runs.loaded import load
from explorer.runs.run import Run

ANY = Options()


def recommend(
    info: DatasetInfo, run: Run, profile: Profile, options: Options = ANY, count: int = 10, *, explain: bool = True
) -> Listing:
    return _listing(info, run.id, profile, options, count, explain)


def why_not(
    info: DatasetInfo, run: Run, profile: Profile, item: str, options: Options = ANY, count: int = 10
) -> tuple[str, Card]:
    return cards.why_not(lists.rank(load(info, run), profile, options), item, count)


def taste(info: DatasetInfo, run: Run, profile: Profile) -> tastes.Taste:
    return tastes.taste_of(load(info, run), profile)


def users_by_type(info: DatasetInfo) -> dict[str, list[str]]:
    return tastes.users_by_type(datasets.load(info))


def guest(info: DatasetInfo, liked: list[str]) -> Profile:
    """A guest who gives the highest rating to each of these items, named by title or id."""
    return Profile(
        added=tuple({find(info, name, info.ontology.item.label): top_rating(info) for name in liked}.items())
    )


def find(info: DatasetInfo, name: str, kind: str) -> str:
    """The id of the one node of this kind that the name means."""
    return split_key(names.resolve(datasets.load(info), name, [kind]))[1]


@owner_only
def read_item_ids(info: DatasetInfo, path: Path) -> tuple[str, ...]:
    return among.read_item_ids(datasets.load(info), path.name, path.read_bytes())


def top_rating(info: DatasetInfo) -> float:
    return arrays_of(datasets.load(info)).scale.high


def best_known(info: DatasetInfo, count: int) -> list[str]:
    dataset = datasets.load(info)
    fame = link_index(dataset).popularity[: len(dataset.items)]
    return dataset.items["id"].iloc[(-fame).argsort(kind="stable")[:count]].tolist()


def audience(info: DatasetInfo, run: Run, item: str) -> everyone.Audience:
    return _audience(info, run.id, item)


def more_like(info: DatasetInfo, run: Run, item: str, count: int = 10) -> list[Card]:
    """By the run's vectors. A model without any gives the list of a guest who liked only this item."""
    if not run.has_vectors:
        return recommend(info, run, Profile(added=((item, top_rating(info)),)), count=count, explain=False).cards
    dataset = datasets.load(info)
    nearest = space_of(info, run).neighbours(dataset.item_key(item), count, items_only=True)
    if not nearest:
        raise UserError(f"{run.title} knows nothing of this {info.ontology.item.noun}. Try a model with the graph.")
    return [cards.plain_card(dataset, link_index(dataset).row_of[key], similarity) for key, similarity in nearest]


def all_lists(info: DatasetInfo, run: Run, count: int = 10, options: Options = ANY) -> pd.DataFrame:
    return everyone.all_lists(load(info, run), count, replace(options, evaluation=False))


def as_file(table: pd.DataFrame, suffix: str) -> bytes:
    if suffix.lower() == ".csv":
        return spreadsheet.to_csv(table)
    if suffix.lower() != ".parquet":
        raise UserError("Lists are written as .csv or .parquet.")
    table.to_parquet(content := io.BytesIO(), index=False)
    return content.getvalue()


@lru_cache(maxsize=256)
def _listing(info: DatasetInfo, run: str, profile: Profile, options: Options, count: int, explain: bool) -> Listing:
    return cards.listing(lists.rank(load(info, store.find(info, run)), profile, options), count, explain=explain)


@lru_cache(maxsize=16)
def _audience(info: DatasetInfo, run: str, item: str) -> everyone.Audience:
    return everyone.audience(load(info, store.find(info, run)), item)
