"""Which table is which: the files of a source, each read and given its role."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from explorer.data import columns, files
from explorer.data.files import InputFile
from explorer.data.readers import credits, movielens, recbole, users
from explorer.data.tables import Table, read_fixed, read_table
from explorer.data.workbooks import sheet_names
from explorer.errors import UserError

_BY_NAME = {
    "ratings": r"ratings?|interactions|plays|clicks|views|events|reviews",
    "links": r"links",
    "credits": r"credits|principals",
    "facts": r"facts|triples|kg",
    "users": r"users|customers",
    "items": "|".join(f"{noun}s" for noun in ("item", *columns.ITEM_NOUNS)) + r"|catalog(ue)?",
}
_TABLES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".parquet", ".pq", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_SPLIT = re.compile(r"(train|valid|test)\.(txt|tsv)")


@dataclass(frozen=True)
class Part:
    role: str
    """ratings, items, users, credits, facts, links (to outside ids), or RecBole's entity links."""
    table: Table
    split: str | None = None
    """For a benchmark's triples: train, valid or test."""
    is_movielens: bool = False

    @property
    def fields_role(self) -> str:
        return "items" if self.role == "links" else self.role

    def mapping(self, chosen: Mapping[str, str]) -> dict[str, str]:
        """The column for each field that is read."""
        table = self.table
        if self.role == "entity links":
            return {column: column for column in table.header}
        if self.role == "credits" and credits.is_kaggle(table):
            return {"item": "movie_id" if "movie_id" in table.header else "id", "cast": "cast", "crew": "crew"}
        is_own_export = {"Letterboxd URI", "Const"} & set(table.header) and not chosen
        if self.role == "ratings" and is_own_export and "user" not in columns.recognise("ratings", table.header):
            raise UserError(
                f"{table.file} is one person's ratings. Give it to “What would I get?” on the Recommend page."
            )
        mapping = columns.match(self.fields_role, table.file, table.header, chosen)
        if self.role == "users":
            return users.attribute_columns(table, mapping["id"]) | mapping
        if self.role == "ratings" and not {"rating", "plays"} & {*mapping, *chosen}:
            _check_no_ratings(table, set(mapping.values()))
        return mapping


def _check_no_ratings(table: Table, used: set[str]) -> None:
    """Ratings under a name that is not recognised would otherwise all count as liked, the worst ones too."""
    for column in table.header:
        cells = table.rows[column].iloc[:1000]
        if column not in used and cells.nunique() > 1 and cells.str.fullmatch(r"(10|[0-9])([.,][0-9])?|").all():
            raise UserError(
                f"The column “{column}” of {table.file} looks like ratings. Choose it in the preview or with "
                f"--map ratings.rating={column}, or say with --map ratings.rating= that there are none."
            )


def read_parts(path: Path, role: str | None = None) -> tuple[list[Part], list[str]]:
    """The tables at a path, and the names of the files that were left unread. `role` is for a single table."""
    found = files.files_in(path)
    if len(found) == 1:
        return _read(found[0], role or _role_by_format(found[0]), alone=role is not None), []
    roles = {file: _role_by_format(file) or _role_by_name(file.plain_name) for file in found}
    named = _first_choices({file: role for file, role in roles.items() if role})
    parts = [part for file, role in named.items() for part in _read(file, role, alone=True)]
    unread = [file for file in found if file not in named]
    # Beside a table of ratings, another with users and items is something else, such as MovieLens's tags.
    if not any(part.role == "ratings" or part.split for part in parts):
        for file in [file for file in unread if file.plain_name.endswith(_TABLES) and "readme" not in file.plain_name]:
            parts += _read(file, None, alone=True)
            unread.remove(file)
    if not parts:
        raise UserError(f"{path.name} holds no table that Reelgraph reads: {', '.join(f.name for f in found[:8])}.")
    if {"ratings.csv", "movies.csv", "links.csv", "tags.csv"} <= {file.plain_name for file in found}:
        parts = [replace(part, table=replace(part.table, strict=True), is_movielens=True) for part in parts]
    return parts, [file.name for file in unread]


def role_by_content(table: Table) -> str:
    """What the columns say for certain, else what the file's name says, else the likeliest."""
    named = _role_by_name(table.file.lower())
    if table.header == columns.numbered(len(table.header)):
        are_triples = len(table.header) == 3 and table.rows.iloc[:100, 1].str.contains("[A-Za-z]").all()
        return named or (
            "facts" if are_triples and not table.rows.iloc[:100, 2].str.fullmatch(r"[\d.,]+").all() else "ratings"
        )
    if credits.is_kaggle(table):
        return "credits"
    found = {role: columns.recognise(role, table.header) for role in columns.FIELDS}
    lists_items = "id" in found["items"] and table.rows[found["items"]["id"]].iloc[:1000].duplicated().mean() < 0.05
    for role in ("ratings", "credits", "facts"):
        # A catalogue can have a name, and a category or a type, but it has one row for each item.
        is_catalogue = role != "ratings" and lists_items and len(table.header) > 3 and named != role
        if set(columns.REQUIRED[role]) <= set(found[role]) and not is_catalogue:
            return role
    if named:
        return named
    if (
        "user" in found["ratings"]
        and "rating" not in found["ratings"]
        and table.rows[found["ratings"]["user"]].is_unique
    ):
        return "users"
    return "items" if lists_items and "name" in found["items"] and "user" not in found["ratings"] else "ratings"


def _role_by_format(file: InputFile) -> str | None:
    if file.plain_name in movielens.FILES:
        return movielens.FILES[file.plain_name][0]
    return "facts" if _SPLIT.fullmatch(file.plain_name) else recbole.ROLES.get(PurePath(file.plain_name).suffix)


def _role_by_name(name: str) -> str | None:
    if not name.removesuffix(".gz").endswith(_TABLES):
        return None
    words = re.split(r"[\W_]+", name)
    return next((role for role, usual in _BY_NAME.items() if any(re.fullmatch(usual, word) for word in words)), None)


def _first_choices(roles: dict[InputFile, str]) -> dict[InputFile, str]:
    """Leaves out a sample that lies beside the whole, such as ratings_small.csv beside ratings.csv."""
    stems = {file.plain_name.partition(".")[0] for file in roles}
    samples = {f"{stem}_{word}" for stem in stems for word in ("small", "sample")}
    return {file: role for file, role in roles.items() if file.plain_name.partition(".")[0] not in samples}


def _read(file: InputFile, role: str | None, *, alone: bool) -> list[Part]:
    """One table, or for a workbook that is not to be read `alone`, each sheet that is named after a role."""
    content, name = file.read(), file.name
    if role and file.plain_name in movielens.FILES:
        return [Part(role, movielens.read_file(name, file.plain_name, content), is_movielens=True)]
    if role and PurePath(file.plain_name).suffix in recbole.ROLES:
        return [Part(role, recbole.read_file(name, content))]
    if role == "facts" and (split := _SPLIT.fullmatch(file.plain_name)):
        return [Part(role, read_fixed(name, content, "\t", ["head", "relation", "tail"]), split=split[1])]
    sheets = {sheet: _role_by_name(f"{sheet.lower()}.csv") for sheet in sheet_names(name, content)}
    wanted = {sheet: its for sheet, its in sheets.items() if its and (its == role or not alone)}
    if len(sheets) > 1 and wanted:
        return [Part(its, read_table(f"{name}, sheet {sheet}", content, sheet=sheet)) for sheet, its in wanted.items()]
    table = read_table(name, content)
    return [Part(role or role_by_content(table), table)]
