"""The process that runs one lane's jobs, in order, until no app holds a lease or it is idle and large."""

import os
import pkgutil
import sys
import threading
import time
import traceback
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from explorer.data import processes
from explorer.errors import EXPECTED_ERRORS, explained
from explorer.jobs import queue
from explorer.jobs.kinds import KINDS, WARM_UPS
from explorer.jobs.reporter import Cancelled, Reporter

POLL_SECONDS = 0.02
MOST_ATTEMPTS = 5
# What a large job leaves cached or allocated comes back only when the process ends. The next job starts another.
MOST_IDLE_BYTES = 1.5e9


def serve(lane: str) -> None:
    folder, process = queue.folder(), psutil.Process()
    threading.Thread(target=_exit_when_unwanted, args=(folder / "leases",), daemon=True).start()
    # Browsing comes before training when they compete for a core.
    process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None) or min(19, os.nice(0) + 10))
    _settle_interrupted(lane)
    if lane in WARM_UPS:
        pkgutil.resolve_name(WARM_UPS[lane])()
    seen: set[str] = set()
    while True:
        new = sorted({path.stem for path in folder.glob("*.json")} - seen)
        for job_id in new:
            seen.add(job_id)
            if job := _claim(job_id, lane):
                _run(job)
        if not new and seen and process.memory_info().rss > MOST_IDLE_BYTES:
            return
        time.sleep(POLL_SECONDS)


def _claim(job_id: str, lane: str) -> queue.Job | None:
    with queue.lock():
        job = queue.find(job_id)
        if job is None or job.lane != lane or job.state != "queued":
            return None
        job.state, job.message = "running", "Starting"
        job.attempts += 1
        return job if queue.advance(job) else None


def _run(job: queue.Job) -> None:
    try:
        job.result = pkgutil.resolve_name(KINDS[job.kind].function)(Reporter(job), **job.arguments)
        job.state, job.message, job.fraction = "done", "Done", 1.0
    except Cancelled:
        job.state, job.message = "cancelled", "Cancelled"
    except EXPECTED_ERRORS as error:
        job.state, job.message = "failed", explained(error)
    except Exception as error:
        traceback.print_exc()
        job.state, job.message = "failed", f"Reelgraph failed unexpectedly ({error!r}). The worker's log has details."
    job.live = {}
    queue.advance(job)


def _settle_interrupted(lane: str) -> None:
    """Only one worker holds the lane, so a job that is running when it starts has lost its worker."""
    for job in queue.jobs():
        if job.lane == lane and job.state == "running":
            if KINDS[job.kind].resumes and job.attempts < MOST_ATTEMPTS:
                job.state, job.message = "queued", "Resuming"
            else:
                job.state = "failed"
                job.message = "The background worker ended before this was finished, so none of it was kept. Try again."
            queue.advance(job)


def _exit_when_unwanted(leases: Path) -> None:
    while processes.has_leases(leases):
        time.sleep(1)
    # Every write is atomic, so there is nothing to wait for.
    os._exit(0)


if __name__ == "__main__":
    try:
        worker_lock = FileLock(queue.worker_lock(sys.argv[1])).acquire(timeout=1)
    except Timeout:
        sys.exit(0)
    serve(sys.argv[1])
    os._exit(0)
