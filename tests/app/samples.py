"""Small datasets, imported as a user's files would be."""

import csv

import numpy as np

from explorer.actions import datasets
from explorer.data.sources import Source

AWKWARD_TITLES = [
    "<img src=x onerror=alert(1)>",
    "**x**",
    "$5 & $10",
    "=1+1",
    ":material/home: :red[x] www.example.org -> y",
]


def write_table(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def import_tables(folder, name, ratings, films, credits=(), users=(), replace=False):
    tables = {"items": write_table(folder / "films.csv", ["movieId", "title", "year", "genres"], films)}
    if credits:
        tables["credits"] = write_table(folder / "credits.csv", ["movieId", "role", "person_id", "name"], credits)
    if users:
        tables["users"] = write_table(folder / "users.csv", ["userId", "gender", "occupation"], users)
    path = write_table(folder / "ratings.csv", ["userId", "movieId", "rating", "timestamp"], ratings)
    return datasets.import_dataset(Source(path=path, tables=tables), name, replace=replace)


def two_camps(titles=(), n_users=60, n_films=40):
    """Users like the films of their own parity, which share a director and a genre. The last two are unrated."""
    random = np.random.default_rng(0)
    names = [*titles, *(f"Film {number}" for number in range(len(titles), n_films))]
    films = [(f"m{number}", name, 1980 + number, ["Horror", "Comedy"][number % 2]) for number, name in enumerate(names)]
    credits = [(f"m{number}", "director", f"p{number % 4}", f"Director {number % 4}") for number in range(n_films)]
    ratings = [
        (f"u{user}", f"m{film}", 5 if film % 2 == user % 2 else 1, 1_000_000_000 + user * 100 + film)
        for user in range(n_users)
        for film in range(n_films - 2)
        if random.random() < (0.65 if film % 2 == user % 2 else 0.08)
    ]
    users = [(f"u{user}", "FM"[user % 2], ["artist", "farmer", "student"][user % 3]) for user in range(n_users)]
    return {"ratings": ratings, "films": films, "credits": credits, "users": users}
