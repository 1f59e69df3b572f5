"""Maps of a run's vectors."""

from dataclasses import asdict

from explorer.actions import jobs
from explorer.actions.access import owner_only
from explorer.data.store import DatasetInfo
from explorer.jobs import queue
from explorer.jobs.queue import Job
from explorer.maps.pictures import View, picture_of, project
from explorer.runs import store
from explorer.runs.run import Run

__all__ = ["View", "default_run", "job_of", "make", "mappable", "picture_of", "start"]

make = owner_only(project)


@owner_only
def start(info: DatasetInfo, view: View) -> Job:
    """Has the worker make the view's UMAP."""
    return queue.submit("map", "UMAP", info.id, {"version": info.version, "view": asdict(view)})


def job_of(info: DatasetInfo, view: View) -> Job | None:
    return next(
        (job for job in reversed(jobs.list_jobs(info.id, "map")) if job.arguments["view"] == asdict(view)), None
    )


def mappable(info: DatasetInfo) -> list[Run]:
    return [run for run in store.list_runs(info) if run.has_vectors]


def default_run(info: DatasetInfo) -> Run | None:
    """The starred run, else the latest embedding, else the latest run with vectors."""
    runs, star = mappable(info), store.starred(info)
    return store.preferred(info, [run for run in runs if run.request.is_embedding or run.id == star] or runs)
