"""The usual names of columns, and which column of a table holds which field."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from explorer.errors import UserError

ITEM_NOUNS = (
    "movie",
    "film",
    "book",
    "track",
    "song",
    "album",
    "game",
    "product",
    "article",
    "video",
    "recipe",
    "show",
)
_USER_NOUNS = ("user", "customer", "member", "reader", "viewer", "listener", "reviewer", "visitor", "client", "rater")

_ITEM_IDS = (
    *(f"{noun}id" for noun in ("item", *ITEM_NOUNS)),
    "iid",
    "isbn",
    "asin",
    "sku",
    "imdbid",
    "tconst",
    "tmdbid",
)
_ITEMS = ("item", *ITEM_NOUNS)
_TITLES = ("title", *(f"{noun}{word}" for noun in _ITEMS for word in ("title", "name")), "primarytitle")
_USERS = (*(f"{noun}id" for noun in _USER_NOUNS), "uid", *_USER_NOUNS, "username")
_ITEM_REFERENCES = (*_ITEM_IDS, *_ITEMS, *_TITLES)

# For each role, its fields and their usual names, the likeliest first.
FIELDS: dict[str, dict[str, tuple[str, ...]]] = {
    "ratings": {
        "user": _USERS,
        "item": (*_ITEM_REFERENCES, "artistid", "artist"),
        "rating": (
            *("rating", "ratings", "stars", "score", "yourrating", "userrating", "starrating", "overall", "grade"),
            *(f"{noun}rating" for noun in _ITEMS),
            *("rate", "vote", "value", "liked", "like", "label"),
        ),
        "plays": ("plays", "playcount", "count", "clicks", "views", "listens", "weight", "quantity", "hours"),
        "time": (
            *("timestamp", "time", "datetime", "date", "ratedat", "daterated", "ratingdate", "createdat", "ts"),
            *("unixreviewtime", "watchedat", "playedat", "eventtime", "tstamp"),
        ),
    },
    "items": {
        "id": (*_ITEM_IDS, "id", *_ITEMS, *_TITLES),
        "name": (*_TITLES, "name", "originaltitle", "label", *_ITEMS),
        "year": (
            *("year", "releaseyear", "originalpublicationyear", "publicationyear", "yearofpublication"),
            *("startyear", "releasedate", "released", "published"),
        ),
        "imdb_id": ("imdbid", "tconst", "imdb"),
        "tmdb_id": ("tmdbid", "tmdb"),
        "genres": ("genres", "genre", "class"),
        "categories": ("categories", "category"),
        "authors": ("authors", "author", "bookauthor"),
        "directors": ("directors", "director", "directedby"),
        "writers": ("writers", "writer", "writtenby"),
        "actors": ("actors", "cast", "actor", "starring"),
        "artists": ("artists", "artist"),
        "studios": ("studios", "studio", "companies", "productioncompanies"),
        "publishers": ("publishers", "publisher"),
        "brands": ("brands", "brand"),
        "countries": ("countries", "country", "productioncountries"),
        "keywords": ("keywords", "tags"),
    },
    "users": {"id": (*_USERS, "id")},
    "credits": {
        "item": _ITEM_REFERENCES,
        "role": ("role", "job", "category", "credit", "department"),
        "person": ("personid", "nconst", "nameid"),
        "name": ("name", "personname", "person", "primaryname", "fullname"),
        "order": ("order", "ordering", "billing", "position", "castorder"),
    },
    "facts": {
        "head": ("head", "headid", "subject", "source", "from", "h", "s", *_ITEM_REFERENCES),
        "relation": ("relation", "relationid", "predicate", "relationship", "type", "property", "rel", "r", "p"),
        "tail": ("tail", "tailid", "object", "target", "to", "t", "o", "value", "entity"),
        "order": ("order",),
    },
}
REQUIRED = {
    "ratings": ("user", "item"),
    "items": ("id",),
    "users": ("id",),
    "credits": ("item", "role", "name"),
    "facts": ("head", "relation", "tail"),
}
_IN_ORDER = {"ratings": ("user", "item", "rating", "time"), "facts": REQUIRED["facts"], "items": ("id", "name")}
_USUAL = {name for fields in FIELDS.values() for names in fields.values() for name in names if len(name) > 1}


def plain(name: str) -> str:
    """`User-ID`, `user_id:token` and `userId` are all `userid`, and `Rating (1-5)` is `rating`."""
    return re.sub(r":(token|float)(_seq)?$|\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", name).strip().casefold())


def usual_names(cells: Sequence[str]) -> int:
    return len({plain(cell) for cell in cells if len(cell) < 100} & _USUAL)


def numbered(width: int) -> list[str]:
    """The names of the columns of a table without a header."""
    return [f"column {number}" for number in range(1, width + 1)]


def recognise(role: str, header: Sequence[str]) -> dict[str, str]:
    """The column for each field that has one under a usual name."""
    if list(header) == numbered(len(header)):
        return dict(zip(_IN_ORDER.get(role, ()), header, strict=False))
    by_name = {plain(column): column for column in reversed(header)}
    found = {field: next((by_name[n] for n in names if n in by_name), None) for field, names in FIELDS[role].items()}
    return {field: column for field, column in found.items() if column}


def match(role: str, file: str, header: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The recognised columns, corrected by `chosen`, in which an empty name means that the field has none."""
    by_name = dict(zip(map(str, range(1, len(header) + 1)), header, strict=True))
    by_name |= {column.casefold(): column for column in header} | {column: column for column in header}
    listed = ", ".join(header[:30])
    corrected = {}
    for field, name in chosen.items():
        if field not in FIELDS[role]:
            raise UserError(f"A table of {role} has no field “{field}”. Its fields are: {', '.join(FIELDS[role])}.")
        if name:
            if not (column := by_name.get(name) or by_name.get(name.casefold())):
                raise UserError(f"{file} has no column “{name}”. Its columns are: {listed}.")
            corrected[field] = column
    mapping = {
        field: column
        for field, column in recognise(role, header).items()
        if field not in chosen and (column not in corrected.values() or role == "items")
    } | corrected
    for field in REQUIRED[role]:
        if field not in mapping:
            raise UserError(
                f"{file} has no column for the {field} of its {role}. Its columns are: {listed}. "
                f"Choose one in the preview, or with --map {role}.{field}=COLUMN."
            )
    if role != "items" and len(set(mapping.values())) < len(mapping):
        raise UserError(f"One column of {file} is chosen for two fields. Each field needs its own.")
    return mapping
