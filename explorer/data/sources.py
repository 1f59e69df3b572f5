"""From a user's files to a validated dataset and its report."""

import re
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ConfigDict

from explorer.data import columns, values, vocabulary
from explorer.data.dataset import Dataset
from explorer.data.draft import MOST_SKIPPED, Draft
from explorer.data.parts import Part, read_parts
from explorer.data.readers import credits, facts, items, movielens, ratings, recbole, references, users
from explorer.data.report import FileRead, Progress, Report, quietly
from explorer.data.tables import Table
from explorer.data.validator import validate
from explorer.errors import UserError

STARTER_FOLDER = Path(__file__).parent / "starter"
STARTER_TERMS = (
    "Ratings from MovieLens, by GroupLens, University of Minnesota: for research, with credit, and not for commercial "
    "use without their permission. They may be passed on under the same terms. Cite Harper and Konstan, “The MovieLens "
    "Datasets: History and Context”, ACM TiiS, 2015.\n\nThe credits, and the later films that nobody has rated, are "
    "model-written: a language model wrote them from memory, so they can hold mistakes."
)
# A table can refer to those before it.
_ORDER = ("items", "links", "users", "ratings", "credits", "entity links", "facts")


class Source(BaseModel):
    """Files, and how to read them."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    path: Path | None = None
    """A zip, a folder or a table, whose roles are recognised."""
    tables: dict[str, Path] = {}
    """Further files by role: ratings, items, users, credits, facts or links."""
    others: list[tuple[Path, str | None]] = []
    """Any number of further files, each with its role or None to have that recognised."""
    columns: dict[str, dict[str, str]] = {}
    """By role or by file name, the column for a field, where the usual names do not find it. "" means none."""
    noun: str | None = None
    liked_from: float | None = None
    decimal: values.Decimal | None = None
    dates: values.DateOrder | None = None

    @property
    def inputs(self) -> list[tuple[Path, str | None]]:
        # Whoever chooses the columns of the ratings has said what the one table is.
        first = [(self.path, "ratings" if "ratings" in self.columns else None)] if self.path else []
        return [*first, *((path, role) for role, path in self.tables.items()), *self.others]

    def chosen_columns(self, part: Part) -> dict[str, str]:
        return self.columns.get(part.table.file) or self.columns.get(part.role, {})


def read_source(
    source: Source, progress: Progress = quietly, existing: Dataset | None = None
) -> tuple[Dataset, Report, str]:
    """The dataset, its report and its terms of use. With `existing`, the layer to add to that."""
    parts, unread = gather(source, progress)
    if stray := set(source.columns) - {name for part in parts for name in (part.role, part.table.file)}:
        raise UserError(f"Columns are chosen for “{min(stray)}”, but no table was read as that.")
    mappings = [part.mapping(source.chosen_columns(part)) for part in parts]
    only_facts = {part.role for part in parts} == {"facts"}
    noun = source.noun or ("entity" if only_facts else _noun(parts, mappings))
    ontology = existing.ontology if existing else vocabulary.ontology_for(noun)
    draft = Draft(ontology, liked_from=source.liked_from, decimal=source.decimal, dates=source.dates, existing=existing)
    draft.columns_confirmed = any(part.role == "ratings" and "user" in source.chosen_columns(part) for part in parts)
    draft.report.notes += [f"Not read: {', '.join(unread[:20])}."] if unread else []
    for number, (part, mapping) in enumerate(zip(parts, mappings, strict=True)):
        progress(f"Checking {part.table.file}", 0.4 + 0.4 * number / len(parts))
        _add(draft, part, mapping, parts)
    progress("Merging and checking ids", 0.8)
    return validate(draft), draft.report, movielens.TERMS if any(part.is_movielens for part in parts) else ""


def gather(source: Source, progress: Progress = quietly) -> tuple[list[Part], list[str]]:
    """The source's tables in the order in which they are checked, and the names of the files left unread."""
    parts, unread = [], []
    for number, (path, role) in enumerate(source.inputs):
        if role not in (None, *_ORDER):
            raise UserError(f"“{role}” is not a kind of table. The kinds are: {', '.join(columns.FIELDS)} and links.")
        progress(f"Reading {path.name}", 0.4 * number / len(source.inputs))
        more, left = read_parts(path, role)
        parts += more
        unread += left
    if not parts:
        raise UserError("Choose a file to read.")
    return sorted(parts, key=_turn), unread


def read_starter() -> tuple[Dataset, Report, str]:
    names = {"ratings": "ratings.csv.gz", "items": "movies.csv", "credits": "credits.csv"}
    dataset, report, _ = read_source(Source(tables={role: STARTER_FOLDER / name for role, name in names.items()}))
    return dataset, report, STARTER_TERMS


def _noun(parts: list[Part], mappings: list[dict[str, str]]) -> str:
    """What the items are, going by the names of columns, then of files, and then by the credits."""
    chosen = [mapping.get(field, "") for mapping in mappings for field in ("item", "id", "name", "head")]
    fields = {field for part, mapping in zip(parts, mappings, strict=True) for field in mapping if part.role == "items"}
    for name in (*chosen, *(part.table.file for part in parts)):
        for noun in (*columns.ITEM_NOUNS, "artist"):
            if any(word.removesuffix("id").removesuffix("s") == noun for word in vocabulary.words(name).split()):
                return noun
    for part, mapping in zip(parts, mappings, strict=True):
        for field in {"role", "relation"} & set(mapping):
            fields |= {vocabulary.usual_field(name) or "" for name in part.table.rows[mapping[field]].unique()[:1000]}
    if fields & {"directors", "actors", "imdb_id", "tmdb_id"} or any("crew" in mapping for mapping in mappings):
        return "movie"
    return "book" if "authors" in fields or "isbn" in map(columns.plain, chosen) else "item"


