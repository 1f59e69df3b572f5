"""Downloads and enrichment, over real HTTP."""

import hashlib
import logging
import time
import traceback
from email.utils import formatdate
from pathlib import Path

import httpx
import pytest

from explorer.actions import datasets, jobs
from explorer.actions.enrichment import start_enrichment
from explorer.data import downloads, posters, store
from explorer.data.enrichment import enrich
from explorer.data.importing import import_source
from explorer.data.services import client, wikidata
from explorer.data.sources import Source
from explorer.errors import UserError
from explorer.jobs import handover
from tests.data.samples import ML_1M, MOVIES, facts_in_words, import_small, zipped
from tests.data.services import KEY, POSTER, TOKEN
from tests.support import wait_for

LINKS = "movieId,imdbId,tmdbId\n1,0114709,999999\n73,0000001,\n"


@pytest.fixture
def films(services, write):
    return import_source(Source(path=write("movies.csv", MOVIES), tables={"links": write("links.csv", LINKS)}))


def credits_of(info):
    return {fact for fact in facts_in_words(store.load(store.find(info.id))) if fact[1] != "IN_GENRE"}


def once(*replies):
    waiting = list(replies)
    return lambda request: waiting.pop(0) if waiting else None


def finished(job):
    return wait_for(lambda: (now := jobs.watch(job.id)) and not now.active and now)


def test_a_download_shows_progress_and_must_have_its_checksum(services, monkeypatch):
    content = services.downloads["ml-1m.zip"] = zipped(ML_1M)
    with pytest.raises(UserError, match="checksum"):
        import_source(Source(path=Path("ml-1m")))
    assert store.find().name == "starter"
    monkeypatch.setitem(downloads.EDITIONS, "ml-1m", f"sha256:{hashlib.sha256(content).hexdigest()}")
    steps = []
    info = import_source(Source(path=Path("ml-1m")), progress=lambda *step: steps.append(step))
    assert (info.name, info.counts["ratings"], "GroupLens" in info.terms) == ("ml-1m", 3, True)
    assert ("Downloading ml-1m.zip (0.0 MB)", 1) in steps


@pytest.mark.parametrize("fault", ["drop", (503, {}, b""), (200, {"Content-Length": 999}, b"PK")])
def test_a_failed_download_says_what_to_do(services, fault):
    services.fault = once(fault)
    with pytest.raises(UserError, match="yourself and import that file"):
        import_source(Source(path=Path("ml-latest-small")))


def test_wikidata_matches_by_id_then_by_title_and_year_and_does_not_guess(films, services):
    outcome = enrich(films, "wikidata")
    assert credits_of(films) == {
        ("John Lasseter", "DIRECTED", "Toy Story"),
        ("John Lasseter", "WROTE", "Toy Story"),
        ("Tom Hanks", "ACTED_IN", "Toy Story"),
        ("Lana Wachowski", "DIRECTED", "The Matrix"),
        ("Lilly Wachowski", "DIRECTED", "The Matrix"),
        ("Tom Hanks", "ACTED_IN", "The Matrix"),
        ("Keanu Reeves", "ACTED_IN", "The Matrix"),
        ("Tom Hanks", "WROTE", "Hamlet"),
    }
    assert store.find().kind_counts["Person"] == 6
    assert {miss["id"]: miss["reason"] for miss in outcome.misses} == {
        "73": "not found",
        "91": "doubtful: it could be Q3 or Q4",
    }
    assert (outcome.matched, outcome.unmatched, len(services.requests)) == (3, 2, 4)
    assert all(request["headers"]["User-Agent"].startswith("Reelgraph/") for request in services.requests)
    assert (enrich(store.find(), "wikidata").facts, len(services.requests)) == (0, 4)
    assert store.take_back(store.find()) == films


def test_a_cast_keeps_its_best_connected_and_extras_are_optional(films, monkeypatch):
    monkeypatch.setattr(wikidata, "CAST_DEPTH", 1)
    enrich(films, "wikidata", extras=True)
    found = credits_of(films)
    assert [name for name, relation, film in found if (relation, film) == ("ACTED_IN", "The Matrix")] == ["Tom Hanks"]
    assert {("Toy Story", "MADE_BY", "Pixar"), ("Toy Story", "FROM_COUNTRY", "United States")} <= found


def test_known_credits_stay_and_a_person_is_recognised_by_a_shared_film_not_by_name(services, write):
    enrich(import_small(write), "wikidata")
    facts = store.load(store.find()).facts
    assert set(facts["head"][facts["relation"] == "WROTE"]) == {"Person:1", "Person:Q17"}
    assert facts["head"][(facts["relation"] == "ACTED_IN") & (facts["tail"] == "Movie:3")].tolist() == ["Person:4"]


