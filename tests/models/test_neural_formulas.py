"""The networks' fast forms against the papers' formulas, written out for one example at a time."""

from functools import cache

import numpy as np
import pytest
import torch

from models.queries import Query
from models.recommenders import mlp
from models.recommenders.parts.layers import WINDOWS, dense_weights, title_vectors
from tests.models.recommender_samples import GENRE, ITEMS, ask, fit, pairs_of, small, with_vectors, world

PLAIN = {"dropout": 0, "hide_users": 0, "hide_items": 0, "balance": 0, "epochs": 2}
CASES = {
    "kg-nn as in the paper": ("kg-nn", {"preset": "paper", "width": 32}),
    "kg-nn": ("kg-nn", {"layers": 4, "product": 5}),
    "mlp": ("mlp", {"layers": 9, "product": 0}),
    "two-tower": ("two-tower", {}),
    "d-kgr": ("d-kgr", {"layers": 2}),
}


@cache
def model_of(case):
    name, settings = CASES[case]
    return fit(name, **PLAIN | settings)


def layer(model, name, *inputs):
    matrix, bias = dense_weights(model.weights, name)
    return matrix @ torch.cat(inputs) + bias


def links_of(item):
    links = world().facts.links()
    return links.take(np.flatnonzero(links.items == item))


def user_inputs(model, user):
    tables = model.weights["attributes"].split(world().attributes.sizes)
    codes = zip(tables, world().attributes.codes[user], strict=True)
    return [model.weights["user_ids"][user], *(table[code] * float(code >= 0) for table, code in codes)]


def item_inputs(model, item):
    weights, links = model.weights, links_of(item)
    genres = [weights["genre_entities"].tolist().index(genre) for genre in links.entities[links.relations == GENRE]]
    band = 1 + sum(edge < world().features.years[item] for edge in weights["year_edges"].tolist())
    return [weights["item_ids"][item], sum(weights["genres"][genre] for genre in genres), weights["years"][band]]


def title(model, words):
    """Eq. 11-12, then the maximum over the places."""
    text = [model.weights["words"][word] * model.weights["word_trust"][word] for word in words]
    responses = [
        [layer(model, f"window{size}", *text[at : at + size]).relu() for at in range(len(text) - size + 1)]
        for size in WINDOWS
    ]
    return torch.cat([torch.stack(each).amax(0) for each in responses])


def kg_nn_logit(model, user, item):
    """One first layer over everything side by side, a ReLU after each layer, and one output."""
    weights, settings = model.weights, model.settings
    (left, left_bias), (right, right_bias) = dense_weights(weights, "user_half"), dense_weights(weights, "item_half")
    theirs, its = torch.cat(user_inputs(model, user)), torch.cat(item_inputs(model, item))
    if model.abilities.graph:
        right = torch.cat([right, weights["graph_columns"].T / settings.dim**0.5], 1)
        its = torch.cat([its, weights["graph_vectors"][item]])
    values = (torch.cat([left, right], 1) @ torch.cat([theirs, its]) + left_bias + right_bias)[: settings.width]
    for number in range(2, settings.layers + 1):
        values = layer(model, f"layer{number}", values.relu())
    (logit,) = values
    return logit + (left @ theirs + left_bias)[settings.width :] @ (right @ its + right_bias)[settings.width :]


def two_tower_logit(model, user, item):
    def tower(side, inputs):
        features = [layer(model, f"{side}_feature{number}", each).relu() for number, each in enumerate(inputs)]
        output = layer(model, f"{side}_tower", *features).tanh()
        assert [len(each) for each in (*features, output)] == [128] * len(inputs) + [200]
        return output

    words = title(model, world().features.words[item])
    return tower("user", user_inputs(model, user)) @ tower("item", [*item_inputs(model, item), words])


def cross_compress(model, item, entities):
    """Eq. 15, then Eq. 17-18 with the whole matrix C."""
    v = layer(model, "item_tower", *item_inputs(model, item), title(model, world().features.words[item])).tanh()
    e = sum(model.weights["entities"][row] * model.weights["entity_trust"][row] for row in entities) / len(entities)
    for number in range(model.settings.layers):
        (w_vv, w_ve, w_ev, w_ee), (b_v, b_e) = model.unit(number)
        c = torch.outer(torch.cat([v, torch.ones(1)]), torch.cat([e, torch.ones(1)]))
        v, e = (c @ w_vv + c.T @ w_ev)[:-1] + b_v, (c @ w_ve + c.T @ w_ee)[:-1] + b_e
    return v, e


