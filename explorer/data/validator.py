"""The one gate between any source and a dataset: it merges repeats and checks that every id leads somewhere."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from explorer.data import files
from explorer.data.dataset import Dataset, among
from explorer.data.draft import Draft
from explorer.data.layers import by_row, pair_codes
from explorer.data.ontology import Ontology
from explorer.data.report import Report
from explorer.data.tables import Table
from explorer.errors import UserError

_ITEMS = {"id": "str", "name": "str", "year": "Int64"}
_USERS = {"id": "str"}
_ENTITIES = {"kind": "str", "id": "str", "name": "str"}
_FACTS = {"head": "str", "relation": "str", "tail": "str", "order": "Int64"}
_RATINGS = {"user": "str", "item": "str", "value": "float32", "time": "Int64"}


def validate(draft: Draft) -> Dataset:
    """The dataset, or for an addition the layer: what is new, and the ids of the users and items that it rates."""
    for table in (*draft.items, *draft.users, *draft.entities, *draft.ratings):
        _check_lengths(table)
    if draft.existing:
        for tables, nodes in ((draft.items, draft.existing.items), (draft.users, draft.existing.users)):
            for table in tables:
                there = table.rows.index[among(table.rows["id"], nodes["id"])]
                draft.report.add("merged", table.file, "its id is in the dataset, which keeps its properties", there)
    items = _nodes(draft, draft.items, _ITEMS)
    users = _nodes(draft, draft.users, _USERS)
    ratings, users, items = _ratings(draft, users, items)
    items["name"] = items["name"].where(items["name"].fillna("") != "", _default_names(draft.ontology, items["id"]))
    entities = _stacked(draft.entities, _ENTITIES).drop_duplicates(["kind", "id"])
    facts = _facts(draft, items, entities)
    keys = entities["kind"] + ":" + entities["id"]
    used = among(keys, facts["head"]) | among(keys, facts["tail"]) | (draft.existing is None)
    if draft.existing:
        used &= ~among(keys, draft.existing.nodes.index)
    elif items.empty:
        raise UserError(f"There are no {draft.ontology.item.plural} in what was read.")
    frames = (frame.reset_index(drop=True) for frame in (items, users, entities[used], facts, ratings))
    return Dataset(draft.ontology, *frames, liked_from=_liked_from(draft, ratings["value"]))  # type: ignore[misc]


def validate_frames(unchecked: Dataset, source: str, liked_from: float | None = None) -> tuple[Dataset, Report]:
    """For a source without lines, such as a database. The frames may hold repeats, and plain ids in ratings."""

    def tables(frame: pd.DataFrame) -> list[Table]:
        return [Table(source, frame.set_axis(np.zeros(len(frame), dtype=int)))] if len(frame) else []

    ratings = unchecked.ratings.astype({"user": "str", "item": "str"})
    frames = map(tables, (unchecked.items, unchecked.users, unchecked.entities, unchecked.facts, ratings))
    draft = replace(Draft(unchecked.ontology, *frames), liked_from=liked_from)  # type: ignore[arg-type]
    draft.ratings = [draft.skip(table, table.rows["value"].isna(), "it has no rating") for table in draft.ratings]
    return validate(draft), draft.report


def _stacked(tables: list[Table], types: dict[str, str]) -> pd.DataFrame:
    """The tables' rows under one another, indexed by the table's number and the line."""
    frames = [table.rows for table in tables] or [pd.DataFrame(columns=list(types))]
    rows = pd.concat(frames, keys=range(len(frames))) if len(frames) > 1 else frames[0]
    return rows.reindex(columns=list(dict.fromkeys([*types, *rows.columns]))).astype(types).reset_index(drop=True)


def _report(draft: Draft, tables: list[Table], marked: np.ndarray, action: str, reason: str) -> None:
    """Reports the marked ones among the stacked rows, under their own files and lines."""
    start = 0
    for table in tables:
        lines = table.rows.index[marked[start : start + len(table.rows)]]
        draft.report.add(action, table.file, reason, lines)  # type: ignore[arg-type]
        start += len(table.rows)


def _check_lengths(table: Table) -> None:
    for column in {"id", "name", "user", "item"} & set(table.rows.columns):
        too_long = table.rows[column].astype("str").str.len() > files.LONGEST_NAME
        if too_long.any():
            limit = f"{files.LONGEST_NAME:,} characters"
            raise UserError(f"{table.file}, line {too_long.idxmax()}: an id or name is longer than the limit, {limit}.")


def _default_names(ontology: Ontology, ids: pd.Series) -> pd.Series:
    return ids.mask(ids.str.isdigit(), ontology.item.noun.capitalize() + " " + ids)


def _nodes(draft: Draft, tables: list[Table], types: dict[str, str]) -> pd.DataFrame:
    """One row for each id. Several files can describe a node, and the first to give a property wins."""
    for table in tables:
        repeated = table.rows.index[table.rows["id"].duplicated()]
        draft.report.add("merged", table.file, "its id is on an earlier row, whose values are kept", repeated)
    rows = _stacked(tables, types)
    return rows if rows["id"].is_unique else rows.groupby("id", sort=False, as_index=False).first()


def _ratings(draft: Draft, users: pd.DataFrame, items: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The latest rating of each pair, and the users and items with those added that only the ratings mention."""
    ratings = _stacked(draft.ratings, _RATINGS)[list(_RATINGS)]
    user_codes, user_ids = pd.factorize(ratings["user"])
    item_codes, item_ids = pd.factorize(ratings["item"])
    listed_users, listed_items = users["id"], items["id"]
    if draft.existing:
        listed_items = pd.concat([listed_items, draft.existing.items["id"]])
    if len(ratings) and len(listed_items):
        unlisted = ~among(item_ids, listed_items)
        _check_items_match(draft, unlisted.mean(), 1 - among(user_ids, listed_items).mean(), listed_items)
        reason = f"the {draft.ontology.item.noun} is not in the catalogue, so it is shown by its id"
        _report(draft, draft.ratings, unlisted[item_codes], "kept", reason)
    if len(ratings) and len(listed_users) and not draft.existing and not among(user_ids, listed_users).any():
        raise UserError(
            f"No user id in {draft.ratings[0].file} (such as “{user_ids[0]}”) "
            f"is in {draft.users[0].file} (such as “{listed_users.iloc[0]}”)."
        )
    users, ratings["user"] = _completed(users, user_ids, user_codes)
    items, ratings["item"] = _completed(items, item_ids, item_codes)
    superseded = _superseded(ratings)
    _report(draft, draft.ratings, superseded, "merged", "the user rated it again, and the latest rating is kept")
    if draft.existing and len(ratings):
        superseded |= _outdated(draft, ratings, draft.existing, ~superseded)
    return ratings[~superseded] if superseded.any() else ratings, users, items


