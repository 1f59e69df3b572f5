"""Bad settings, divergence, sizes, and the situations that have hurt users of similar software."""

import hashlib
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from models.backend import resolve_device
from models.context import Context
from models.data import Interactions, Scale, TrainData
from models.errors import ModelError
from models.evaluation.splits import split_ratings
from models.experiment import run_recommender
from models.ranking import top_k
from models.recommenders import ease
from models.registry import MODELS, model_info
from tests.models.recommender_samples import RECOMMENDERS, ask, assert_same_state, fit, small, with_vectors, world
from tests.support import ROOT

every = pytest.mark.parametrize("name", RECOMMENDERS)


def plays(*histories, n_items):
    users = np.repeat(np.arange(len(histories)), [len(history) for history in histories])
    return TrainData(Interactions.of(users, np.concatenate(histories), n_users=len(histories), n_items=n_items))


@pytest.mark.parametrize("name", MODELS)
def test_every_setting_is_described_and_checked(name):
    declared = model_info(name).settings
    for preset in declared.presets:
        assert declared.parse(preset=preset) == declared.parse(declared.parse(preset=preset).model_dump())
    for info in declared.describe():
        assert info.help.endswith(".")
        with pytest.raises(ModelError, match=f"Did you mean '{info.name}'"):
            declared.parse({info.name + "x": 1})
        if info.kind in ("int", "float"):
            assert getattr(declared.parse({info.name: str(info.high)}), info.name) == info.high
            assert info.sweep is None or info.low <= info.sweep[0] < info.sweep[1] <= info.high
            for wrong in (info.low - 1, info.high + 1, "nan", "many"):
                with pytest.raises(ModelError, match=f"{info.name} must be a.* number from"):
                    declared.parse({info.name: wrong})


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: model_info("kg_bpr"), "Did you mean 'kg-bpr'"),
        (lambda: fit("bpr", preset="papr"), "Did you mean 'paper'"),
        (lambda: fit("bpr", learning_rate=1e6), "learning_rate must be a number from 1e-05 to 10"),
        (lambda: fit("kg-bpr", graph="fake"), "one of real, shuffled, none"),
        (lambda: fit("bpr", liked_from=6), "Lower liked_from"),
        (lambda: resolve_device("gpu"), "Use cpu, cuda"),
        (lambda: resolve_device("cuda:99"), "no usable device"),
        (lambda: model_info("kg-bpr").load()().fit(world()), "needs the vectors"),
        (lambda: model_info("kg-bpr").load()().fit(with_vectors("kg-bpr", small("kg-bpr"), world())), "has dim 8"),
        (lambda: plays([0, 0], n_items=1), "same item twice"),
        (lambda: plays([1], n_items=1), "does not have"),
    ],
)
def test_a_mistake_is_named(attempt, message):
    with pytest.raises(ModelError, match=message):
        attempt()


@pytest.mark.parametrize(
    "name", [name for name in RECOMMENDERS if "learning_rate" in MODELS[name].settings.model_fields]
)
def test_a_loss_that_diverges_stops_the_run(name):
    settings = small(name).model_copy(update={"learning_rate": 1e6})
    with pytest.raises(ModelError, match=r"diverged in epoch \d.*learning_rate"):
        model_info(name).load()(settings).fit(with_vectors(name, settings, world()))


@pytest.mark.parametrize("name", ["ease", "kg-ease"])
def test_ease_refuses_a_huge_catalogue_but_not_a_sparsely_rated_one(name):
    with pytest.raises(ModelError, match=r"up to 20,000 rated items.*bpr"):
        fit(name, plays(np.arange(ease.MOST_ITEMS + 1), n_items=ease.MOST_ITEMS + 1))
    data = plays([0, 99_999], [0], n_items=100_000)
    assert top_k(fit(name, data), ask([1], data), 1).items.tolist() == [[99_999]]


@pytest.mark.parametrize("name", ["ease", "kg-ease", "bpr", "svd", "nmf"])
def test_a_job_larger_than_the_free_memory_is_refused(name, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(ModelError, match="GB of memory"):
        fit(name)


@every
def test_seen_items_never_fill_a_short_list(name):
    data = plays([0, 1], [0, 2], [0, 1, 2], [3, 4], n_items=5)
    model = fit(name, data)
    assert sorted(top_k(model, ask([0], data), 3).row(0)[0]) == [2, 3, 4]
    items, scores = top_k(model, ask([2], data), 10).row(0)
    assert sorted(items) == [3, 4]
    assert np.isfinite(scores).all()


@every
def test_what_training_never_saw_is_counted(name):
    # User 2 is left with one rating, a poor one, and item 5 only has a rating that is held out.
    users, items = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2], [0, 1, 2, 5, 2, 3, 0, 1, 0, 1]
    ratings = Interactions.of(users, items, [5] * 8 + [2, 5], range(10), n_users=3, n_items=6)
    data = TrainData(ratings, Scale(1, 5, 4))
    result = run_recommender(name, small(name), data, split_ratings(ratings, data.scale, "temporal"))
    assert (result.test.counts["users"], result.test.counts["skipped_ratings"]) == (2, 1)
    assert np.isfinite(list(result.test.metrics.values())).all()
    if name in ("popular", "bpr", "ease"):  # they read likes alone
        assert result.test.counts["fallback_users"] == 1
        assert "most popular" in result.model.notes[-1]


def fingerprints():
    split, found = split_ratings(world().interactions, world().scale, "random", 3), []
    for name in RECOMMENDERS:
        result = run_recommender(name, small(name), with_vectors(name, small(name), world()), split, Context(3))
        found.append(f"{name} {result.test.metrics} {hashlib.sha256(result.test.lists.tobytes()).hexdigest()}")
    return found


@pytest.mark.long
def test_a_fresh_process_repeats_every_run():
    code = "from tests.models.test_training_cases import fingerprints; print(*fingerprints(), sep='\\n')"
    printed = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == fingerprints()


def test_settings_are_read_without_torch():
    code = "import sys; from models.registry import MODELS; [m.settings.parse() for m in MODELS.values()]; "
    subprocess.run([sys.executable, "-c", code + "assert 'torch' not in sys.modules"], cwd=ROOT, check=True)


def test_a_rating_model_keeps_its_last_epoch_however_it_ranks():
    verdicts = iter([0.3, 0.2, 0.1])
    assert_same_state(fit("svd", context=Context(validate=lambda model: next(verdicts))), fit("svd"))


def test_stopping_keeps_the_best_epoch_so_far():
    verdicts, curve = iter([0.1, 0.3, 0.2, 0.1]), []
    context = Context(on_epoch=curve.append, stop=lambda: len(curve) == 3, validate=lambda model: next(verdicts))
    stopped = fit("bpr", context=context, epochs=9)
    assert ([epoch.number for epoch in curve], stopped.kept_epoch) == ([1, 2, 3, 4], 2)
    verdicts = iter([0, 1] + [0] * 7)
    assert_same_state(stopped, fit("bpr", context=Context(validate=lambda model: next(verdicts)), epochs=9))
