"""What every registered recommender promises. A new row in the registry is tested here without being named."""

from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import torch
from numpy.testing import assert_allclose, assert_array_equal

from models.context import Context
from models.data import Interactions, Scale, TrainData
from models.errors import ModelError
from models.evaluation.splits import PROTOCOLS, split_ratings
from models.experiment import run_recommender
from models.queries import YEAR, Query
from models.ranking import top_k
from models.registry import model_info
from tests.models.recommender_samples import (
    ITEMS,
    RATED,
    RECOMMENDERS,
    USERS,
    able_to,
    ask,
    assert_same_state,
    fit,
    small,
    trained,
    twins_of,
    with_vectors,
    world,
)

every = pytest.mark.parametrize("name", RECOMMENDERS)
with_histories = pytest.mark.parametrize("name", able_to("histories"))
with_graph = pytest.mark.parametrize("name", able_to("graph"))
EVEN_GUEST = Query.of_guest(dict.fromkeys(range(0, 12, 2), 5.0) | {1: 1.0, 3: 1.0}, ITEMS)


def prefers_even(scores):
    return scores[..., 0::2].mean(axis=-1) > scores[..., 1::2].mean(axis=-1)


@with_histories
def test_users_and_guests_get_their_own_camp(name):
    lists = top_k(trained(name), ask(), 3, among=range(RATED)).items
    assert (lists % 2 == np.arange(USERS)[:, None] % 2).mean() > 0.85
    assert (top_k(trained(name), EVEN_GUEST, 5, among=range(RATED)).items % 2 == 0).all()


@every
def test_a_score_does_not_depend_on_what_else_is_asked(name):
    model, items = trained(name), [43, 7, 0, 7]
    scores = model.score(ask())
    assert scores.shape == (USERS, ITEMS)
    assert np.isfinite(scores).all()
    assert_allclose(model.score(ask([9, 2, 9]), items), scores[[9, 2, 9]][:, items], atol=1e-4)
    many = np.arange(300) % USERS
    assert_allclose(model.score(ask(many)), scores[many], atol=1e-4)


@every
def test_a_saved_model_scores_and_explains_as_before(name):
    model = trained(name)
    state = safetensors.numpy.load(safetensors.numpy.save(model.state()))
    loaded = type(model).from_state(model.Settings.parse(model.settings.model_dump()), state)
    for query in (ask(), EVEN_GUEST):
        assert_allclose(loaded.score(query), model.score(query), atol=1e-5)
    before, after = (each.attribute(ask([4]), [41])[0] for each in (model, loaded))
    assert after.sources == pytest.approx(before.sources, abs=1e-5)


@every
def test_a_seed_repeats_exactly_and_another_differs(name):
    first, again, other = (fit(name, context=Context(seed)) for seed in (1, 1, 2))
    assert_same_state(first, again)
    is_stochastic = "epochs" in first.Settings.model_fields
    assert np.array_equal(first.score(ask()), other.score(ask())) != is_stochastic


@every
@pytest.mark.parametrize("query", [ask([5]), ask([5]).edited({40: 5}, [1, 3]).weighted(2), EVEN_GUEST])
def test_an_attribution_accounts_for_the_score(name, query):
    model, links = trained(name), world().facts.links()
    items = [21, 30, 42]
    for account, score in zip(model.attribute(query, items), model.score(query, items)[0], strict=True):
        assert account.score == pytest.approx(score, abs=1e-5)
        assert set(account.sources) <= {"taste", "graph", "popularity", "profile"}
        if account.exact:
            assert sum(account.sources.values()) == pytest.approx(score, abs=1e-4)
        assert set(account.history) <= set(query.history.items)
        assert (np.diff(account.by_history) <= 0).all()
        for fact in (fact for fact in account.facts if fact.relation != YEAR):
            holders = links.items[links.entities == fact.entity]
            assert {account.item, *fact.shared_with} <= set(holders)
            assert set(fact.shared_with) <= set(query.history.items[query.history.values >= 4])


@with_histories
def test_the_items_cited_matter_more_than_the_others(name):
    model, wins = trained(name), []
    for user in range(12):
        query = ask([user])
        item = top_k(model, query, 1).items[0]
        order = model.attribute(query, item)[0].history
        liked = order[np.isin(order, query.history.at_least(4).items)]
        without_top, without_last = (model.score(query.edited(remove=part), item) for part in (liked[:3], liked[-3:]))
        wins.append(without_top < without_last)
    assert np.mean(wins) > 0.9


@with_histories
def test_a_what_if_moves_the_scores_only_when_it_changes_the_history(name):
    model, query = trained(name), ask([1])
    before = model.score(query)
    assert_allclose(model.score(query.edited()), before, atol=1e-4)
    change = model.score(query.edited(dict.fromkeys(range(0, 16, 2), 5.0))) - before
    assert prefers_even(change[:, 16:RATED])


@every
def test_someone_unknown_gets_the_popular_items(name):
    model, popular = trained(name), trained("popular").score(ask([0]))
    nobody = Query.of_guest({}, ITEMS)
    for query in (nobody, replace(nobody, users=np.array([USERS + 5]))):
        assert not model.personal(query)[0]
        assert_array_equal(model.score(query), popular)
        assert model.attribute(query, [3])[0].method == "popularity"


