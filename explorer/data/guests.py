"""A person's own Letterboxd or IMDb export, as ratings of a dataset's items. Nothing of it is stored."""

import io
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from explorer.data import columns, files, values
from explorer.data.dataset import Dataset
from explorer.data.matching import comparable, near_year
from explorer.data.tables import Table, read_table
from explorer.errors import UserError

LARGEST_EXPORT = 50_000_000
_COLUMNS = {
    "imdb_id": ("const",),
    "title": ("title", "name"),
    "original_title": ("originaltitle",),
    "year": ("year",),
    "type": ("titletype",),
    "rating": ("yourrating", "rating"),
}


@dataclass(frozen=True)
class Miss:
    line: int
    title: str
    reason: str


@dataclass(frozen=True)
class Profile:
    ratings: dict[str, float] = field(default_factory=dict)
    """By item id, on the dataset's scale."""
    misses: list[Miss] = field(default_factory=list)


def read_profile(dataset: Dataset, name: str, content: bytes) -> Profile:
    """Matches by IMDb id, else by title and year. `content` is the CSV, or Letterboxd's whole zip."""
    table = read_table(*_ratings_file(name, content))
    rows = _rows(table)
    top = 10 if "yourrating" in map(columns.plain, table.header) else 5
    shares = values.numbers(rows["rating"], table.file, table.separator) / top
    on_scale, catalogue = _on_scale(dataset, shares), _Catalogue(dataset)
    profile = Profile(
        misses=[Miss(line, "", f"it does not have {len(table.header)} fields") for line in table.misshapen]
    )
    for line, row in rows.to_dict("index").items():
        found = catalogue.find(row)
        if not 0 < shares[line] <= 1:
            reason = f"it has no rating of up to {top}"
        elif len(found) != 1:
            reason = f"{len(found)} {dataset.ontology.item.plural} fit" if found else "it is not in this dataset"
        elif np.isnan(on_scale[line]):
            reason = "this dataset records only what people liked"
        else:
            profile.ratings[found[0]] = round(float(on_scale[line]), 3)
            continue
        profile.misses.append(Miss(line, f"{row['title']} ({row['year']})" if row["year"] else row["title"], reason))
    return profile


def _ratings_file(name: str, content: bytes) -> tuple[str, bytes]:
    files.check_size(name, len(content), LARGEST_EXPORT)
    if not content.startswith(b"PK\x03\x04"):
        return name, content
    with files.refusing_damage(name), zipfile.ZipFile(io.BytesIO(content)) as archive:
        files.check_archive(name, archive, LARGEST_EXPORT)
        inside = [entry for entry in archive.namelist() if entry.rpartition("/")[2] == "ratings.csv"]
        return ("ratings.csv", archive.read(min(inside, key=len))) if inside else (name, content)


def _rows(table: Table) -> pd.DataFrame:
    by_name = {columns.plain(column): column for column in table.header}
    found = {field: next((by_name[n] for n in names if n in by_name), None) for field, names in _COLUMNS.items()}
    if not found["rating"] or not found["title"]:
        raise UserError(
            f"{table.file} is not an export of ratings from Letterboxd or IMDb: it lacks a title or a rating column. "
            f"Its columns are: {', '.join(table.header[:15])}."
        )
    rows = pd.DataFrame({field: table.rows[column] if column else "" for field, column in found.items()})
    return rows.assign(year=values.years(rows["year"]).fillna(0), imdb_id=values.imdb_ids(rows["imdb_id"]).fillna(""))


def _on_scale(dataset: Dataset, shares: pd.Series) -> pd.Series:
    """Four fifths of the export's scale becomes the value from which the dataset counts a rating as liked."""
    known, liked = dataset.ratings["value"], dataset.liked_from
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.5, 5.0)
    if liked == high:
        return pd.Series(np.where(shares >= 0.8, high, low if low < high else np.nan), index=shares.index)
    return pd.Series(np.interp(shares, [0, 0.8, 1], [min(0, low), liked, high]).clip(low), index=shares.index)


class _Catalogue:
    def __init__(self, dataset: Dataset) -> None:
        items = dataset.items.reindex(columns=["id", "name", "year", "other_title", "imdb_id"]).astype(object)
        self.by_imdb_id: dict[str, str] = {}
        self.by_title: dict[str, list[tuple[str, int | None, str]]] = defaultdict(list)
        for id_, name, year, other_title, imdb_id in items.where(items.notna(), "").itertuples(index=False):
            self.by_imdb_id.setdefault(imdb_id, id_)
            for title in filter(None, (name, other_title)):
                self.by_title[comparable(title)].append((id_, year or None, imdb_id))

    def find(self, row: dict) -> list[str]:
        if row["imdb_id"] and row["imdb_id"] in self.by_imdb_id:
            return [self.by_imdb_id[row["imdb_id"]]]
        if any(word in row["type"].lower() for word in ("series", "episode", "game")):
            return []
        titled = [
            entry for title in (row["title"], row["original_title"]) for entry in self.by_title[comparable(title)]
        ]
        # An item with another IMDb id is another film, whatever its title.
        candidates = [(id_, year) for id_, year, imdb_id in titled if not (imdb_id and row["imdb_id"])]
        undated = {id_ for id_, year in candidates if not (year and row["year"])}
        return near_year(row["year"], candidates) or sorted(undated)
