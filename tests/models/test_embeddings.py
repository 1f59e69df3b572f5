"""What every way of training an embedding must do."""

import tomllib
from dataclasses import replace

import numpy as np
import pytest
import torch

from explorer.data.sources import Source, read_source
from explorer.runs.arrays import arrays_of
from models.context import Context
from models.embeddings.ranks import evaluate_links
from models.errors import ModelError
from models.evaluation.splits import split_facts
from models.experiment import run_embedding
from models.facts import Facts
from models.registry import MODELS
from tests.models.graphs import grid, random_graph
from tests.support import ROOT

WAYS = {
    "softmax": ("transe", {}),
    "margin": ("transe", {"preset": "paper"}),
    "margin-adam": ("transe", {"loss": "margin"}),
    "improved": ("transe-improved", {}),
    "improved-adam": ("transe-improved", {"optimizer": "adam"}),
}
GRID = grid()
SPLIT = split_facts(GRID)
every_way = pytest.mark.parametrize("way", WAYS)


def made(way, **values):
    name, own = WAYS[way]
    return MODELS[name].load()(**own | {"dim": 16, "epochs": 4} | values)


def run(way, split, **values):
    return run_embedding(WAYS[way][0], made(way, **values).settings, GRID, split, refit=False)


def same_state(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[name], other[name]) for name in one)


def test_no_embedding_is_left_out():
    assert {name for name, _ in WAYS.values()} == {name for name, about in MODELS.items() if about.is_embedding}


@every_way
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_it_learns_a_grid(way, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    model = made(way, epochs=60).fit(SPLIT.train, Context(device=device))
    assert evaluate_links(model, SPLIT, SPLIT.test).metrics["mean_rank"] < 48  # chance is 72


@every_way
def test_a_seed_decides_the_vectors(way):
    facts = random_graph(6000, 300)
    first, again, other = (made(way, epochs=2).fit(facts, Context(seed=seed)).state() for seed in (1, 1, 2))
    assert same_state(first, again)
    assert not same_state(first, other)


@every_way
def test_the_test_part_changes_nothing(way):
    usual, changed = run(way, SPLIT), run(way, replace(SPLIT, test=random_graph(300, GRID.n_entities, 5)))
    assert same_state(usual.model.state(), changed.model.state())
    assert usual.valid.metrics == changed.valid.metrics
    assert usual.test.metrics != changed.test.metrics


@every_way
def test_the_validation_part_only_chooses_the_epoch(way):
    model, states = made(way, epochs=8), []
    model.fit(SPLIT.train, Context(on_epoch=lambda epoch: states.append(model.state()["entities"])))
    kept = []
    for valid in (SPLIT.valid, *(random_graph(3, GRID.n_entities, 5, seed) for seed in range(6))):
        result = run(way, replace(SPLIT, valid=valid), epochs=8)
        kept.append(result.model.kept_epoch)
        np.testing.assert_array_equal(result.model.state()["entities"], states[kept[-1] - 1])
    assert len(set(kept)) > 1


@every_way
def test_a_saved_state_gives_the_same_ranks_and_distances(way):
    model = made(way).fit(SPLIT.train)
    loaded = type(model).from_state(model.settings, model.state())
    assert set(model.state()) == {"entities", "relations", "n_relations"}
    assert evaluate_links(loaded, SPLIT, SPLIT.test) == evaluate_links(model, SPLIT, SPLIT.test)
    np.testing.assert_array_equal(loaded.distances(3, 1, backward=True), model.distances(3, 1, backward=True))


@every_way
@pytest.mark.parametrize("triples", [[(0, 0, 0)], [(0, 1, 2)], [(h, 0, t) for h in range(3) for t in range(3)]])
def test_degenerate_graphs_give_finite_vectors(way, triples):
    vectors = made(way).fit(Facts.of(triples, 3, 2)).vectors()
    assert vectors.entities.shape == (3, 16)
    assert np.isfinite(vectors.entities).all()
    assert np.isfinite(vectors.backward).all()


@every_way
def test_a_graph_without_facts_is_refused(way):
    with pytest.raises(ModelError, match="no facts"):
        made(way).fit(Facts.of([], 3, 1))


@pytest.mark.parametrize("way", ["softmax", "improved"])
def test_a_diverging_run_stops_with_advice(way):
    with pytest.raises(ModelError, match=r"diverged in epoch \d+\. Lower learning_rate"):
        made(way, optimizer="sgd", learning_rate=10, regularization=1, epochs=30).fit(GRID)


def test_accuracy_on_codex_s(shared_data):
    split = arrays_of(read_source(Source(path=shared_data / "kge" / "codex-s"))[0]).fact_split(0)
    values = tomllib.loads((ROOT / "benchmarks" / "settings" / "transe-codex-s.toml").read_text())
    model = MODELS["transe"].load()(**values).fit(split.train)
    assert evaluate_links(model, split, split.test).metrics["mrr"] > 0.35