@every
def test_later_items_are_scored_and_leave_the_rest_alone(name):
    model = trained(name)
    before = model.score(ask())
    grown = model.with_items(twins_of(world(), [40])).with_items(twins_of(world(), [41, 42, 43]))
    ratings = replace(world().interactions, n_items=ITEMS + 4)
    scores = grown.score(Query.of_users(range(USERS), ratings, world().attributes))
    assert scores.shape == (USERS, ITEMS + 4)
    assert_allclose(scores[:, :ITEMS], before, atol=1e-4)
    assert_array_equal(model.score(ask()), before)
    fan = Query.of_guest({ITEMS: 5.0, 2: 5.0}, ITEMS + 4)
    assert np.isfinite([account.score + account.rest for account in grown.attribute(fan, [0, ITEMS + 2])]).all()
    assert all(len(table) == {"items": ITEMS + 4, "users": USERS}[kind] for kind, table in grown.vectors().items())
    if model.abilities.graph:
        for cold in (scores[:, RATED:ITEMS], scores[:, ITEMS:]):
            assert (prefers_even(cold) == (np.arange(USERS) % 2 == 0)).mean() > 0.8


@with_graph
def test_the_graph_and_its_weight_matter(name):
    real, shuffled, none = (fit(name, graph=mode).score(ask()) for mode in ("real", "shuffled", "none"))
    assert not np.allclose(real, shuffled)
    assert not np.allclose(real, none)
    model = trained(name)
    assert not np.allclose(model.score(ask().weighted(0)), model.score(ask()))
    account = model.attribute(ask([0]).weighted(0), [42])[0]
    assert account.sources["graph"] == pytest.approx(0, abs=1e-6)
    assert all(fact.value == pytest.approx(0, abs=1e-6) for fact in account.facts)


@with_graph
def test_without_the_graph_the_credits_change_nothing(name):
    facts = world().facts
    other = replace(world(), facts=facts.take(facts.relations == facts.genre_relation))
    assert_allclose(fit(name, graph="none").score(ask()), fit(name, other, graph="none").score(ask()), atol=1e-6)


@every
def test_bare_plays_are_enough(name):
    liked = world().interactions.at_least(4)
    plays = TrainData(Interactions.of(liked.users, liked.items, n_users=USERS, n_items=ITEMS))
    model = fit(name, plays)
    scores = model.score(ask(data=plays))
    assert np.isfinite(scores).all()
    assert scores.std(axis=1).min() > 0
    assert np.isfinite(model.attribute(Query.of_guest({0: 1.0}, ITEMS), [2])[0].rest)
    assert bool(model.notes) == (model.abilities.graph or model.abilities.attributes or name in ("svd", "nmf"))


@every
@pytest.mark.parametrize("scale", [Scale(-10, 10, 5), Scale(0, 100, 75)])
def test_any_scale_of_ratings_works(name, scale):
    ratings = world().interactions
    values = scale.low + (ratings.values - 1) / 4 * (scale.high - scale.low)
    data = replace(world(), interactions=replace(ratings, values=values), scale=scale)
    assert np.isfinite(fit(name, data).score(ask(data=data))).all()


@every
def test_every_preset_trains(name):
    declared = model_info(name).settings
    for preset in declared.presets:
        epochs = {"epochs": 1} if "epochs" in declared.model_fields else {}
        assert np.isfinite(fit(name, preset=preset, **epochs).score(ask())).all()


@every
def test_every_protocol_is_measured(name):
    settings = small(name, **({"epochs": 1} if "epochs" in model_info(name).settings.model_fields else {}))
    data = with_vectors(name, settings, world())
    for protocol in PROTOCOLS:
        result = run_recommender(name, settings, data, split_ratings(data.interactions, data.scale, protocol))
        assert bool(result.test.metrics) == (protocol != "none")
        assert np.isfinite(list(result.test.metrics.values())).all()


@every
def test_one_rating_is_enough_and_none_is_refused(name):
    one = TrainData(Interactions.of([0], [0], n_users=1, n_items=2))
    assert top_k(fit(name, one), ask([0], one)).row(0)[0].tolist() == [1]
    with pytest.raises(ModelError, match="no ratings"):
        fit(name, TrainData(Interactions.of([], [], n_users=1, n_items=2)))


@every
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_learns_and_scores_as_the_cpu_does(name):
    model = trained(name)
    moved = type(model).from_state(model.settings, model.state(), "cuda")
    for query in (ask([3]), EVEN_GUEST):
        assert_allclose(moved.score(query), model.score(query), atol=1e-2)
        assert moved.attribute(query, [40])[0].rest == pytest.approx(model.attribute(query, [40])[0].rest, abs=1e-2)
    on_cuda = fit(name, context=Context(device="cuda"), **model.settings.model_dump())
    lists = [top_k(each, ask(), 3, among=range(RATED)).items % 2 for each in (model, on_cuda)]
    assert (lists[0] == lists[1]).mean() > 0.8
