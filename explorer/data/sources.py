"""From a user's files to a validated dataset and its report."""

from dataclasses import replace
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
    columns: dict[str, dict[str, str]] = {}
    """By role, the column for a field, where the usual names do not find it. "" means none."""
    noun: str | None = None
    liked_from: float | None = None
    decimal: values.Decimal | None = None
    dates: values.DateOrder | None = None


def read_source(
    source: Source, progress: Progress = quietly, existing: Dataset | None = None
) -> tuple[Dataset, Report, str]:
    """The dataset, its report and its terms of use. With `existing`, the layer to add to that."""
    parts, unread = gather(source, progress)
    for role in set(source.columns) - {part.role for part in parts}:
        raise UserError(f"Columns are chosen for “{role}”, but no table was read as that.")
    mappings = [part.mapping(source.columns.get(part.role, {})) for part in parts]
    plain_graph = {part.role for part in parts} == {"facts"} and (
        existing is None or existing.ontology.item == facts.ENTITY
    )
    noun = source.noun or ("entity" if plain_graph else _noun(parts, mappings))
    ontology = existing.ontology if existing else vocabulary.ontology_for(noun)
    draft = Draft(ontology, liked_from=source.liked_from, decimal=source.decimal, dates=source.dates, existing=existing)
    draft.report.notes += [f"Not read: {', '.join(unread[:20])}."] if unread else []
    item_of = next((recbole.items_by_entity(part.table) for part in parts if part.role == "entity links"), None)
    kaggle_catalogues = []
    for number, (part, mapping) in enumerate(zip(parts, mappings, strict=True)):
        progress(f"Checking {part.table.file}", 0.4 + 0.4 * number / len(parts))
        table = _fields(draft, part, mapping)
        if part.role == "items" and _is_kaggle_catalogue(part.table):
            kaggle_catalogues.append(table.with_rows(table.rows.assign(tmdb_id=table.rows["id"])))
        elif part.role in ("items", "links", "users"):
            {"items": items.add_items, "links": items.add_links, "users": users.add_users}[part.role](draft, table)
        if number + 1 == sum(other.role in ("items", "links") for other in parts):
            _add_kaggle_catalogues(draft, kaggle_catalogues, parts)
        if part.role == "ratings":
            ratings.add_ratings(draft, _with_own_catalogue(draft, part, mapping, table))
        elif part.role == "credits":
            _add_credits(draft, table, mapping["item"])
        elif part.role == "facts" and plain_graph:
            keeps_split = {other.split for other in parts} == {"train", "valid", "test"}
            facts.add_plain_graph(draft, table.with_rows(table.rows.assign(part=part.split)) if keeps_split else table)
        elif part.role == "facts":
            facts.add_facts(draft, table, item_of)
    confirmed = "user" in source.columns.get("ratings", {})
    draft.ratings = [replace(table, strict=table.strict or confirmed) for table in draft.ratings]
    progress("Merging and checking ids", 0.8)
    return validate(draft), draft.report, movielens.TERMS if any(part.is_movielens for part in parts) else ""


def gather(source: Source, progress: Progress = quietly) -> tuple[list[Part], list[str]]:
    """The source's tables in the order in which they are checked, and the names of the files left unread."""
    paths: list[tuple[str | None, Path]] = [(None, source.path)] if source.path else []
    parts, unread = [], []
    for number, (role, path) in enumerate(paths := [*paths, *source.tables.items()]):
        if role not in (None, *_ORDER):
            raise UserError(f"“{role}” is not a kind of table. The kinds are: {', '.join(columns.FIELDS)} and links.")
        progress(f"Reading {path.name}", 0.4 * number / len(paths))
        more, left = read_parts(path, role)
        parts, unread = parts + more, unread + left
    if not parts:
        raise UserError("Choose a file to read.")
    return sorted(parts, key=lambda part: (_ORDER.index(part.role), part.split != "train")), unread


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
            fields |= {vocabulary.usual_field(name) for name in part.table.rows[mapping[field]].unique()[:1000]}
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
    return draft.skip(table.with_rows(fields), is_header & (not table.strict), "it repeats the header")


def _with_own_catalogue(draft: Draft, part: Part, mapping: dict[str, str], table: Table) -> Table:
    """A table of ratings may carry titles, years and genres on every row."""
    taken = {column for field, column in mapping.items() if field != "item"}
    found = columns.recognise("items", [column for column in part.table.header if column not in taken])
    found = {field: column for field, column in found.items() if field in ("name", "year", "genres", "authors")}
    by_title = found.get("name") == mapping["item"]
    if "name" not in found or columns.plain(found["name"]) in ("name", "label") or part.table.header[0] == "column 1":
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


def _is_kaggle_catalogue(table: Table) -> bool:
    return {"id", "production_companies", "original_title", "vote_average"} <= set(table.header)


def _add_kaggle_catalogues(draft: Draft, catalogues: list[Table], parts: list[Part]) -> None:
    """Their ids are TMDb's. Beside MovieLens's ids, they are matched through the links."""
    has_other_ids = draft.items or draft.existing or any("movieId" in part.table.header for part in parts)
    for table in catalogues:
        if has_other_ids:
            matched = references.by_outside_id(draft.known_items(), table, "id", "tmdb_id")
            table = references.keep_matched(draft, matched, "id", table.rows["id"])
            table = table.with_rows(table.rows[~table.rows.index.duplicated()])
        items.add_items(draft, table)


def _add_credits(draft: Draft, table: Table, item_column: str) -> None:
    if "crew" in table.rows:
        credits.add_kaggle_credits(draft, table)
    else:
        outside = {"imdbid": "imdb_id", "tconst": "imdb_id", "tmdbid": "tmdb_id"}.get(columns.plain(item_column))
        has_other_ids = outside in draft.known_items() or any(
            read.columns.get("item") == "movieId" for read in draft.report.read
        )
        credits.add_credits(draft, table, outside if has_other_ids else None)
