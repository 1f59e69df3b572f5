"""The queue: one JSON file per job, so that every tab, app and worker sees the same thing."""

import time
import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from explorer.data import processes, workspace
from explorer.errors import DISK_FULL, UserError
from explorer.jobs.kinds import KINDS

State = Literal["queued", "running", "done", "failed", "cancelled"]
Request = Literal["stop", "cancel"]

FINISHED_JOBS_KEPT = 40


@dataclass
class Job:
    id: str
    kind: str
    title: str
    dataset: str | None
    """The dataset's id."""
    arguments: dict[str, Any]
    state: State = "queued"
    message: str = "Waiting"
    fraction: float | None = None
    live: dict[str, Any] = field(default_factory=dict)
    """What the job shows while it runs, such as its curves."""
    result: dict[str, Any] = field(default_factory=dict)
    attempts: int = 0

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def lane(self) -> str:
        return KINDS[self.kind].lane


def folder() -> Path:
    return workspace.home() / "jobs"


def submit(kind: str, title: str, dataset: str | None, arguments: dict[str, Any], *, start: bool = True) -> Job:
    """Queues a job, unless the very same one is already under way. Arguments are stored: they hold no secret.

    A worker does not `start` another, because its lease would keep them both alive for ever.
    """
    with lock():
        known = jobs()
        twins = (job for job in known if (job.kind, job.dataset, job.arguments) == (kind, dataset, arguments))
        job = next((twin for twin in twins if twin.active and not requested(twin.id)), None)
        if job is None:
            job = Job(f"{time.time_ns():x}{uuid.uuid4().hex[:4]}", kind, title, dataset, arguments)
            save(job)
        for old in [other for other in known if not other.active][:-FINISHED_JOBS_KEPT]:
            forget(old.id)
    if start:
        ensure_worker(job.lane)
    return job


def jobs() -> list[Job]:
    """All jobs, oldest first."""
    return [job for path in sorted(folder().glob("*.json")) if (job := _read(path))]


def find(job_id: str) -> Job | None:
    return _read(folder() / f"{job_id}.json")


def save(job: Job) -> None:
    workspace.write_json(folder() / f"{job.id}.json", asdict(job), durable=False)


def advance(job: Job) -> bool:
    """Saves a change of state. A full disk takes none, but has room for an empty file that says the job has failed."""
    try:
        save(job)
    except OSError:
        (folder() / f"{job.id}.full").touch()
        return False
    return True


def forget(job_id: str) -> None:
    for path in folder().glob(f"{job_id}.*"):
        path.unlink(missing_ok=True)


def request(job_id: str, what: Request) -> None:
    """Asks a job to end: `stop` keeps what it has so far, and `cancel` keeps nothing."""
    with lock():
        job = find(job_id)
        if job and job.state == "queued":
            job.state, job.message = "cancelled", "Cancelled"
            save(job)
        elif job and job.active:
            (folder() / f"{job_id}.{what}").touch()


def requested(job_id: str) -> Request | None:
    jobs_folder = folder()
    requests: tuple[Request, ...] = ("cancel", "stop")
    return next((what for what in requests if (jobs_folder / f"{job_id}.{what}").exists()), None)


def lock() -> FileLock:
    return FileLock(folder() / "queue.lock", poll_interval=0.005)


def worker_lock(lane: str) -> Path:
    return folder() / f"{lane}-worker.lock"


_started_at: dict[Path, float] = {}


def ensure_worker(lane: str) -> None:
    """Keeps the lane's worker alive for as long as this process lives, starting a new one if it has died."""
    processes.hold_lease(folder() / "leases")
    lock_file = worker_lock(lane)
    # A worker takes its lock a moment after it is started.
    if time.monotonic() - _started_at.get(lock_file, float("-inf")) < 2 or processes.is_held(lock_file):
        return
    _started_at[lock_file] = time.monotonic()
    processes.spawn(
        "explorer.jobs.worker",
        lane,
        folder=folder(),
        log=folder() / f"{lane}-worker.log",
        env={"REELGRAPH_HOME": str(workspace.home())},
    )


def _read(path: Path) -> Job | None:
    try:
        job = Job(**workspace.read_json(path))
    except (FileNotFoundError, UserError):
        # Forgotten meanwhile, or cut short by a power failure. Results are stored elsewhere.
        return None
    if job.active and path.with_suffix(".full").exists():
        job.state, job.message, job.live = "failed", DISK_FULL, {}
    return job