def d_kgr_logit(model, user, item):
    item_vector = cross_compress(model, item, links_of(item).entities)[0]
    return layer(model, "user_tower", *user_inputs(model, user)) @ item_vector


FORMULAS = {"two-tower": two_tower_logit, "d-kgr": d_kgr_logit}


def logit_of(case, user, item):
    formula = FORMULAS.get(case, kg_nn_logit)
    return (formula(model_of(case), user, item) + model_of(case).weights["offset"]).item()


def sigmoid(value):
    return 1 / (1 + np.exp(-value))


@pytest.mark.parametrize("case", CASES)
def test_scores_are_the_formulas(case):
    model, users, items = model_of(case), [0, 7, 31], [3, 20, ITEMS - 1]
    expected = np.array([[logit_of(case, user, item) for item in items] for user in users])
    expected = 1 + 4 * sigmoid(expected) if model.abilities.ratings else expected
    np.testing.assert_allclose(model.score(ask(users), items), expected, atol=1e-4)


@pytest.mark.parametrize("case", CASES)
def test_the_loss_is_the_formula(case):
    """Cross-entropy (Eq. 25) against the rating or the like; for two-tower, the squared error."""
    model = model_of(case)
    ratings = world().interactions if model.abilities.ratings else world().interactions.at_least(4)
    examples = model._examples(ratings)
    batch, expected = examples.batch(torch.arange(0, 240, 40)), 0.0
    given = dict(zip(zip(ratings.users, ratings.items, strict=True), ratings.values, strict=True))
    for place, (user, item) in enumerate(pairs_of(batch)):
        predicted, drawn = sigmoid(logit_of(case, user, item)), place % (1 + examples.negatives)
        true = (given[user, item] - 1) / 4 if model.abilities.ratings else float(not drawn)
        if case == "two-tower":
            expected += (predicted - true) ** 2
        elif not (drawn and (user, item) in given):
            expected -= true * np.log(predicted) + (1 - true) * np.log(1 - predicted)
    assert model.loss(batch).item() == pytest.approx(expected, rel=1e-4)


def test_the_graph_loss_is_eq_19_and_20_with_rival_tails():
    model, links = model_of("d-kgr"), world().facts.links()
    chosen, rivals, expected = [0, 1, 50, len(links) - 1], [0, 9, 70], 0.0
    for link in chosen:
        item, tail = links.items[link], links.entities[link]
        head = cross_compress(model, item, [entity for entity in links_of(item).entities if entity != tail])[1]
        relation = model.weights["relations"][2 * links.relations[link] + links.outgoing[link]]
        for number in range(model.settings.layers):
            relation = layer(model, f"relation_layer{number}", relation).tanh()
        predicted = layer(model, "tail_output", layer(model, "tail_hidden", head, relation).relu())
        chances = sigmoid((model.weights["entities"] @ predicted).numpy())
        wrong = [np.log(1 - chances[rival]) for rival in links.entities[rivals] if rival != tail]
        expected -= np.log(chances[tail]) + sum(wrong) / len(rivals)
    assert model.graph_loss(torch.tensor(chosen), torch.tensor(rivals)).item() == pytest.approx(expected, rel=1e-4)


