"""The queue and its worker, as real processes that are killed at awkward moments."""

import subprocess
import sys

import psutil
import pytest

from explorer.actions import jobs, runs, sweeps, training
from explorer.data import processes
from explorer.errors import DISK_FULL
from explorer.jobs import queue
from explorer.runs.run import Request
from tests.app.samples import import_tables, two_camps
from tests.support import ROOT, wait_for, workers_of

ENDLESS = Request.of("bpr", {"epochs": 2000, "batch_size": 1})


@pytest.fixture
def camps(home, tmp_path):
    return import_tables(tmp_path, "camps", **two_camps())


def ended(job):
    return wait_for(lambda: (now := jobs.watch(job.id)) and not now.active and now)


def arguments_of(info, seed):
    return {"version": info.version, "request": Request.of("popular", seed=seed).model_dump(mode="json")}


def under_way(job):
    wait_for(lambda: len(jobs.watch(job.id).live.get("curve", [])) > 1)


def test_jobs_queue_stop_cancel_fail_and_survive_a_killed_worker(camps, home):
    first, waiting = training.start(camps, ENDLESS), training.start(camps, Request.of("popular"))
    assert training.start(camps, ENDLESS).id == first.id
    under_way(first)
    assert jobs.watch(waiting.id).state == "queued"
    jobs.stop(first.id)
    assert runs.find(camps, ended(first).result["run"]).stopped
    assert ended(waiting).result["run"] == training.start(camps, Request.of("popular")).id

    cancelled = training.start(camps, ENDLESS)
    under_way(cancelled)
    jobs.cancel(cancelled.id)
    assert ended(cancelled).state == "cancelled"
    diverged = ended(training.start(camps, Request.of("bpr", {"learning_rate": 10, "optimizer": "sgd"})))
    assert (diverged.state, "learning_rate" in diverged.message) == ("failed", True)

    killed, behind = training.start(camps, ENDLESS), training.start(camps, Request.of("popular", seed=1))
    under_way(killed)
    [worker] = workers_of(home)
    worker.kill()
    assert "worker ended" in ended(killed).message
    assert ended(behind).state == "done"
    assert [run.request.model for run in runs.list_runs(camps)] == ["bpr", "popular", "popular"]


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs a limit on another process's files")
def test_a_disk_that_fills_in_training_is_named_and_the_worker_carries_on(camps, home):
    kept = runs.find(camps, ended(training.start(camps, Request.of("popular"))).result["run"])
    job = training.start(camps, ENDLESS)
    under_way(job)
    [worker] = workers_of(home)
    usual = worker.rlimit(psutil.RLIMIT_FSIZE)
    worker.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
    jobs.stop(job.id)
    for failed in (ended(job), ended(training.start(camps, Request.of("ease")))):
        assert (failed.state, failed.message) == ("failed", DISK_FULL)
    assert (runs.list_runs(camps), list(home.rglob("*.partial"))) == ([kept], [])
    worker.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert ended(training.start(camps, Request.of("ease"))).state == "done"
    assert workers_of(home) == [worker]


def test_a_worker_that_has_grown_large_ends_once_idle_and_the_next_job_starts_another(camps, home):
    queued = [queue.submit("train", "", camps.id, arguments_of(camps, seed), start=False) for seed in (1, 2)]
    processes.hold_lease(queue.folder() / "leases")
    script = "from explorer.jobs import worker; worker.MOST_IDLE_BYTES = 0; worker.serve('training')"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, timeout=120)
    assert [queue.find(job.id).state for job in queued] == ["done", "done"]
    assert ended(training.start(camps, Request.of("popular"))).state == "done"


def test_a_sweep_resumes_after_its_worker_is_killed(camps, home):
    plan = sweeps.plan(camps, Request.of("bpr", {"epochs": 40}), {"dim": (4, 32)}, budget=8, prune=False)
    job = sweeps.start(camps, plan)
    before = wait_for(lambda: [sweep.trials for sweep in sweeps.list_sweeps(camps) if len(sweep.trials) >= 2])[0]
    workers_of(home)[0].kill()
    assert (ended(job).state, ended(job).attempts) == ("done", 2)
    [sweep] = sweeps.list_sweeps(camps)
    assert (len(sweep.trials), sweep.trials[: len(before)]) == (8, before)


def test_a_killed_app_leaves_no_worker_and_no_half_run(camps, home):
    script = (
        "import time; from explorer.actions import training; from explorer.data import store;"
        "from tests.app.test_jobs import ENDLESS; training.start(store.find('camps'), ENDLESS); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT) as app:
        try:
            wait_for(lambda: any(job.live.get("curve") for job in queue.jobs()))
            workers = workers_of(home)
        finally:
            app.kill()
    assert len(workers) == 1
    assert psutil.wait_procs(workers, timeout=30)[1] == [] or workers[0].status() == psutil.STATUS_ZOMBIE
    assert not processes.is_held(queue.worker_lock("training"))
    assert runs.list_runs(camps) == []
    assert "worker ended" in ended(queue.jobs()[0]).message
