import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from explorer.actions import sweeps, training
from explorer.errors import UserError
from explorer.runs.run import Request
from explorer.runs.training import Watcher
from models.errors import ModelError
from tests.app.samples import import_tables, two_camps
from tests.support import COMMAND, ROOT, free_port, wait_for


def test_a_sweep_prunes_resumes_and_its_best_repeats_as_a_run(starter):
    request, ranges = Request.of("bpr", {"epochs": 8, "dim": 16}), {"learning_rate": (1e-5, 0.1), "negatives": (1, 4)}
    first = sweeps.run(starter, sweeps.plan(starter, request, ranges, 5), Watcher())
    whole = sweeps.run(starter, sweeps.plan(starter, request, ranges, 14), Watcher())
    assert (whole.trials[:5], len(whole.trials)) == (first.trials, 14)
    assert any(trial.state == "pruned" and len(trial.curve) < 8 for trial in whole.trials)
    assert set(whole.importance()) == set(ranges)
    assert training.train(starter, "bpr", request.settings | whole.best.settings).score() == whole.best.score


@pytest.mark.parametrize("model", ["transe", "kg-bpr"])
def test_a_sweep_over_dim_trains_the_vectors_that_it_needs(home, tmp_path, model):
    info = import_tables(tmp_path, "camps", **two_camps())
    request = Request.of(model, {"epochs": 3})
    best = sweeps.run(info, sweeps.plan(info, request, {"dim": (4, 16)}, 2), Watcher()).best
    assert training.train(info, model, request.settings | best.settings).score() == best.score


@pytest.mark.parametrize(
    ("ranges", "protocol", "message"),
    [
        ({"dimm": (4, 8)}, "random", "Did you mean 'dim'"),
        ({"dim": (4, 99999)}, "random", "from 2 to"),
        ({"dim": (8, 4)}, "random", "lower number"),
        ({"dim": (4, 8)}, "paper", "validation data"),
    ],
)
def test_a_sweep_that_cannot_work_is_refused(starter, ranges, protocol, message):
    with pytest.raises((UserError, ModelError), match=message):
        sweeps.run(starter, sweeps.plan(starter, Request.of("bpr", protocol=protocol), ranges, 3), Watcher())


@pytest.mark.long
def test_a_cluster_finishes_a_sweep_after_losing_a_worker(home, tmp_path):
    info, port = import_tables(tmp_path, "camps", **two_camps()), free_port()
    address, elsewhere = f"tcp://127.0.0.1:{port}", tmp_path / "elsewhere"
    elsewhere.mkdir()
    apart = os.environ | {"REELGRAPH_HOME": str(elsewhere / "home"), "PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}
    loopback = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    with ExitStack() as started:

        def start(command, **options):
            process = started.enter_context(subprocess.Popen(command, **options))
            started.callback(process.kill)
            return process

        dask = [sys.executable, "-m", "dask"]
        start([*dask, "scheduler", f"--port={port}", *loopback], cwd=elsewhere, env=apart)
        workers = [
            start([*dask, "worker", address, "--nthreads=1", "--no-nanny", *loopback], cwd=elsewhere, env=apart)
            for _ in range(2)
        ]
        from distributed import Client

        with Client(address, timeout=60, set_as_default=False) as watching:
            watching.wait_for_workers(2, timeout=60)
            options = ["--range=dim=4:16", "--set=epochs=150", "--trials=6", "--no-prune", f"--scheduler={address}"]
            command = start([*COMMAND, "sweep", "bpr", *options], cwd=ROOT)
            wait_for(
                lambda: any(sweep.trials for sweep in sweeps.list_sweeps(info)) and all(watching.processing().values())
            )
        workers[0].kill()
        assert len(sweeps.list_sweeps(info)[0].trials) < 6
        assert command.wait(120) == 0
    assert [trial.state for trial in sweeps.list_sweeps(info)[0].trials] == ["complete"] * 6
    assert not (elsewhere / "home").exists()
