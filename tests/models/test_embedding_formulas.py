"""Each hand-made gradient against the paper's formula, written one term at a time and differentiated by torch."""

import heapq

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from models.embeddings.descent import Descent
from models.embeddings.margin import margin_step
from models.embeddings.neighbours import NeighbourLoss, huffman_paths
from models.embeddings.sampling import Corrupter, Rivals, relation_types
from models.embeddings.softmax import softmax_step
from models.embeddings.transe import TransESettings
from models.embeddings.transe_improved import TransEImproved
from models.facts import Facts
from models.weights import Weights
from tests.models.graphs import as_set, graphs, random_graph

FACTS, DIM, RATE = random_graph(), 5, 0.1
either_optimizer = pytest.mark.parametrize("optimizer", ["sgd", "adam"])


def some_weights():
    weights = Weights(seed=1)
    weights.learn("entities", FACTS.n_entities, DIM, spread=1)
    weights.learn("relations", FACTS.n_relations, DIM, spread=1)
    for table in weights.values():
        table.detach().div_(table.detach().norm(dim=1, keepdim=True))
    return weights


def copies(weights):
    return {name: table.detach().double().requires_grad_() for name, table in weights.items()}


def descent_of(weights, optimizer, **values):
    return Descent(weights, TransESettings(optimizer=optimizer, learning_rate=RATE, **values))


def assert_same_gradient(weights, literal, objective, optimizer):
    objective.backward()
    for name, before in literal.items():
        found = (before - weights[name]) / RATE if optimizer == "sgd" else weights[name].grad
        assert before.grad.abs().max() > 0.01
        torch.testing.assert_close(found.double(), before.grad, atol=2e-3, rtol=2e-3)


def literal_margin(vectors, true, false, margin):
    def f(h, r, t):  # Eq. 1
        return (vectors["entities"][h] + vectors["relations"][r] - vectors["entities"][t]).norm() ** 2

    return sum((f(*good) + margin - f(*bad)).clamp_min(0) for good, bad in zip(true, false, strict=True))  # Eq. 2


def literal_neighbour_loss(vectors, facts, tails, paths, mean):
    loss = 0
    for t in tails:
        pairs = [vectors["entities"][h] + vectors["relations"][r] for h, r, tail in as_set(facts) if tail == t]
        x = sum(pairs) / (len(pairs) if mean else 1)  # Eq. 4
        p = 1
        for node, turn in zip(paths[0][t].tolist(), paths[1][t].tolist(), strict=True):
            if turn:
                sigma = torch.sigmoid(x @ vectors["tree"][node])
                p = p * (sigma if turn == 1 else 1 - sigma)  # Eq. 10 and 11
        loss = loss - p.log()  # Eq. 5
    return loss


@either_optimizer
def test_margin_loss_is_equation_2(optimizer):
    weights, true = some_weights(), torch.from_numpy(FACTS.triples())
    literal = copies(weights)
    false, found = Corrupter(FACTS, weights, bernoulli=True).corrupt(true)
    found[:5] = False
    loss = margin_step(descent_of(weights, optimizer, margin=0.7, regularization=0.3), true, false, found)
    expected = literal_margin(literal, true[found], false[found], 0.7)
    assert loss.item() == pytest.approx(expected.item(), rel=1e-5)
    penalty = 0.3 / 2 * literal["relations"][true[:, 1]].square().sum()
    assert_same_gradient(weights, literal, expected + penalty, optimizer)


@either_optimizer
def test_softmax_loss_is_the_cross_entropy_of_distances(optimizer):
    weights, true = some_weights(), as_set(FACTS)
    literal, rivals = copies(weights), Rivals(FACTS, weights)
    groups, drawn = rivals.facts[:24].view(2, 12, -1), rivals.draw(2, 9)
    loss = softmax_step(descent_of(weights, optimizer, sharpness=2, regularization=0.3), groups, drawn, rivals)
    entities, chances = literal["entities"], np.ceil(np.sqrt(FACTS.degrees()))
    expected = penalty = 0
    for group, others in zip(groups.tolist(), drawn.tolist(), strict=True):
        for h, r, t, *_ in group:
            rows = [t, *(other for other in others if (h, r, other) not in true)]
            squares = (entities[h] + literal["relations"][r] - entities[rows]).square().sum(1)
            logits = -2 * (squares + 1e-4).sqrt() - torch.from_numpy(np.log(chances[rows]))
            expected = expected - logits.log_softmax(0)[0]
            penalty = penalty + sum(v.square().sum() for v in (entities[h], literal["relations"][r], entities[t]))
    assert loss.item() == pytest.approx(expected.item(), rel=1e-4)
    assert_same_gradient(weights, literal, expected + 0.3 / 2 * penalty, optimizer)


@either_optimizer
@pytest.mark.parametrize("mean", [True, False])
def test_neighbour_loss_is_equations_4_to_13(optimizer, mean):
    weights, tails = some_weights(), torch.from_numpy(FACTS.tails[:25])
    neighbours = NeighbourLoss(FACTS, weights, DIM, cap=256, mean=mean)
    weights["tree"].detach().normal_(0, 0.5, generator=weights.random)
    literal = copies(weights)
    loss = neighbours.step(descent_of(weights, optimizer), tails)
    expected = literal_neighbour_loss(literal, FACTS, tails.tolist(), (neighbours.nodes, neighbours.turns), mean)
    assert loss.item() == pytest.approx(expected.item(), rel=1e-5)
    assert_same_gradient(weights, literal, expected, optimizer)


