import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from models.embeddings import ranks
from models.embeddings.ranks import Ranker, evaluate_links
from models.embeddings.transe import TransE
from models.evaluation.splits import FactSplit, split_facts
from models.experiment import run_embedding
from models.facts import Facts
from tests.models.graphs import as_set, graphs, random_graph
from tests.models.recommender_samples import small, world


def model_of(entities, relations, n_relations):
    state = {
        "entities": np.float32(entities),
        "relations": np.float32(relations),
        "n_relations": np.array([n_relations]),
    }
    return TransE.from_state(TransE.Settings(), state)


def literal_ranks(model, facts):
    vectors, true, raw, filtered = model.vectors(), as_set(facts), [], []
    for backward in (False, True):
        for h, r, t in facts.triples().tolist():
            start, answer, step = (t, h, vectors.backward[r]) if backward else (h, t, vectors.forward[r])
            distances = np.square(vectors.entities[start] + step - vectors.entities).sum(1)
            raw.append(rankdata(distances)[answer])
            for other in range(facts.n_entities):
                if other != answer and ((other, r, t) if backward else (h, r, other)) in true:
                    distances[other] = np.inf
            filtered.append(rankdata(distances)[answer])
    return raw, filtered


@given(graphs, st.integers(1, 2), st.integers(0, 99))
def test_ranks_with_many_ties_are_scipys_mean_ranks(facts, directions, seed):
    random = np.random.default_rng(seed)
    entities, relations = (random.integers(-1, 2, (n, 2)) for n in (facts.n_entities, directions * facts.n_relations))
    model = model_of(entities, relations, facts.n_relations)
    np.testing.assert_array_equal(Ranker(facts, [facts, facts]).ranks(model), literal_ranks(model, facts))


def test_ranks_do_not_depend_on_the_blocks(monkeypatch):
    monkeypatch.setattr("models.embeddings.ranks._BLOCK_SCORES", 1)
    facts, random = random_graph(200, 20), np.random.default_rng(0)
    model = model_of(random.integers(-9, 9, (20, 4)), random.integers(-9, 9, (3, 4)), 3)
    np.testing.assert_array_equal(Ranker(facts, [facts]).ranks(model), literal_ranks(model, facts))


def test_a_collapsed_model_ranks_in_the_middle():
    split = split_facts(random_graph(200, 21))
    metrics = evaluate_links(model_of(np.zeros((21, 3)), np.zeros((3, 3)), 3), split, split.test).metrics
    assert (metrics["raw_mean_rank"], metrics["raw_hits@10"]) == (11, 0)


def test_metrics_by_hand_on_a_line():
    def facts(*triples):
        return Facts.of(np.array(triples), 5, 2)

    model = model_of([[0], [1], [2], [4], [50]], [[1], [2]], 2)
    split = FactSplit(facts((0, 0, 1), (1, 1, 3), (2, 1, 3)), facts((1, 0, 2)), facts((0, 0, 2), (0, 1, 2), (4, 0, 0)))
    result = evaluate_links(model, split, split.test)
    # (0, 0, 2) is 2.5th both ways, behind a known answer and level with one other. (0, 1, 2) is first both ways.
    assert result.counts == {"facts": 2, "skipped_facts": 1}
    assert result.metrics["raw_mean_rank"] == (2.5 + 1) / 2
    assert result.metrics["mrr"] == pytest.approx((1 / 1.5 + 1) / 2)
    assert (result.metrics["hits@1"], result.metrics["hits@3"]) == (0.5, 1)
    rows = [(row["type"], row["facts"], row["mean_rank"]) for row in result.by_relation]
    assert rows == [("one-to-one", 1, 1.5), ("many-to-one", 1, 1)]


def test_a_sample_of_very_many_facts_is_ranked_and_the_run_says_so(monkeypatch):
    facts = world().facts
    split = split_facts(facts)
    usable = len(ranks.rankable(split.test, split.train))
    monkeypatch.setattr(ranks, "MOST_SCORES", 2 * 3 * facts.n_entities)
    monkeypatch.setattr(ranks, "LEAST_FACTS", 1)
    result = run_embedding("transe", small("transe"), facts, split)
    assert sum(row["facts"] for row in result.test.by_relation) == 3
    assert result.model.notes == [f"Measured on a fixed sample of 3 of the {usable} test facts."]