def test_movielens_1m_takes_links_from_a_later_edition_where_it_is_the_same_film(services, write):
    later = {
        "ratings.csv": "userId,movieId,rating\n1,1,4\n",
        "movies.csv": "movieId,title\n1,Toy Story (1995)\n3,Grumpier Old Men (1995)\n",
        "links.csv": "movieId,imdbId,tmdbId\n1,0114709,862\n3,0113228,15602\n",
    }
    services.downloads["ml-latest-small.zip"] = zipped(later)
    assert enrich(import_source(Source(path=write("ml-1m.zip", zipped(ML_1M)))), "wikidata").matched == 2
    by_id, by_title = (request["query"] for request in services.requests[1:3])
    assert "tt0114709" in by_id and "tt0113228" not in by_id
    assert "The Matrix" in by_title and "Toy Story" not in by_title


def test_any_title_stays_text_in_a_query(services, write):
    movies = write("movies.csv", 'movieId,title\n1,"a"" } \\u0022 %s \\ (1995)"\n2,Toy Story (1995)\n')
    assert enrich(import_source(Source(path=movies)), "wikidata").matched == 1


@pytest.mark.parametrize(
    "fault",
    [
        "drop",
        (502, {}, b"<html>"),
        (500, {}, b"java.util.concurrent.TimeoutException"),
        (200, {}, b'{"head": {}, "resu'),
    ],
)
def test_a_passing_fault_changes_nothing(films, services, fault):
    services.fault = once(fault, None, fault)
    assert enrich(films, "wikidata").facts == 8


def test_a_slow_batch_is_asked_for_in_halves(films, services, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", httpx.Timeout(1))
    services.fault = lambda request: "wd:Q1 wd:Q2 wd:Q5" in request["query"] and (time.sleep(1.5) or "drop")
    assert enrich(films, "wikidata").facts == 8


@pytest.mark.parametrize(
    ("header", "wait"), [(lambda: "7", 7), (lambda: formatdate(time.time() + 30, usegmt=True), 30), (str, 60)]
)
def test_retry_after_is_obeyed(films, services, monkeypatch, header, wait):
    waits = []
    monkeypatch.setattr(client.Client, "_sleep", lambda self, seconds: waits.append(seconds))
    services.fault = lambda request: len(services.requests) == 1 and (429, {"Retry-After": header()}, b"")
    assert enrich(films, "wikidata").matched == 3
    assert waits == [pytest.approx(wait, rel=0.2)]


def test_an_interrupted_run_adds_nothing_and_resumes(films, services):
    services.fault = lambda request: "?property" in request["query"] and (503, {}, b"")
    with pytest.raises(UserError, match="Wikidata is busy"):
        enrich(films, "wikidata")
    assert store.find() == films
    services.fault, services.requests = once(), []
    assert (enrich(films, "wikidata").facts, len(services.requests)) == (8, 2)


@pytest.mark.parametrize("key", [KEY, TOKEN])
def test_tmdb_gives_credits_in_billing_order_and_posters_for_use_offline(films, services, key):
    outcome = enrich(films, "tmdb", key=key)
    info = store.find()
    assert store.load(info).facts.query("relation == 'ACTED_IN'")["head"].tolist() == [
        "Person:tmdb-31",
        "Person:tmdb-12898",
    ]
    assert ("Andrew Stanton", "WROTE", "Toy Story") in credits_of(info)
    assert (outcome.matched, outcome.facts, outcome.posters) == (2, 4, 1)
    assert [miss["id"] for miss in outcome.misses if "doubtful" in miss["reason"]] == ["91"]
    assert not any(
        key in str(request) + str(request["headers"]) for request in services.requests if "images" in request["path"]
    )
    services.requests.clear()
    assert [posters.poster(info, item) for item in ("1", "3", "unknown")] == [POSTER, None, None]
    assert "not endorsed" in info.terms and not services.requests


@pytest.mark.parametrize("fault", ["drop", (401, {}, b""), (500, {}, b""), (200, {}, b"<html>")])
def test_the_key_is_in_no_message_and_no_log(films, services, caplog, fault):
    services.fault = lambda request: fault
    with caplog.at_level(logging.DEBUG), pytest.raises(UserError, match="TMDb") as raised:
        enrich(films, "tmdb", key=KEY)
    assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_a_job_gets_the_key_without_it_touching_the_workspace(films, home):
    job = finished(start_enrichment(films, "tmdb", key=KEY))
    assert (job.state, job.result["matched"]) == ("done", 2)
    assert not [
        path for path in home.rglob("*") if path.is_file() and path.stat().st_size and KEY.encode() in path.read_bytes()
    ]


def test_a_secret_is_handed_over_only_for_its_ticket():
    ticket = handover.offer("secret")
    with pytest.raises(UserError, match="Enter it again"):
        handover.collect(ticket[:-1] + "x")
    assert handover.collect(ticket) == "secret"


def test_ratings_and_genres_are_usable_when_the_credits_fail(services):
    services.downloads["ml-latest-small.zip"] = zipped(ML_1M)
    services.fault = lambda request: request["path"] == "/sparql" and (403, {}, b"")
    job = finished(datasets.start_download("ml-latest-small"))
    assert "without credits: Wikidata refused" in job.result["warning"]
    assert (store.find().counts["ratings"], store.find().counts["facts"]) == (3, 4)