def _fields(draft: Draft, part: Part, mapping: dict[str, str]) -> Table:
    """The part's table with its columns under their fields' names, entered in the report."""
    table = part.table
    if len(bad := table.misshapen):
        if table.strict or len(bad) > max(1, MOST_SKIPPED * len(table.rows)):
            raise UserError(f"{table.file}, line {bad[0]}: expected {len(table.header)} fields.")
        draft.report.add("skipped", table.file, f"it does not have {len(table.header)} fields", bad)
    unused = [column for column in table.header if column not in mapping.values()]
    rows = len(table.rows) + len(bad)
    draft.report.read.append(FileRead(file=table.file, role=part.role, rows=rows, columns=mapping, unused=unused))
    fields = pd.DataFrame({field: table.rows[column] for field, column in mapping.items()})
    # Files that were joined end to end repeat their header.
    is_header = pd.concat([fields[field] == column for field, column in list(mapping.items())[:3]], axis=1).all(axis=1)
    if (
        not table.strict
        and re.fullmatch(r"(grand )?totals?:?|sum|average", table.rows.iat[-1, 0].lower())
        and len(fields) > 1
    ):
        draft.report.add("skipped", table.file, "it is a row of totals", fields.index[-1:])
        fields, is_header = fields.iloc[:-1], is_header.iloc[:-1]
    return draft.skip(table.with_rows(fields), is_header & (not table.strict), "it repeats the header")


def _with_own_catalogue(draft: Draft, part: Part, mapping: dict[str, str], table: Table) -> Table:
    """A table of ratings may carry titles, years and genres on every row."""
    taken = {column for field, column in mapping.items() if field != "item"}
    found = columns.recognise("items", [column for column in part.table.header if column not in taken])
    found = {field: column for field, column in found.items() if field in ("name", "year", "genres", "authors")}
    by_title = found.get("name") == mapping["item"]
    # In a column such as "item" are ids, and a year beside them may well be the year of the rating.
    if not re.search(r"title|.name|^film$|^movie$|^book$", columns.plain(found.get("name", ""))):
        return table
    if by_title and table.rows["item"].str.isdigit().mean() > 0.5:
        return table
    described = part.table.rows.loc[table.rows.index]
    if by_title and "year" in found:
        year = " (" + values.years(described[found["year"]]).astype("str") + ")"
        undated = (table.rows["item"] != "") & ~table.rows["item"].str.contains(r"\(\d{4}\)$")
        table = table.with_rows(table.rows.assign(item=table.rows["item"] + year.where(undated).fillna("")))
    if not draft.items and not draft.existing:
        catalogue = pd.DataFrame({"id": table.rows["item"], **{field: described[col] for field, col in found.items()}})
        items.add_items(draft, table.with_rows(catalogue[catalogue["id"] != ""].drop_duplicates("id")))
        entry = draft.report.read[-1]
        entry.columns |= found
        entry.unused = [column for column in entry.unused if column not in found.values()]
    return table


def _turn(part: Part) -> tuple[float, int]:
    place = _ORDER.index("links") + 0.5 if _is_kaggle_catalogue(part) else _ORDER.index(part.role)
    return place, ("train", "valid", "test", None).index(part.split)


def _add(draft: Draft, part: Part, mapping: dict[str, str], parts: list[Part]) -> None:
    table = _fields(draft, part, mapping)
    has_movielens_ids = any("movieId" in other.table.header for other in parts)
    if _is_kaggle_catalogue(part):
        _add_kaggle_catalogue(draft, table, has_other_ids=bool(draft.items or draft.existing or has_movielens_ids))
    elif part.role == "items":
        items.add_items(draft, table)
    elif part.role == "links":
        items.add_links(draft, table)
    elif part.role == "users":
        users.add_users(draft, table)
    elif part.role == "ratings":
        ratings.add_ratings(draft, _with_own_catalogue(draft, part, mapping, table))
    elif part.role == "credits" and "crew" in mapping:
        credits.add_kaggle_credits(draft, table)
    elif part.role == "credits":
        outside = {"imdbid": "imdb_id", "tconst": "imdb_id", "tmdbid": "tmdb_id"}.get(columns.plain(mapping["item"]))
        credits.add_credits(draft, table, outside if has_movielens_ids or outside in draft.known_items() else None)
    elif part.role == "facts":
        _add_facts(draft, part, table, parts)


def _add_facts(draft: Draft, part: Part, table: Table, parts: list[Part]) -> None:
    if {other.role for other in parts} == {"facts"} and (not draft.existing or draft.ontology.item == facts.ENTITY):
        keeps_split = {other.split for other in parts} == {"train", "valid", "test"}
        facts.add_plain_graph(draft, table.with_rows(table.rows.assign(part=part.split)) if keeps_split else table)
    else:
        links = next((other.table for other in parts if other.role == "entity links"), None)
        facts.add_facts(draft, table, recbole.items_by_entity(links) if links else None)


def _is_kaggle_catalogue(part: Part) -> bool:
    kaggles = {"id", "production_companies", "original_title", "vote_average"}
    return part.role == "items" and kaggles <= set(part.table.header)


def _add_kaggle_catalogue(draft: Draft, table: Table, *, has_other_ids: bool) -> None:
    """Its ids are TMDb's. Beside MovieLens's, which look the same, they are matched through the links."""
    table = table.with_rows(table.rows.assign(tmdb_id=table.rows["id"]))
    if has_other_ids:
        matched = references.by_outside_id(draft.known_items(), table, "id", "tmdb_id")
        table = references.keep_matched(draft, matched, "id", table.rows["id"])
        table = table.with_rows(table.rows[~table.rows.index.duplicated()])
    items.add_items(draft, table)
