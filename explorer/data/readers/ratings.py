"""Ratings, plays and clicks."""

import pandas as pd

from explorer.data import values
from explorer.data.draft import Draft
from explorer.data.readers import references
from explorer.data.tables import Table
from explorer.errors import UserError

HIGHEST_RATING = 100


def add_ratings(draft: Draft, table: Table) -> None:
    for field in ("user", "item"):
        table = table.with_rows(table.rows.assign(**{field: values.ids(table.rows[field], table.file)}))
        table = draft.skip(table, table.rows[field] == "", f"it has no {field}")
    table = _with_times(draft, _with_values(draft, table))
    rows = table.rows[["user", "item", "value", "time"]]
    if draft.items or draft.existing:
        rows = rows.assign(item=references.item_ids(draft.known_items(), rows["item"]).fillna(rows["item"]))
    draft.ratings.append(table.with_rows(rows))


def _with_values(draft: Draft, table: Table) -> Table:
    field = next((field for field in ("rating", "plays") if field in table.rows), None)
    if field is None:
        draft.report.notes.append(f"{table.file} has no rating column, so every row counts as liked.")
        return _check_scale(draft, table.with_rows(table.rows.assign(value=1.0)))
    # A count only has to be above zero, which it is with either decimal mark.
    amounts = values.numbers(
        table.rows[field], table.file, table.separator, "point" if field == "plays" else draft.decimal
    )
    table = table.with_rows(table.rows.assign(value=amounts))
    table = draft.skip(table, amounts.isna(), f"the {field} column holds no number", field)
    if field == "plays":
        unplayed = table.rows["value"] <= 0
        draft.report.add("skipped", table.file, "it counts no plays", table.rows.index[unplayed])
        draft.report.notes.append(f"{table.file} holds counts, not ratings, so every row above 0 counts as liked.")
        table = table.with_rows(table.rows[~unplayed].assign(value=1.0))
    return _check_scale(draft, table)


def _check_scale(draft: Draft, table: Table) -> Table:
    """A stray 45 among five stars would move the scale, and a swapped column would pass for one."""
    ratings = table.rows["value"]
    if ratings.empty:
        raise UserError(f"{table.file} has no row with a count above 0.")
    if draft.existing and len(draft.existing.ratings):
        known = draft.existing.ratings["value"]
        low, high = min(known.min(), 0), max(known.max(), draft.existing.liked_from / 0.8 if known.max() > 1 else 1)
        if "rating" not in table.rows and known.max() > 1:
            raise UserError(f"{table.file} has no rating column, and this dataset has ratings up to {high:g}.")
        shown = "rating" if "rating" in table.rows else None
        return draft.skip(
            table, ~ratings.between(low, high), f"the rating is off this dataset's scale, up to {high:g}", shown
        )
    if draft.liked_from is not None or "rating" not in table.rows:
        return table
    middle = ratings.median()
    if abs(middle) > HIGHEST_RATING or (ratings.nunique() > 20 and middle > 10 and _has_stars_for_ids(table.rows)):
        raise UserError(
            f"{table.file}, line {ratings.abs().idxmax()}: {ratings.abs().max():.15g} does not look like a rating. "
            "Are two columns swapped? For counts, use --map ratings.plays=COLUMN; for such a scale, --liked-from."
        )
    # One odd value among a handful says little. Among many, a rare or a distant one is a slip or a code for "none".
    few = max(len(ratings) > 5, len(ratings) / 100)
    if 0 < (ratings < 0).sum() <= few:
        table = draft.skip(table, ratings < 0, "the rating is negative, unlike the others", "rating")
    sizes = table.rows["value"].abs()
    for top in (5, 10):
        beyond = sizes > top
        if beyond.mean() < 0.002 or (beyond.sum() <= few and sizes[beyond].min() > 2 * top):
            break
    else:
        top, beyond = HIGHEST_RATING, sizes > HIGHEST_RATING
    return draft.skip(table, beyond, f"the rating is off the others' scale, up to {top}", "rating")


def _has_stars_for_ids(rows: pd.DataFrame) -> bool:
    return any(rows[field].str.fullmatch(r"[0-5]([.,][05])?").all() for field in ("user", "item"))


def _with_times(draft: Draft, table: Table) -> Table:
    rows = table.rows
    if "time" not in rows:
        return table.with_rows(rows.assign(time=pd.Series(pd.NA, index=rows.index, dtype="Int64")))
    times = values.times(rows["time"], table.file, table.separator, draft.dates)
    if times.hasnans:
        unread = times.isna() & (~rows["time"].isin(values.BLANKS) | table.strict)
        if table.strict or unread.sum() > max(1, len(rows) / 5):
            draft.skip(table, unread, "the time cannot be read", "time")
        draft.report.add("kept", table.file, "the time cannot be read, so the rating has none", rows.index[unread])
    return table.with_rows(rows.assign(time=times))
