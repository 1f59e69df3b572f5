import shlex

import numpy as np
import pytest

from explorer.actions import recommending, runs, training
from explorer.data import store as datasets
from explorer.errors import UserError
from explorer.recommend.profiles import Profile
from explorer.runs import comparison, store
from explorer.runs.arrays import arrays_of, split_of
from explorer.runs.loaded import load
from explorer.runs.run import Request
from explorer.runs.training import Watcher, refit, train_or_reuse
from models import recommenders
from models.errors import ModelError
from models.registry import MODELS, ModelInfo
from tests.app.samples import import_tables, two_camps
from tests.support import reelgraph_json


@pytest.fixture
def camps(home, tmp_path):
    return import_tables(tmp_path, "camps", **two_camps())


def scores(info, run, user):
    cards = recommending.recommend(info, run, Profile(user), count=1000, explain=False).cards
    return {card.id: card.score for card in cards}


def test_the_shown_command_repeats_a_run_in_a_fresh_process(starter, kg_bpr):
    again = reelgraph_json(*shlex.split(kg_bpr.request.command("starter"))[1:])
    assert again["metrics"] == kg_bpr.metrics
    assert again["embedding"] == kg_bpr.embedding
    assert set(again["seconds"]) >= {"embedding", "train", "evaluate"}
    assert scores(starter, runs.find(starter, again["run"]), "15") == scores(starter, kg_bpr, "15")


def test_the_shown_python_repeats_a_run_and_another_seed_does_not(camps):
    first, names = training.train(camps, "bpr", {"dim": 8, "epochs": 2}, seed=3), {}
    exec(first.request.python("camps"), names)
    assert names["run"].curve[-1]["loss"] == first.curve[-1]["loss"]
    assert training.train(camps, "bpr", {"dim": 8, "epochs": 2}, seed=4).curve[-1]["loss"] != first.curve[-1]["loss"]


def test_a_run_stores_the_split_that_it_was_measured_on(starter, kg_bpr):
    split, loaded = split_of(arrays_of(datasets.load(starter)), "random", 0), load(starter, kg_bpr)
    for stored, drawn in ((loaded.train, split.train), (loaded.test_hits, split.test.hits)):
        assert np.array_equal(stored.users, drawn.users)
        assert np.array_equal(stored.items, drawn.items)


def test_a_run_gives_the_same_score_per_id_after_a_reordered_import(camps, tmp_path):
    run, tables = training.train(camps, "kg-bpr", {"dim": 8, "epochs": 5}), two_camps()
    before = scores(camps, run, "u1")
    tables["films"] = [("new", "A New One", 2030, "Comedy"), *reversed(tables["films"][:-1])]
    tables["credits"] = [("new", "director", "p1", "Director 1"), *tables["credits"][:-1]]
    tables["ratings"] = [("late", "m1", 5, 1_100_000_000), *reversed(tables["ratings"])]
    replaced = import_tables(tmp_path, "camps", **tables, replace=True)
    after = scores(replaced, run, "u1")
    assert replaced.version != run.version
    assert after.pop("new") > np.median(list(before.values()))
    assert after == pytest.approx({id_: score for id_, score in before.items() if id_ != "m39"}, abs=1e-5)
    assert "m1" not in scores(replaced, run, "late")
    assert set(recommending.all_lists(replaced, run, 100)["item"]) <= set(datasets.load(replaced).items["id"])


def test_a_diverging_or_cancelled_run_stores_nothing(camps):
    def cancel():
        raise KeyboardInterrupt

    with pytest.raises(ModelError, match=r"epoch \d+.*learning_rate"):
        training.train(camps, "bpr", {"learning_rate": 10, "optimizer": "sgd"})
    with pytest.raises(KeyboardInterrupt):
        training.train(camps, "bpr", watcher=Watcher(stop=cancel))
    assert runs.list_runs(camps) == []


def test_a_stopped_run_keeps_its_best_epoch_and_answers_for_no_other(camps):
    curves = []
    watcher = Watcher(lambda message, fraction, curve=(), **live: curves.append(len(curve)), lambda: max(curves) >= 3)
    stopped = training.train(camps, "bpr", {"epochs": 50}, watcher=watcher)
    assert stopped.stopped
    assert len(stopped.curve) == 4
    assert stopped.curve[stopped.kept_epoch - 1]["validation"] == max(epoch["validation"] for epoch in stopped.curve)
    whole = train_or_reuse(camps, stopped.request)
    assert whole.id != stopped.id
    assert train_or_reuse(camps, stopped.request).id == whole.id


