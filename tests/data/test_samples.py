"""Each real sample, with the counts that its source states."""

import pytest

from explorer.data.guests import read_profile
from explorer.data.services import tmdb, wikidata
from tests.data.samples import facts_in_words, read


@pytest.mark.parametrize(
    ("path", "counts"),
    [
        ("ml-100k.zip", {"ratings": 100_000, "items": 1_682, "users": 943}),
        ("ml-latest-small.zip", {"ratings": 100_836, "items": 9_742, "users": 610}),
        ("books", {"ratings": 298_176, "items": 10_000, "users": 2_672}),
        ("kge/codex-s", {"entities": 2_034, "facts": 32_888 + 1_827 + 1_828, "ratings": 0}),
        ("kge/fb15k-237", {"entities": 14_541, "facts": 272_115 + 17_535 + 20_466}),
        ("formats/recbole", {"ratings": 2_000, "items": 40, "facts": 2_465 + 86}),
    ],
)
def test_counts(shared_data, path, counts):
    dataset, report = read(shared_data / path)
    assert counts.items() <= dataset.counts().items()
    assert report.total("skipped") == 0
    relations = {"kge/codex-s": 42, "kge/fb15k-237": 237}
    assert path not in relations or len(dataset.ontology.relations) == relations[path]


def test_movielens_1m_with_credits_links_and_metadata(shared_data):
    dataset, report = read(shared_data / "ml-1m.zip", credits=shared_data / "ml-1m-credits")
    assert (len(dataset.ratings), len(dataset.items), len(dataset.users)) == (1_000_209, 3_883, 6_040)
    assert dataset.ratings["item"].nunique() == 3_706
    assert dataset.kind_counts()["Person"] == 28_315
    assert dataset.facts["relation"].value_counts()[["ACTED_IN", "DIRECTED", "WROTE"]].tolist() == [
        46_293,
        4_127,
        7_730,
    ]
    assert dataset.items[["imdb_id", "tmdb_id"]].count().tolist() == [3_879, 3_839]
    films = dataset.facts.groupby("relation")["head"].nunique()
    assert films[["MADE_BY", "FROM_COUNTRY", "HAS_KEYWORD"]].tolist() == [3_428, 3_572, 3_372]
    assert dataset.nodes.loc[["Movie:73", "Movie:2571"], "label"].tolist() == [
        "Les Misérables (1995)",
        "The Matrix (1999)",
    ]
    assert not report.findings


def test_books_have_authors_and_odd_years(shared_data):
    dataset, _ = read(shared_data / "books/ratings_sample.csv.gz", items=shared_data / "books/books.csv.gz")
    assert dataset.items["year"].isna().sum() == 21 and dataset.items["year"].min() < 0
    assert dataset.ratings["time"].isna().all() and dataset.ratings["item"].nunique() == 9_990
    assert ("Harper Lee", "WROTE", "To Kill a Mockingbird") in facts_in_words(dataset)


def test_kaggle_files(shared_data):
    formats = shared_data / "formats"
    dataset, _ = read(formats / "tmdb_5000_movies.csv", credits=formats / "tmdb_5000_credits.csv")
    assert dataset.counts()["items_with_facts"] == 40
    assert {("James Cameron", "DIRECTED", "Avatar"), ("Avatar", "IN_GENRE", "Science Fiction")} <= facts_in_words(
        dataset
    )
    dataset, report = read(shared_data / "ml-latest-small.zip", credits=formats / "movies_dataset_credits.csv")
    assert report.read[-1].rows == 31
    assert ("Tom Hanks", "ACTED_IN", "Toy Story") in facts_in_words(dataset)


def test_personal_exports(shared_data):
    dataset, _ = read(shared_data / "ml-latest-small.zip")
    known = {
        "letterboxd_ratings.csv": ("112552", 5),
        "imdb_your_ratings.csv": ("1245", 3),
        "imdb_your_ratings_resaved.csv": ("1240", 4),
    }
    for name, (item, value) in known.items():
        profile = read_profile(dataset, name, (shared_data / "formats" / name).read_bytes())
        assert len(profile.ratings) + len(profile.misses) == 40
        assert profile.ratings[item] == value


def test_real_replies_of_the_services(shared_data):
    formats = shared_data / "formats"
    (film,) = wikidata.parse_reply((formats / "wikidata_sparql_film.json").read_bytes())
    assert (film["director"], film["imdbId"], "genre" in film) == ("Q13704719", "tt1705952", False)
    assert len(wikidata.parse_reply((formats / "wikidata_sparql_people.json").read_bytes())) == 50
    riddick = tmdb.parse_film((formats / "tmdb_api_movie.json").read_bytes())
    assert riddick["credits"][0] == ("actors", "tmdb-12835", "Vin Diesel", "12835")
    assert [name for field, _, name, _ in riddick["credits"] if field == "directors"] == ["David Twohy"]