def _check_items_match(draft: Draft, unlisted: float, unlisted_if_swapped: float, listed: pd.Series) -> None:
    table, noun = draft.ratings[0], draft.ontology.item.noun
    if unlisted > 0.05 and unlisted_if_swapped == 0 and not (draft.existing or table.strict or draft.columns_confirmed):
        hint = "Its user ids all are. Are two columns swapped? If not, choose them in the preview or with --map."
    else:
        hint = f"Its ids look like “{table.rows['item'].iloc[0]}”, and the catalogue's like “{listed.iloc[0]}”."
        if unlisted < 1:
            return
    raise UserError(f"{unlisted:.0%} of the {noun} ids in {table.file} are not in the catalogue. {hint}")


def _completed(nodes: pd.DataFrame, ids: pd.Index, codes: np.ndarray) -> tuple[pd.DataFrame, pd.Categorical]:
    missing = pd.DataFrame({"id": ids[~among(ids, nodes["id"])]})
    nodes = pd.concat([nodes, missing], ignore_index=True).astype(nodes.dtypes.to_dict())
    return nodes, by_row(pd.Index(nodes["id"]).get_indexer(ids)[codes], nodes)


def _superseded(ratings: pd.DataFrame) -> np.ndarray:
    """Which ratings have a later one for their pair. Without times, the lower row is the later."""
    pairs = pair_codes(ratings)
    superseded = np.zeros(len(pairs), dtype=bool)
    in_order = np.sort(pairs)
    repeated = in_order[1:][in_order[1:] == in_order[:-1]]
    if len(repeated):
        rows = np.flatnonzero(pd.Series(pairs).isin(repeated))
        times = ratings["time"].iloc[rows].fillna(np.iinfo(np.int64).min).to_numpy(np.int64)
        rows = rows[np.lexsort((times, pairs[rows]))]
        superseded[rows[:-1]] = pairs[rows[:-1]] == pairs[rows[1:]]
    return superseded