def test_a_refit_sees_every_rating_and_keeps_the_measured_metrics(camps):
    measured = training.train(camps, "bpr", {"epochs": 5})
    shown = refit(camps, measured)
    assert (shown.metrics, shown.refit_of) == (measured.metrics, measured.id)
    assert len(load(camps, shown).train) == camps.counts["ratings"] > len(load(camps, measured).train)
    assert store.answering(camps, measured.request).id == measured.id


def test_naming_starring_and_deleting(camps):
    first, second = training.train(camps, "popular"), training.train(camps, "bpr", {"epochs": 1})
    assert runs.default_recommender(camps).id == second.id
    runs.star(camps, first)
    runs.rename(camps, first, "  For the   board ")
    assert runs.default_recommender(camps).id == runs.find(camps, "For the board").id == first.id
    runs.delete(camps, first)
    assert runs.default_recommender(camps).id == second.id


def test_a_run_outlives_its_embedding(camps):
    run = training.train(camps, "kg-bpr", {"dim": 8, "epochs": 2})
    runs.delete(camps, runs.find(camps, run.embedding))
    assert len(recommending.recommend(camps, run, Profile("u0")).cards) == 10


def test_an_embedding_of_the_wrong_kind_or_size_is_refused(camps):
    embedding, other = training.train(camps, "transe", {"dim": 8, "epochs": 2}), training.train(camps, "popular")
    with pytest.raises(ModelError, match="dim 8"):
        training.train(camps, "kg-bpr", {"embedding": embedding.id})
    with pytest.raises(UserError, match="takes a TransE run"):
        training.train(camps, "kg-bpr", {"embedding": other.id})
    assert training.train(camps, "kg-bpr", {"embedding": embedding.id, "dim": 8}).embedding == embedding.id


@pytest.mark.parametrize("file", ["weights.safetensors", "results.safetensors", "run.json"])
def test_a_damaged_run_is_named_and_spares_the_others(camps, file):
    good, bad = training.train(camps, "popular"), training.train(camps, "bpr", {"epochs": 1})
    path = camps.folder / "runs" / bad.id / file
    path.write_bytes(path.read_bytes()[:-4] + b"oops")
    with pytest.raises(UserError, match="damaged"):
        recommending.recommend(camps, bad, Profile("u0"))
    assert len(store.damaged(camps)) == 1
    assert recommending.recommend(camps, good, Profile("u0")).cards


def test_runs_are_compared_pairwise_and_only_on_one_split(starter, kg_bpr, popular):
    gap = comparison.difference(starter, kg_bpr, popular, "valid")
    assert gap.mean == pytest.approx(kg_bpr.score() - popular.score())
    assert gap.beyond_noise
    assert not comparison.difference(starter, kg_bpr, kg_bpr, "valid").beyond_noise
    assert comparison.difference(starter, kg_bpr, training.train(starter, "popular", seed=1), "valid") is None
    assert kg_bpr.baseline == pytest.approx(popular.score(), abs=1e-3)


def test_the_graph_study_finds_that_the_graph_helps_unrated_films(starter):
    request = Request.of("kg-bpr", {"epochs": 8})
    for variant in comparison.study_requests(request).values():
        train_or_reuse(starter, variant)
    cold = training.graph_study(starter, request)["cold-items"]
    assert "the graph helps" in comparison.graph_verdict(starter, cold, "unrated films")
    swapped = cold | {"real": cold["none"], "none": cold["real"]}
    assert "the graph hurts" in comparison.graph_verdict(starter, swapped, "unrated films")


NEW_MODEL = """
from models.recommenders.base import Recommender, pick

class Neighbour(Recommender):
    def _fit(self, data, context):
        self.weights.keep(rows=range(data.n_items))

    def _score(self, query, items):
        scores = self.weights["liked_share"].new_zeros(len(query), self.n_items)
        liked = self._liked(query.history)
        scores[liked.users, (liked.items + 1) % self.n_items] = 1
        return scores[:, pick(self.weights["rows"], items)]
"""


def test_a_new_model_is_one_file_and_one_row(home, tmp_path, monkeypatch):
    (tmp_path / "next_door.py").write_text(NEW_MODEL)
    monkeypatch.setattr(recommenders, "__path__", [*recommenders.__path__, str(tmp_path)])
    monkeypatch.setitem(MODELS, "next-door", ModelInfo("next-door", "Next door", "baseline", "Neighbour", ""))
    info = import_tables(tmp_path, "camps", **two_camps())
    run = training.train(info, "next-door")
    [card] = recommending.recommend(info, run, recommending.guest(info, ["Film 4"]), count=1).cards
    assert (card.title, card.reason.because, run.score("test") is None) == ("Film 5", ["m4"], False)
