"""The starter set's files are well formed, and its model-written credits are accurate."""

import csv
import gzip
import io
import re
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
STARTER = ROOT / "explorer" / "data" / "starter"
REFERENCE = ROOT.parent / "shared" / "data" / "ml-1m-credits"
HEADERS = {
    "ratings.csv.gz": "userId,movieId,rating,timestamp",
    "movies.csv": "movieId,title,genres",
    "credits.csv": "movieId,role,person_id,name,order",
}
LATER_IDS = {f"new-{number:02}" for number in range(1, 41)}

Rows = list[dict[str, str]]


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode("utf-8")


def read_rows(path: Path) -> Rows:
    return list(csv.DictReader(io.StringIO(read_text(path))))


def fold(name: str) -> str:
    """Reduce a name to its letters and digits, without case or accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", name).casefold() if c.isalnum())


def compare(ours: Rows, reference: Rows) -> tuple[Rows, Rows]:
    """Split our credits into confirmed and unconfirmed, where the reference has film and role."""
    listed: dict[tuple[str, str], set[str]] = defaultdict(set)
    for row in reference:
        listed[row["movieId"], row["role"]].add(fold(row["name"]))
    confirmed: Rows = []
    unconfirmed: Rows = []
    for row in ours:
        if names := listed.get((row["movieId"], row["role"])):
            (confirmed if fold(row["name"]) in names else unconfirmed).append(row)
    return confirmed, unconfirmed


@pytest.fixture(scope="module")
def ratings() -> Rows:
    return read_rows(STARTER / "ratings.csv.gz")


@pytest.fixture(scope="module")
def movies() -> Rows:
    return read_rows(STARTER / "movies.csv")


@pytest.fixture(scope="module")
def credit_rows() -> Rows:
    return read_rows(STARTER / "credits.csv")


@pytest.mark.parametrize(("name", "header"), HEADERS.items())
def test_files_have_their_header_and_no_blank_cells(name: str, header: str) -> None:
    first, *rows = csv.reader(io.StringIO(read_text(STARTER / name)))
    assert first == header.split(",")
    assert all(len(row) == len(first) for row in rows)
    assert all(cell and cell == cell.strip() for row in rows for cell in row)


def test_ratings_are_unique_half_stars(ratings: Rows) -> None:
    assert len(ratings) == len({(row["userId"], row["movieId"]) for row in ratings}) == 49_687
    assert len({row["userId"] for row in ratings}) == 670
    assert {float(row["rating"]) for row in ratings} == {half / 2 for half in range(1, 11)}
    assert all(row["timestamp"].isdigit() for row in ratings)


def test_films_are_600_rated_and_40_later_unrated(ratings: Rows, movies: Rows) -> None:
    rated = {row["movieId"] for row in ratings}
    assert len(rated) == 600
    assert len(movies) == len({row["title"] for row in movies}) == 640
    assert {row["movieId"] for row in movies} == rated | LATER_IDS
    for row in movies:
        year = re.fullmatch(r".+ \((\d{4})\)", row["title"])
        assert year, row
        assert (int(year[1]) >= 2017) == (row["movieId"] in LATER_IDS), row


def test_every_film_has_a_director_and_a_cast(movies: Rows, credit_rows: Rows) -> None:
    films = {row["movieId"] for row in movies}
    assert {row["role"] for row in credit_rows} == {"director", "writer", "actor"}
    assert {row["movieId"] for row in credit_rows} == films
    for role in ("director", "actor"):
        assert {row["movieId"] for row in credit_rows if row["role"] == role} == films


def test_credits_count_from_zero_without_repeats(credit_rows: Rows) -> None:
    groups: dict[tuple[str, str], Rows] = defaultdict(list)
    for row in credit_rows:
        groups[row["movieId"], row["role"]].append(row)
    for (film, role), rows in groups.items():
        assert [int(row["order"]) for row in rows] == list(range(len(rows))), (film, role)
        assert len({row["person_id"] for row in rows}) == len(rows), (film, role)
        assert role != "actor" or len(rows) <= 6, film


def test_a_person_id_is_a_slug_with_one_name(credit_rows: Rows) -> None:
    people = {(row["person_id"], row["name"]) for row in credit_rows}
    assert max(Counter(person for person, _ in people).values()) == 1
    assert all(re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", person) for person, _ in people)


def test_most_later_films_share_people_with_rated_ones(credit_rows: Rows) -> None:
    known = {row["person_id"] for row in credit_rows if row["movieId"] not in LATER_IDS}
    linked = {row["movieId"] for row in credit_rows if row["person_id"] in known}
    assert len(linked & LATER_IDS) >= 35


def test_the_tour_has_its_film_and_its_path(movies: Rows, credit_rows: Rows) -> None:
    assert "Top Gun (1986)" in {row["title"] for row in movies}
    people = {"cuba-gooding-jr"}
    for _ in range(3):
        films = {row["movieId"] for row in credit_rows if row["person_id"] in people}
        people = {row["person_id"] for row in credit_rows if row["movieId"] in films}
    assert "keanu-reeves" in people


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="../shared/data/ml-1m-credits is missing")
def test_names_agree_with_the_reference(credit_rows: Rows) -> None:
    confirmed, unconfirmed = compare(credit_rows, read_rows(REFERENCE / "credits.csv"))
    compared = len(confirmed) + len(unconfirmed)
    assert compared >= 3_500
    assert len(confirmed) / compared >= 0.97, f"{len(confirmed)} of {compared} names agree"
