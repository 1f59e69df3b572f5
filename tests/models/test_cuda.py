"""Every model on a CUDA device, with the CPU as the oracle."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from explorer.data import store
from explorer.runs.arrays import arrays_of, split_of
from models.backend import torch
from models.context import Context
from models.data import ItemFeatures, NewItems
from models.embeddings.ranks import evaluate_links
from models.experiment import run_embedding, run_recommender
from models.facts import Links
from models.queries import Query
from models.registry import MODELS

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")

# The papers' presets take other paths through the code. They are cut short, since their steps are many and small.
SHORT = {"epochs": 10}
CASES = [pytest.param(name, None, id=name) for name in MODELS] + [
    pytest.param(name, "paper", id=f"{name}-paper")
    for name, model in MODELS.items()
    if model.settings.presets.get("paper")
]
EMBEDDINGS = [case for case in CASES if MODELS[case.values[0]].is_embedding]
RECOMMENDERS = [case for case in CASES if case not in EMBEDDINGS]
SOME_ITEMS = [0, 7, 30, 200]


@cache
def starter():
    return arrays_of(store.load(store.find(store.STARTER)))


def settings_of(name, preset):
    kind = MODELS[name].settings
    settings = kind.parse({"preset": preset} if preset else {})
    if (preset or name == "transe-improved") and getattr(settings, "epochs", 0) > SHORT["epochs"]:
        return settings.model_copy(update=SHORT)
    return settings


@cache
def vectors(dim):
    return MODELS["transe"].load()(dim=dim).fit(starter().facts).vectors()


@cache
def trained(name, preset, device):
    settings, arrays, context = settings_of(name, preset), starter(), Context(device=device)
    if MODELS[name].is_embedding:
        return run_embedding(name, settings, arrays.facts, arrays.fact_split(0), context, refit=False)
    needed = MODELS[name].load().embedding_needed(settings)
    data = replace(arrays.data, vectors=needed and vectors(settings.dim))
    return run_recommender(name, settings, data, split_of(arrays, "random", 0), context)


def on_both(name, preset):
    """A model trained on CUDA, and its stored weights opened on the CPU."""
    model = trained(name, preset, "cuda").model
    assert {tensor.device.type for tensor in model.weights.values()} == {"cuda"}
    return model, type(model).from_state(model.settings, model.state())


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, atol=2e-3 * np.abs(expected).max(initial=0) + 1e-6)


@pytest.mark.parametrize(("name", "preset"), CASES)
def test_training_reaches_the_accuracy_of_the_cpu(name, preset):
    cuda, cpu = (trained(name, preset, device).test for device in ("cuda", "cpu"))
    metric = "mrr" if MODELS[name].is_embedding else "ndcg@10"
    # The devices draw different random numbers, so their confidence intervals only have to overlap.
    (low, high), (cpu_low, cpu_high) = cuda.intervals[metric], cpu.intervals[metric]
    assert low <= cpu_high and cpu_low <= high


@pytest.mark.parametrize(("name", "preset"), EMBEDDINGS)
def test_the_same_vectors_rank_facts_alike(name, preset):
    split = starter().fact_split(0)
    cuda, cpu = (evaluate_links(model, split, split.test).metrics for model in on_both(name, preset))
    assert cuda == pytest.approx(cpu, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize(("name", "preset"), RECOMMENDERS)
def test_the_same_weights_score_and_explain_alike(name, preset):
    cuda, cpu = on_both(name, preset)
    user = Query.of_users([3], split_of(starter(), "random", 0).train)
    guest = Query.of_guest({1: 5, 2: 5, 40: 4, 90: 1}, cpu.n_items)
    for query in (user, user.edited(add={11: 5}), user.weighted(0.5), guest, Query.of_guest({}, cpu.n_items)):
        assert_close(cuda.score(query), cpu.score(query))
        for found, expected in zip(cuda.attribute(query, SOME_ITEMS), cpu.attribute(query, SOME_ITEMS), strict=True):
            assert_close(*([*each.sources.values(), *each.by_history] for each in (found, expected)))


@pytest.mark.parametrize(("name", "preset"), RECOMMENDERS)
def test_a_later_item_is_scored_alike(name, preset):
    facts = starter().facts
    like_the_first = facts.take(facts.heads == 0)
    zeros = np.zeros(len(like_the_first.heads), np.int64)
    links = Links(zeros, like_the_first.relations, like_the_first.tails, zeros == 0, like_the_first.order)
    new = NewItems(ItemFeatures.of(["A later film"], [1999]), links)
    user = Query.of_users([3], split_of(starter(), "random", 0).train)
    assert_close(*(model.with_items(new).score(user) for model in on_both(name, preset)))
