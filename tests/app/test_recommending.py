import io
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.actions import recommending, training
from explorer.data import store
from explorer.errors import UserError
from explorer.recommend.among import read_item_ids
from explorer.recommend.lists import Options
from explorer.recommend.profiles import Profile
from explorer.runs.loaded import load
from explorer.ui.report import report
from models.registry import MODELS
from tests.app.samples import AWKWARD_TITLES, import_tables, two_camps

RECOMMENDERS = [name for name, about in MODELS.items() if not about.is_embedding]


@pytest.fixture(scope="module")
def camps(tmp_path_factory):
    return import_tables(tmp_path_factory.mktemp("camps"), "awkward camps", **two_camps(AWKWARD_TITLES))


def rated_by(info, user):
    ratings = store.load(info).ratings
    return set(ratings["item"][ratings["user"] == user])


def edges_of(dataset):
    ratings = zip(
        "User:" + dataset.ratings["user"].astype(str), "Movie:" + dataset.ratings["item"].astype(str), strict=True
    )
    return {frozenset(pair) for pair in (*zip(dataset.facts["head"], dataset.facts["tail"], strict=True), *ratings)}


def check_reasons(info, run, users):
    dataset, loaded = store.load(info), load(info, run)
    edges = edges_of(dataset)
    for user in users:
        trained = set(loaded.item_ids[loaded.train.of_users(np.array([loaded.user_ids.get_loc(user)])).items])
        listing = recommending.recommend(info, run, Profile(user))
        for card in listing.cards + listing.unrated:
            reason = card.reason
            assert card.id not in rated_by(info, user)
            assert set(reason.because) <= trained
            assert all(dataset.nodes["name"][f"Movie:{item}"] in reason.text for item in reason.because)
            for path in reason.paths:
                assert path[0].removeprefix("Movie:") in reason.because
                assert path[-1] == f"Movie:{card.id}"
                assert {frozenset(step) for step in pairwise(path)} <= edges
            if reason.exact:
                assert sum(reason.sources.values()) == pytest.approx(card.score, abs=1e-4)
            if reason.cause:
                assert dict(reason.facts)[reason.cause] > 0 < reason.sources["graph"]


@pytest.mark.parametrize("model", RECOMMENDERS)
def test_every_recommender_gives_true_reasons_after_being_stored(camps, model):
    small = {name: value for name, value in (("dim", 8), ("epochs", 6)) if name in MODELS[model].settings.model_fields}
    run = training.train(camps, model, small)
    check_reasons(camps, run, ["u0", "u1", "u2"])
    everyone = recommending.all_lists(camps, run)
    alone = recommending.recommend(camps, run, Profile("u1"), explain=False).cards
    assert everyone["score"][everyone["user"] == "u1"].tolist() == pytest.approx(
        [card.score for card in alone], abs=1e-4
    )


def test_reasons_on_real_ratings(starter, kg_bpr):
    check_reasons(starter, kg_bpr, store.load(starter).users["id"].sample(15, random_state=0))


def test_no_graph_means_no_cause_in_the_graph(starter, kg_bpr):
    weighted = {
        weight: recommending.recommend(starter, kg_bpr, Profile("15"), Options(graph_weight=weight))
        for weight in (0, 3)
    }
    assert weighted[0].graph_share == 0 < weighted[3].graph_share
    assert not weighted[0].unrated
    assert [card.id for card in weighted[0].cards] != [card.id for card in weighted[3].cards]
    assert all(", also " not in card.reason.text for card in weighted[0].cards)


def test_a_rating_model_calls_no_film_popular(starter):
    cards = recommending.recommend(starter, training.train(starter, "svd"), Profile("4")).cards
    texts = " ".join(card.reason.text for card in cards)
    assert "rated highly" in texts and "popular" not in texts


def test_popularity_is_called_popularity(starter, popular):
    for card in recommending.recommend(starter, popular, Profile("4")).cards:
        assert "popular" in card.reason.text
        assert card.reason.because == card.reason.paths == []