def test_one_fact_at_a_time_is_algorithm_1(monkeypatch):
    facts, drawn, start = random_graph(20, 7, 2), [], {}
    corrupt = Corrupter.corrupt

    def recorded(self, true):
        if not start:
            start.update(copies(self.weights))
        false, found = corrupt(self, true)
        drawn.append((true, false))
        return false, found

    monkeypatch.setattr(Corrupter, "corrupt", recorded)
    model = TransEImproved(dim=DIM, epochs=2, batch_size=1, learning_rate=RATE, pooling="sum", neighbours=256).fit(
        facts
    )
    paths = huffman_paths(np.concatenate([facts.degrees(), np.bincount(facts.relations)]))
    entities, relations = start["entities"].detach(), start["relations"].detach()

    def descend(loss):
        gradients = torch.autograd.grad(loss, list(start.values()), allow_unused=True, materialize_grads=True)
        for table, gradient in zip(start.values(), gradients, strict=True):
            table.detach().sub_(RATE * gradient)

    for epoch in drawn:
        for good, bad in zip(*(part.tolist() for part in epoch), strict=True):
            for entity in good[::2] + bad[::2]:
                entities[entity] /= entities[entity].norm()
            relations /= relations.norm(dim=1, keepdim=True).clamp_min(1)
            descend(literal_margin(start, [good], [bad], 1))
            descend(literal_neighbour_loss(start, facts, [good[2]], paths, mean=False))
        entities /= entities.norm(dim=1, keepdim=True)
    np.testing.assert_allclose(model.state()["entities"], entities, atol=1e-3)
    np.testing.assert_allclose(model.state()["relations"], relations, atol=1e-3)


@given(st.lists(st.integers(0, 50), min_size=2, max_size=30).filter(lambda counts: np.count_nonzero(counts) > 1))
def test_the_tree_is_an_optimal_code_whose_probabilities_sum_to_one(counts):
    counts = np.array(counts)
    nodes, turns = huffman_paths(counts)
    heap, least = sorted(counts[counts > 0].tolist()), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        least += merged
        heapq.heappush(heap, merged)
    assert counts @ np.abs(turns).sum(1) == least
    logits = np.random.default_rng(0).normal(size=np.count_nonzero(counts) - 1)
    chances = np.where(turns != 0, 1 / (1 + np.exp(-turns * logits[nodes])), 1).prod(1)
    assert chances[counts > 0].sum() == pytest.approx(1)


def test_a_hub_gives_a_capped_sample_of_distinct_neighbours_and_in_time_all():
    facts = Facts.of([(head, 0, 0) for head in range(1, 31)] + [(2, 1, 1)], 31, 2)
    loss = NeighbourLoss(facts, Weights(), DIM, cap=4, mean=True)
    heads, relations, shares = loss.neighbours(torch.tensor([1] + [0] * 200))
    assert (heads[0, 0], relations[0, 0], shares[0].tolist()) == (2, 1, [1, 0, 0, 0])
    assert all(len(set(row)) == 4 for row in heads[1:].tolist())
    assert set(heads[1:].flatten().tolist()) == set(range(1, 31))
    assert (shares[1:] == 0.25).all()


@given(graphs, st.booleans())
def test_a_negative_changes_one_end_and_is_never_a_true_fact(facts, bernoulli):
    true = torch.from_numpy(facts.triples()).repeat(5, 1)
    false, found = Corrupter(facts, Weights(), bernoulli).corrupt(true)
    assert not set(map(tuple, false[found].tolist())) & as_set(facts)
    assert ((false != true)[found].sum(1) == 1).all()
    assert (false[:, 1] == true[:, 1]).all()


@given(graphs)
def test_no_true_tail_counts_as_a_rival(facts):
    rivals, triples = Rivals(facts, Weights()), torch.from_numpy(facts.triples())
    fair = rivals.fair(*rivals.facts.T[3:, None], torch.arange(facts.n_entities)[None])[0]
    counted = {(*triples[row, :2].tolist(), other) for row, other in fair.nonzero().tolist()}
    assert not counted & as_set(facts)


def test_a_large_graph_keeps_every_true_tail_and_few_false_ones_from_being_rivals():
    hub = [(0, 0, tail) for tail in range(1, 3000, 7)]
    facts = Facts.of([*hub, *((head, 1, head * 37 % 3000) for head in range(200))], 3000, 2)
    rivals = Rivals(facts, Weights())
    fair = rivals.fair(*rivals.facts.T[3:, None], torch.arange(3000)[None])[0].bool()
    assert not fair[torch.arange(len(facts)), facts.tails].any()
    assert fair[0].sum() == 3000 - len(hub) and fair[len(hub) :].float().mean(1).min() > 15 / 16


def test_only_a_complete_relation_leaves_no_negative():
    complete = [(head, 0, tail) for head in range(4) for tail in range(4)]
    facts = Facts.of([*complete, (0, 1, 1)], 4, 2)
    _, found = Corrupter(facts, Weights(), True).corrupt(torch.from_numpy(facts.triples()))
    assert found.tolist() == [False] * 16 + [True]


@pytest.mark.parametrize(("bernoulli", "expected"), [(True, [4 / 5, 1 / 4]), (False, [0.5, 0.5])])
def test_the_head_is_replaced_with_the_chance_of_equation_3(bernoulli, expected):
    facts = Facts.of([(0, 0, tail) for tail in range(1, 5)] + [(head, 1, 9) for head in range(3)], 50, 2)
    assert relation_types(facts) == ["one-to-many", "many-to-one"]
    true = torch.from_numpy(facts.triples()).repeat(2000, 1)
    false, _ = Corrupter(facts, Weights(), bernoulli).corrupt(true)
    shares = [(false[:, 0] != true[:, 0])[true[:, 1] == relation].float().mean().item() for relation in (0, 1)]
    assert shares == pytest.approx(expected, abs=0.02)