def _outdated(draft: Draft, ratings: pd.DataFrame, existing: Dataset, standing: np.ndarray) -> np.ndarray:
    """Which new ratings the dataset has already, in the same or a later form."""
    ends = {"user": existing.users, "item": existing.items}
    recoded = ratings.assign(**{end: ratings[end].cat.set_categories(pd.Index(ends[end]["id"])) for end in ends})
    pairs = np.where(recoded[list(ends)].notna().all(axis=1), pair_codes(recoded), -1)
    old = existing.ratings.set_axis(pair_codes(existing.ratings))
    old = old[old.index.isin(pairs)].reindex(pairs).set_axis(ratings.index)
    is_same = (old["value"] == ratings["value"]) & (old["time"] == ratings["time"]).fillna(ratings["time"].isna())
    outdated = (is_same | (old["time"] > ratings["time"]).fillna(False)).to_numpy(bool) & standing
    replacing = old["value"].notna().to_numpy() & ~outdated & standing
    _report(draft, draft.ratings, outdated, "merged", "the dataset has this rating already, or a later one")
    _report(draft, draft.ratings, replacing, "merged", "it replaces the user's earlier rating")
    return outdated


def _facts(draft: Draft, items: pd.DataFrame, entities: pd.DataFrame) -> pd.DataFrame:
    facts = _stacked(draft.facts, _FACTS)
    keys = [draft.ontology.item.label + ":" + items["id"], entities["kind"] + ":" + entities["id"]]
    if draft.existing:
        keys.append(draft.existing.nodes.index.to_series())
    known = pd.concat(keys)
    loose = ~(among(facts["head"], known) & among(facts["tail"], known))
    _report(draft, draft.facts, loose, "skipped", "one end of the fact is not in the dataset")
    ends = ["head", "relation", "tail"]
    earlier = draft.existing.facts[ends] if draft.existing else facts[ends].iloc[:0]
    repeated = pd.concat([earlier, facts[ends]]).duplicated().to_numpy()[len(earlier) :] & ~loose
    _report(draft, draft.facts, repeated, "merged", "the fact is there already")
    return facts[~loose & ~repeated]


def _liked_from(draft: Draft, values: pd.Series) -> float:
    """Four fifths of the way up the scale: 4 of 5, 8 of 10, 80 of 100, and 1 where the values are yes and no."""
    if draft.existing and len(draft.existing.ratings):
        return draft.existing.liked_from
    if values.empty:
        return 4.0 if draft.liked_from is None else draft.liked_from
    low, high = float(values.min()), float(values.max())
    if draft.liked_from is not None:
        if not draft.liked_from <= high:
            raise UserError(f"No rating would count as liked from {draft.liked_from:g}: the highest is {high:g}.")
        return draft.liked_from
    top = 100 if 20 < high < 100 else math.ceil(high)
    if low == high or (top == 1 and values.isin([low, high]).all()):
        liked_from = high
    else:
        liked_from = min(high, round(top / 2 if low < 0 < top else top * 0.8 if top > 0 else high, 2))
    if low < high:
        draft.report.notes.append(f"Ratings run from {low:g} to {high:g}; {liked_from:g} and up counts as liked.")
    return liked_from