def test_the_two_tasks_alternate_and_each_covers_its_data(monkeypatch):
    network, steps = type(model_of("d-kgr")), []
    loss, graph_loss = network.loss, network.graph_loss
    monkeypatch.setattr(network, "loss", lambda self, batch: steps.append(None) or loss(self, batch))
    monkeypatch.setattr(network, "graph_loss", lambda self, *links: steps.append(links[0]) or graph_loss(self, *links))
    fit("d-kgr", epochs=1, graph_interval=3, batch_size=len(world().interactions.at_least(4)) // 7 + 1)
    assert "".join("r" if step is None else "G" for step in steps) == "GrrrGrrrGr"
    predicted = torch.cat([step for step in steps if step is not None])
    assert sorted(predicted.tolist()) == list(range(len(world().facts.links())))


def test_the_title_network_is_a_convolution():
    model = fit("two-tower", epochs=1)
    model.weights["word_trust"] = torch.rand(model.weights["word_trust"].shape, generator=model.weights.random)
    model.weights["words"] = torch.randn(model.weights["words"].shape, generator=model.weights.random)
    words = model.weights.integers(30, 5, 10)
    expected = torch.stack([title(model, each) for each in words])
    torch.testing.assert_close(title_vectors(model.weights, words), expected)


@pytest.mark.parametrize("case", ["kg-nn", "kg-nn as in the paper", "d-kgr"])
def test_gradients_found_by_hand_and_in_blocks_are_those_of_the_formula(monkeypatch, case):
    monkeypatch.setattr(mlp, "_CPU_PAIRS", 3)
    model = model_of(case)
    model = model.from_state(model.settings, model.state())
    names = ["user_ids", "item_ids", "attributes", "genres", "years"]
    names += ["entities", "words"] if case == "d-kgr" else ["graph_columns"]
    names += [name for name in model.weights if name.endswith((".weight", ".bias"))]
    names = [name for name in names if not name.startswith(("relation", "tail"))]  # the graph's own loss reads those
    learned = [model.weights[name].requires_grad_() for name in names]
    batch = model._examples(model._read(world().interactions)).batch(torch.arange(0, 35, 5))
    logits = torch.stack([FORMULAS.get(case, kg_nn_logit)(model, *pair) for pair in pairs_of(batch)])
    chances, targets = (logits + model.weights["offset"]).sigmoid(), batch.targets
    loss = -(targets * chances.log() + (1 - targets) * (1 - chances).log()) @ batch.pairs.values
    found, expected = (torch.autograd.grad(each, learned) for each in (model.loss(batch), loss))
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("pairs", [1, 7, 100])
def test_scores_do_not_depend_on_the_block_size(monkeypatch, pairs):
    whole = model_of("kg-nn").score(ask(range(5)))
    monkeypatch.setattr(mlp, "_CPU_PAIRS", pairs)
    np.testing.assert_allclose(model_of("kg-nn").score(ask(range(5))), whole, atol=1e-5)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("guest", [False, True])
def test_a_history_item_s_part_is_what_its_removal_costs(case, guest):
    model = model_of(case)
    query = (Query.of_guest({0: 5, 2: 4, 4: 5, 5: 1}, ITEMS, [0, -1]) if guest else ask([6])).weighted(1.5)
    (account,) = model.attribute(query, [8])
    falls = [account.score - model.score(query.edited(remove=[item]), [8])[0, 0] for item in account.history]
    np.testing.assert_allclose(account.by_history, falls, atol=1e-5)
    assert np.abs(falls).max() > 1e-4


def test_a_fact_s_part_is_what_its_removal_costs():
    model, entities = model_of("d-kgr"), links_of(8).entities
    (account,) = model.attribute(ask([6]), [8])
    user = layer(model, "user_tower", *user_inputs(model, 6))
    stranger = 0  # an item's row: no item is linked to it, so its vector counts as zero
    for fact in account.facts:
        without = cross_compress(model, 8, np.where(entities == fact.entity, stranger, entities))[0]
        assert fact.value == pytest.approx(d_kgr_logit(model, 6, 8).item() - (user @ without).item(), abs=1e-5)
    assert sorted(fact.entity for fact in account.facts) == sorted(entities)


def test_the_paper_s_preset_has_nothing_of_ours_and_leaves_the_graph_s_vectors_frozen():
    settings = type(model_of("kg-nn")).Settings.parse(preset="paper")
    assert (settings.dim, settings.layers, settings.batch_size, settings.optimizer) == (100, 7, 512, "adam-fixed")
    ours = ("negatives", "product", "weight_decay", "dropout", "hide_users", "hide_items", "balance", "by_user")
    assert not any(getattr(settings, name) for name in (*ours, "standardise"))
    data = with_vectors("kg-nn", small("kg-nn", preset="paper"), world())
    model = type(model_of("kg-nn"))(small("kg-nn", preset="paper")).fit(data)
    np.testing.assert_array_equal(model.weights["graph_vectors"], data.vectors.entities[:ITEMS])
    assert model.embedding_needed(settings)[0] == "transe-improved"
