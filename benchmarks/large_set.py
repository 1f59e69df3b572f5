"""A seeded, made-up set ten times the size of MovieLens 1M, with its kind of skew.

    python -m benchmarks.large_set [SCALE]

prints the folder, which `reelgraph import` reads. At scale 1 it has 10 million ratings by 60,000 users, 30,000 films
and 300,000 people. Films, people and users belong to circles of taste, so that models have something to learn.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.common import CACHE
from explorer.data import workspace

CIRCLES = 40
GENRES = "Drama Comedy Thriller Romance Action Crime Horror Adventure Sci-Fi Mystery Fantasy War Musical Western"
CREW = {"director": 1, "writer": 2, "actor": 17}
SYLLABLES = "ka lo mi ren sa tor vel an dor is mar ne o pha quin ru sel ta um vi wen xa yo zel bri cal den fa gal hal"


def large_set(scale: float = 1.0, seed: int = 0, parent: Path = CACHE) -> Path:
    """The folder of the set, which is written on first use."""
    folder = parent / f"large-set-{scale:g}-{seed}"
    if not folder.exists():
        with workspace.new_folder(folder) as partial:
            for name, frame in _tables(scale, np.random.default_rng(seed)).items():
                pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), partial / f"{name}.csv")
    return folder


def _tables(scale: float, random: np.random.Generator) -> dict[str, pd.DataFrame]:
    ratings, users, items, people = (round(count * scale) for count in (10_000_000, 60_000, 30_000, 300_000))
    genres = np.array(GENRES.split())
    main, second = np.arange(items) % CIRCLES % len(genres), _skewed(len(genres), items, 2, random)
    listed = [a if a == b else f"{a}|{b}" for a, b in zip(genres[main], genres[second], strict=True)]
    years = (2024 - random.exponential(18, items)).clip(1915).astype(int)
    titles = [f"{name} ({year})" for name, year in zip(_names(items, random), years, strict=True)]
    attributes = {
        "gender": random.choice(["F", "M"], users),
        "age": random.integers(14, 70, users),
        "occupation": random.choice(["artist", "engineer", "farmer", "retired", "student", "teacher"], users),
    }
    return {
        "ratings": _ratings(ratings, users, items, random),
        "movies": pd.DataFrame({"movieId": np.arange(1, items + 1), "title": titles, "genres": listed}),
        "users": pd.DataFrame({"userId": np.arange(1, users + 1), **attributes}),
        "credits": _credits(items, people, random),
    }


def _skewed(choices: int, size: int, head: float, random: np.random.Generator) -> np.ndarray:
    """Ranks whose frequency is flat for about the first `head`, and then falls as a power."""
    weights = np.cumsum((np.arange(choices) + head) ** -1.5)
    return np.searchsorted(weights, random.random(size) * weights[-1])


def _in_circle(ranks: np.ndarray, circles: np.ndarray, choices: int, random: np.random.Generator) -> np.ndarray:
    """Moves most choices to the one of about the same rank in the chooser's circle."""
    moved = ranks - ranks % CIRCLES + circles % CIRCLES
    return np.where((random.random(len(ranks)) < 0.5) & (moved < choices), moved, ranks)


def _ratings(count: int, users: int, items: int, random: np.random.Generator) -> pd.DataFrame:
    activity = 20 + random.lognormal(4.3, 1.1, users).clip(max=items / 5)
    pairs = np.arange(0)
    while len(pairs) < count:
        user = np.repeat(
            np.arange(users), random.poisson(activity * max(count - len(pairs), count / 8) / activity.sum())
        )
        item = _in_circle(_skewed(items, len(user), 400, random), user, items, random)
        pairs = np.sort(np.concatenate([pairs, user * items + item]))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    user, item = np.divmod(np.delete(pairs, random.choice(len(pairs), len(pairs) - count, replace=False)), items)
    liking = (
        3.4 + random.normal(0, 0.4, items)[item] + 0.7 * ((user - item) % CIRCLES == 0) + random.normal(0, 0.8, count)
    )
    times = random.integers(950_000_000, 1_700_000_000, users)[user] + random.exponential(3e6, count).astype(int)
    return pd.DataFrame(
        {"userId": user + 1, "movieId": item + 1, "rating": liking.round().clip(1, 5), "timestamp": times}
    )


def _credits(items: int, people: int, random: np.random.Generator) -> pd.DataFrame:
    roles = np.repeat(list(CREW), list(CREW.values()))
    item = np.repeat(np.arange(items), len(roles))
    person = _in_circle(_skewed(people, len(item), people / 30, random), item, people, random)
    # Everyone has at least one credit, and most have no more.
    person[random.choice(len(item), people, replace=False)] = np.arange(people)
    credits = pd.DataFrame({"movieId": item + 1, "role": np.tile(roles, items), "person_id": person + 1})
    credits = credits.assign(name=_names(people, random)[person]).drop_duplicates()
    return credits.assign(order=credits.groupby(["movieId", "role"]).cumcount())


def _names(count: int, random: np.random.Generator) -> np.ndarray:
    parts = random.choice(SYLLABLES.split(), (count, 5)).tolist()
    return np.array([f"{a}{b} {c}{d}{e}".title() for a, b, c, d, e in parts], dtype=object)


if __name__ == "__main__":
    print(large_set(*map(float, sys.argv[1:2])))
