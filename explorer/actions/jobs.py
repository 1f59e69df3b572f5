"""Watching and ending background jobs."""

from explorer.actions.access import owner_only
from explorer.jobs import queue
from explorer.jobs.queue import Job


def watch(job_id: str) -> Job | None:
    """The job as it is now. If its worker has died, a new one is started, which resumes it or says what happened."""
    job = queue.find(job_id)
    if job and job.active:
        queue.ensure_worker(job.lane)
    return job


def list_jobs(dataset: str | None, *kinds: str) -> list[Job]:
    """The jobs of these kinds for a dataset's id, oldest first."""
    jobs = [job for job in queue.jobs() if job.dataset == dataset and job.kind in kinds]
    for lane in {job.lane for job in jobs if job.active}:
        queue.ensure_worker(lane)
    return jobs


@owner_only
def stop(job_id: str) -> None:
    queue.request(job_id, "stop")


@owner_only
def cancel(job_id: str) -> None:
    queue.request(job_id, "cancel")


@owner_only
def dismiss(job_id: str) -> None:
    job = queue.find(job_id)
    if job and not job.active:
        queue.forget(job_id)