@given(
    user=st.sampled_from(["4", "15", "73", "547"]),
    genres=st.lists(st.sampled_from(["Horror", "Comedy", "Western"]), max_size=2).map(tuple),
    first_year=st.integers(1950, 2030),
    variety=st.sampled_from([0, 0.5, 1]),
    novelty=st.sampled_from([0, 0.5, 1]),
)
def test_lists_obey_the_filters_and_hold_nothing_rated(starter, kg_bpr, user, genres, first_year, variety, novelty):
    options = Options(genres, (first_year, 2030), None, variety, novelty)
    listing = recommending.recommend(starter, kg_bpr, Profile(user), options, explain=False)
    ids = {card.id for card in listing.cards}
    assert len(ids) == len(listing.cards) == min(10, listing.candidates)
    assert not ids & rated_by(starter, user)
    assert all(card.year >= first_year and (not genres or set(genres) & set(card.genres)) for card in listing.cards)


def test_the_sliders_do_what_they_say(starter, kg_bpr):
    users, raters = store.load(starter).users["id"][:20], store.load(starter).ratings["item"].value_counts()

    def lists(**sliders):
        return [
            recommending.recommend(starter, kg_bpr, Profile(user), Options(**sliders), explain=False).cards
            for user in users
        ]

    def genres(cards):
        return len({genre for card in cards for genre in card.genres})

    def fame(cards):
        return sum(raters[card.id] for card in cards)

    assert sum(map(genres, lists(variety=0.6))) > sum(map(genres, lists()))
    assert sum(map(fame, lists(novelty=0.6))) < 0.8 * sum(map(fame, lists()))


def test_the_evaluation_switch_shows_the_list_that_was_measured(starter, kg_bpr):
    lists = (
        recommending.recommend(starter, kg_bpr, Profile(user), Options(evaluation=True), explain=False)
        for user in store.load(starter).users["id"]
    )
    precision = np.mean([sum(card.hit for card in listing.cards) / 10 for listing in lists if listing.held_out])
    assert precision == pytest.approx(kg_bpr.metrics["test"]["precision@10"], abs=1e-3)


def test_a_short_catalogue_gives_a_short_list(home, tmp_path):
    films = [(name, name, 2000, "Drama") for name in "ABCDE"]
    ratings = [("10", film, 5, 1e9) for film in "ABC"] + [("u7", film, 5, 1e9) for film in "ADE"]
    info = import_tables(tmp_path, "five", ratings, films)
    run = training.train(info, "bpr", protocol="none")
    assert sorted(card.id for card in recommending.recommend(info, run, Profile("10")).cards) == ["D", "E"]
    with pytest.raises(UserError, match="no user with the id '0'"):
        recommending.recommend(info, run, Profile("0"))


def test_why_not_names_the_rank_or_the_rule(starter, kg_bpr):
    def verdict(item, **options):
        return recommending.why_not(starter, kg_bpr, Profile("4"), item, Options(**options))[0]

    cards = recommending.recommend(starter, kg_bpr, Profile("4"), count=25, explain=False).cards
    assert "at number 3" in verdict(cards[2].id)
    assert "ranks 25 of" in verdict(cards[24].id)
    assert "The year filter removed" in verdict(cards[0].id, years=(2029, 2030))
    assert "rated" in verdict(min(rated_by(starter, "4")))


def test_taking_away_the_cited_films_lowers_the_score_and_an_idle_edit_changes_nothing(starter, kg_bpr):
    before = recommending.recommend(starter, kg_bpr, Profile("4")).cards
    without = Profile("4", removed=tuple(before[0].reason.because))
    assert recommending.why_not(starter, kg_bpr, without, before[0].id)[1].score < before[0].score
    idle = Profile("4", removed=("new-01",))
    assert [card.id for card in recommending.recommend(starter, kg_bpr, idle).cards] == [card.id for card in before]


def test_a_guest_gets_their_own_camp_or_is_told_why_not(camps):
    run, guest = training.train(camps, "kg-bpr", {"dim": 8}), recommending.guest(camps, ["Film 6", "m8", "Film 10"])
    cards = recommending.recommend(camps, run, guest).cards
    assert {card.genres[0] for card in cards} == {"Horror"}
    assert {item for card in cards for item in card.reason.because} <= {"m6", "m8", "m10"}
    with pytest.raises(UserError, match="does not read attributes"):
        recommending.recommend(camps, run, Profile(attributes=(("gender", "female"),)))


