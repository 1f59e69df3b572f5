"""Each fast form against a slow, literal version of its formula."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from models.data import Scale
from models.queries import Query
from models.recommenders import bpr
from models.recommenders.parts.item_facts import ItemFacts
from models.recommenders.parts.rating_factors import PRIOR_RATINGS
from models.recommenders.parts.sparse import Sparse
from tests.models.recommender_samples import ITEMS, RATED, USERS, ask, dense, fit, trained, twins_of, world

STARS = dense(world().interactions)
LIKES = (STARS >= 4).astype(float)
TIE_BREAK = 1e-4 * LIKES.mean(axis=0)


def nearest_cosines(rows, k, shrinkage):
    cosines = np.zeros((len(rows), len(rows)))
    for a, b in np.ndindex(cosines.shape):
        if a != b and rows[a].any() and rows[b].any():
            cosines[a, b] = rows[a] @ rows[b] / (np.sqrt(rows[a] @ rows[a]) * np.sqrt(rows[b] @ rows[b]) + shrinkage)
    return np.where(cosines >= np.sort(cosines)[:, [-k]], cosines, 0)


def regressions(rows, ridge):
    """EASE by its definition: one ridge regression for each item, on all the others."""
    weights = np.zeros((ITEMS, ITEMS))
    for item in range(RATED):
        others = np.delete(np.arange(RATED), item)
        inputs, penalty = rows[:, others], np.diag(np.broadcast_to(ridge, ITEMS)[others])
        weights[others, item] = np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ rows[:, item])
    return weights


def fact_rows(model):
    return ItemFacts(model).matrix.dense_columns().T.double().numpy()


@pytest.mark.parametrize("shrinkage", [0, 3])
def test_the_neighbour_models_follow_eq_1(shrinkage):
    ratings = STARS / 5
    by_users, by_items = (fit(name, neighbours=7, shrinkage=shrinkage) for name in ("user-knn", "item-knn"))
    assert_allclose(by_users.score(ask()), nearest_cosines(ratings, 7, shrinkage) @ ratings / 7 + TIE_BREAK, atol=1e-5)
    assert_allclose(by_items.score(ask()), ratings @ nearest_cosines(ratings.T, 7, shrinkage).T + TIE_BREAK, atol=1e-5)


def test_content_is_the_cosine_of_facts_weighted_by_rarity():
    facts = world().facts
    held = np.zeros((ITEMS, facts.n_relations, facts.n_entities))
    for head, relation, tail in facts.triples():
        held[min(head, tail), relation, max(head, tail)] = 1
    rows = held.reshape(ITEMS, -1)
    rows = rows * np.log1p(ITEMS / rows.sum(axis=0).clip(1))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    model = fit("content", replace(world(), features=None), evenness=1)
    assert_allclose(model.score(ask()), LIKES @ rows @ rows.T + TIE_BREAK, atol=1e-5)


def test_a_fact_of_one_item_alone_counts():
    model = fit("content")
    rows = fact_rows(model)
    assert (np.count_nonzero(rows, axis=0) == 1).any()
    assert_allclose(model.score(ask()), LIKES @ rows @ rows.T + TIE_BREAK, atol=1e-5)


def test_people_billed_below_the_cap_do_not_count():
    facts = world().facts
    billed = replace(facts, order=np.arange(len(facts)) % 4 * (facts.relations == 0))
    capped, cut = (
        fit("content", replace(world(), facts=each), cast=2) for each in (billed, billed.take(billed.order < 2))
    )
    assert_allclose(capped.score(ask()), cut.score(ask()))


def test_ease_is_a_regression_for_each_item():
    assert_allclose(fit("ease", regularization=5).score(ask()), LIKES @ regressions(LIKES, 5.0) + TIE_BREAK, atol=1e-5)


def test_kg_ease_blends_histories_runs_and_a_regression_on_facts():
    settings = {"regularization": 8, "popularity_penalty": 0.3, "time_weight": 0.4, "window": 5}
    model = fit("kg-ease", **settings, graph_weight=0.7, fact_regularization=2, heavy_user_damping=0.5)
    ratings, inputs = world().interactions, np.array([0, 0, 0.25, 0.5, 0.75, 1])[STARS.astype(int)]
    counts = np.count_nonzero(inputs, axis=1)
    damping, runs = (counts / counts.mean()) ** -0.25, []
    for user in range(USERS):
        own = ratings.of_users(np.array([user])).at_least(2)
        in_order = own.items[np.argsort(own.times)]
        for start in range(-4, len(in_order)):
            members = np.isin(np.arange(ITEMS), in_order[max(start, 0) : start + 5])
            runs.append(members * inputs[user] * np.sqrt(damping[user] / 5))
    weights = sum(
        share * regressions(rows, ridge + 0.3 * np.square(rows).sum(axis=0))
        for share, ridge, rows in ((0.6, 8, inputs * damping[:, None]), (0.4, 4, np.array(runs)))
    )
    facts = fact_rows(model)
    known = facts[:RATED]
    tastes = np.linalg.solve(known.T @ known + 2 * np.eye(facts.shape[1]), known.T @ inputs[:, :RATED].T).T
    assert_allclose(model.score(ask()), inputs @ weights + 0.7 * tastes @ facts.T + TIE_BREAK, atol=1e-5)


@pytest.mark.parametrize("name", ["user-knn", "item-knn", "content", "ease", "kg-ease"])
def test_an_additive_score_is_the_sum_of_its_history_and_of_its_facts(name):
    model = trained(name).with_items(twins_of(world(), [0, 41]))
    guest = Query.of_guest({0: 5.0, 2: 4.0, 5: 2.0, 42: 5.0, ITEMS + 1: 5.0}, ITEMS + 2)
    for query in (ask([3]), guest.weighted(1.5)):
        for account in model.attribute(query, [8, 13, 41, ITEMS]):
            assert account.rest == pytest.approx(account.sources["popularity"], abs=1e-5)
            assert sum(fact.value for fact in account.facts) == pytest.approx(account.sources.get("graph", 0), abs=1e-5)
    if model.abilities.new_items:
        assert_allclose(*model.score(ask(), [41, ITEMS + 1]).T, atol=1e-5)


@pytest.mark.parametrize(("name", "preset"), [("bpr", "default"), ("kg-bpr", "default"), ("kg-bpr", "paper")])
def test_the_step_of_bpr_is_eq_23_and_its_gradient(name, preset):
    model = fit(name, preset=preset, regularization=0.02)
    weights, settings = model.weights, model.settings
    learned = [key for key in ("users", "items", "projection") if key in weights] + ["bias"] * settings.item_bias
    for key in learned:
        weights[key] = weights[key].clone().requires_grad_()
    liked = world().interactions.at_least(5 if preset == "paper" else 4)
    batch = bpr.Batch.of(torch.tensor([7, 2, 30]), Sparse.of(weights, liked))
    pool, stands_for = weights.shuffled(RATED)[:25], weights.uniform(25) + 0.5
    fast = model.step(batch, pool, stands_for)

    p, q, b, v = weights["users"], weights["items"], weights["bias"], torch.zeros(ITEMS, 8)
    if name == "kg-bpr":
        v = model._item_parts(None, 1.0)["graph"] if settings.project else weights["graph_vectors"]
    restraint = settings.graph_regularization if "projection" in weights else 0
    size = q.square().sum(1) + b.square() + restraint * v.square().sum(1)
    places, slow = model.rivals(len(batch.likes.columns), stands_for)[0], 0
    for like, (u, i) in enumerate(zip(batch.users[batch.likes.rows], batch.likes.columns, strict=True)):
        for place in places[:, like]:
            if (j := pool[place]).item() not in liked.items[liked.users == u.item()]:
                gap = p[u] @ (q[i] + v[i]) + b[i] - p[u] @ (q[j] + v[j]) - b[j]
                slow = slow - torch.log(torch.sigmoid(gap)) * stands_for[place] / settings.negatives
        slow = slow + 0.02 / 2 * (p[u].square().sum() + size[i] + size[:RATED].mean())
    assert fast.item() == pytest.approx(slow.item(), rel=1e-5)
    for key, gradient in zip(learned, torch.autograd.grad(slow, [weights[key] for key in learned]), strict=True):
        assert_allclose(weights[key].grad, gradient, atol=1e-5, err_msg=key)


def test_the_weights_of_a_pool_undo_its_odds(monkeypatch):
    monkeypatch.setattr(bpr, "_POOL", 20)
    model, odds, counted = fit("bpr"), torch.linspace(1, 6, 40), torch.zeros(40)
    for _ in range(2000):
        counted.index_add_(0, *model.draw_pool(odds))
    assert_allclose(counted / counted.mean(), 1, atol=0.15)


def test_kg_bpr_is_bpr_at_weight_0_and_needs_no_embedding():
    assert_allclose(fit("kg-bpr", graph_weight=0).score(ask()), fit("bpr").score(ask()))


def test_the_paper_preset_likes_only_the_top_of_any_scale():
    ratings = world().interactions
    doubled = replace(world(), interactions=replace(ratings, values=2 * ratings.values), scale=Scale(2, 10, 8))
    tens, stars = fit("kg-bpr", doubled, preset="paper"), fit("kg-bpr", preset="paper", liked_from=5)
    assert_allclose(tens.score(ask(data=doubled)), stars.score(ask()))


@pytest.mark.parametrize("sharpness", [1, 30])
def test_a_guest_of_bpr_minimises_the_training_loss(sharpness):
    model, liked = fit("bpr", epochs=25, regularization=0.01), [0, 2, 6, 9]
    model.weights["bias"] = model.weights["bias"] * sharpness
    q, b = (model.weights.array(key).astype(float) for key in ("items", "bias"))

    def loss(p):
        scores = q @ p + b
        pairs = [np.logaddexp(0, scores[j] - scores[i]) for i in liked for j in range(RATED) if j not in liked]
        return sum(pairs) / RATED + 0.01 / 2 * len(liked) * p @ p

    guest = Query.of_guest(dict.fromkeys(liked, 5.0), ITEMS)
    assert_allclose(model.score(guest)[0], q @ minimize(loss, np.zeros(8)).x + b, atol=0.02)


@pytest.mark.parametrize("name", ["svd", "nmf"])
@pytest.mark.parametrize("unrated", [0, 0.3])
def test_rating_factors_reach_a_minimum_of_eq_3(name, unrated):
    model = fit(name, dim=3, epochs=150, regularization=0.05, unrated_weight=unrated)
    users, items = (model.weights[key].double().requires_grad_() for key in ("users", "items"))
    stars, rated = torch.tensor(STARS[:, :RATED]), torch.tensor(STARS[:, :RATED] > 0)
    predicted = users[:, :3] @ items[:RATED, :3].T
    if name == "svd":
        predicted = predicted + (0 if unrated else stars[rated].mean()) + users[:, [3]] + items[:RATED, 4]
    assert_allclose(model.score(ask())[:, :RATED], predicted.detach(), atol=1e-5)
    loss = (torch.where(rated, 1, unrated) * (stars - predicted).square()).sum()
    for table, counts in ((users, rated.sum(1)), (items[:RATED], rated.sum(0))):
        loss = loss + 0.05 * ((counts + PRIOR_RATINGS) * table.square().sum(1)).sum()
    for table, gradient in zip((users, items), torch.autograd.grad(loss, [users, items]), strict=True):
        assert name == "svd" or table.min() >= 0
        stuck = (table == 1) | (table == 0) & (gradient > 0)  # the constant beside a bias, or NMF's floor
        assert gradient[~stuck].abs().max() < 0.2  # where the penalty alone has a slope of about 5
    own = ask([6]).history
    guest = Query.of_guest(dict(zip(own.items.tolist(), own.values.tolist(), strict=True)), ITEMS)
    assert_allclose(model.score(guest)[:, :RATED], model.score(ask([6]))[:, :RATED], atol=0.01)


@pytest.mark.parametrize("name", ["bpr", "svd", "nmf", "user-knn"])
def test_influences_track_really_leaving_a_rating_out(name):
    model, query = fit(name, neighbours=7) if name == "user-knn" else trained(name), ask([6])
    account = model.attribute(query, [20])[0]
    falls = [account.score - model.score(query.edited(remove=[item]), [20])[0, 0] for item in account.history]
    assert np.corrcoef(account.by_history, falls)[0, 1] > 0.97