def test_the_audience_and_the_likes_of_an_unrated_film(camps):
    run = training.train(camps, "kg-bpr", {"dim": 8})
    keenest = recommending.audience(camps, run, "m38").users["id"].head(10)
    assert all(int(user[1:]) % 2 == 0 for user in keenest)
    assert {card.genres[0] for card in recommending.more_like(camps, run, "m38", 5)} == {"Horror"}
    with pytest.raises(UserError, match="Nobody has rated"):
        recommending.audience(camps, training.train(camps, "bpr", {"epochs": 1}), "m38")


def test_titles_stay_text_in_reports_and_files(camps):
    run = training.train(camps, "popular")
    table = recommending.all_lists(camps, run, 40)
    written = set(pd.read_csv(io.BytesIO(recommending.as_file(table, ".csv")))["title"])
    assert {"'=1+1", "**x**", "$5 & $10"} <= written
    assert pd.read_parquet(io.BytesIO(recommending.as_file(table, ".parquet"))).equals(table)
    html = report(camps, [run], [f"u{user}" for user in range(8)], Options(among=("m0", "m2")))
    assert "&lt;img src=x" in html
    assert "<img" not in html


@pytest.mark.parametrize(
    "content",
    [
        "m1\nm2\n",
        "\ufeffm1\r\n\r\n m2 \r\n",
        "m1, m2",
        pytest.param("\n" + ",".join(["m1", "m2"] * 1500), id="one long line"),
        pytest.param("m1,m2\n" * 2 + "m1\n" * 1500, id="uneven lines"),
        "Our picks\nTitle;Movie ID\nx;m1\n;\ny;m2\n",
        '"movieId"\n"m1"\n"m2"',
        "Our picks\n\nid\nm1\nm2\n",
        'title,genres,movieId\n"Matrix, The",Action|Sci-Fi,m1\n"Up, m3, m4",Family,m2\n',
        "imdbId,id\ntt01,m1\ntt02,m2\n",
        "id\tnote\nm1\tgood; short\nm2\t\n",
    ],
)
def test_a_file_of_ids_as_people_save_it(camps, content):
    assert read_item_ids(store.load(camps), "ids.csv", content.encode()) == ("m1", "m2")


@pytest.mark.parametrize("content", [b"1214.0\n2571.0", b"1214.0, 2571.0", b"title,id\nAlien,1214.0\nMatrix,2571.0"])
def test_ids_that_a_number_format_has_touched(starter, content):
    assert read_item_ids(store.load(starter), "ids.csv", content) == ("1214", "2571")


def test_an_id_that_reads_like_a_header_is_kept(tmp_path):
    films = [(word, word, 2000, "Drama") for word in ("book", "cat")]
    words = import_tables(tmp_path, "words", [("u1", "book", 5, 1), ("u1", "cat", 4, 2)], films)
    assert read_item_ids(store.load(words), "ids.txt", b"book\ncat\n") == ("book", "cat")


def test_the_lists_that_reelgraph_writes_are_a_file_of_ids(camps):
    lists = pd.DataFrame({"user": "u1", "rank": [1, 2], "item": ["m1", "m2"], "title": "Matrix, The"})
    for suffix in (".csv", ".parquet"):
        assert read_item_ids(store.load(camps), f"x{suffix}", recommending.as_file(lists, suffix)) == ("m1", "m2")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"m1\nm99\n", "ids.txt, line 2: no film has the id 'm99'"),
        (b"title,id\nx,m1\n\ny,m99\n", "ids.txt, line 4: no film has the id 'm99'"),
        (b"title,id\nx,m1\ny,m2\nMatrix, The,m3\n", "ids.txt, line 4: expected 2 fields"),
        (b" , \n", "ids.txt (holds no ids|is empty)"),
    ],
)
def test_a_mistake_in_a_file_of_ids_is_named_with_its_line(camps, content, message):
    with pytest.raises(UserError, match=message):
        read_item_ids(store.load(camps), "ids.txt", content)
