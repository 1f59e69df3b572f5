"""Importing, renaming and deleting datasets."""

import time
from pathlib import Path

from explorer.actions import jobs
from explorer.actions.access import owner_only
from explorer.data import importing, store, uploads
from explorer.data.report import Progress, quietly
from explorer.data.sources import Source
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.jobs import queue
from explorer.jobs.kinds import KINDS
from explorer.jobs.queue import Job

CANCEL_SECONDS = 10

stage_upload = owner_only(uploads.stage)
preview = owner_only(uploads.preview)
rename = owner_only(store.rename)


@owner_only
def import_dataset(
    source: Source, name: str | None = None, *, replace: bool = False, progress: Progress = quietly
) -> DatasetInfo:
    """Imports in this process. Pages use `start_import`."""
    return importing.import_source(source, name, replace=replace, progress=progress)


@owner_only
def start_import(source: Source, name: str | None, *, replace: bool = False, credits: bool = False) -> Job:
    """The worker has a folder of its own, so the source's paths must be absolute."""
    if name is not None:
        store.check_name(name, replace=replace)
    arguments = {"source": source.model_dump(mode="json"), "name": name, "replace": replace, "credits": credits}
    return queue.submit("import", f"Importing {name or 'a pack'}", None, arguments)


def start_download(edition: str) -> Job:
    """A MovieLens edition, and then its credits from Wikidata."""
    return start_import(Source(path=Path(edition)), edition, credits=True)


@owner_only
def delete(info: DatasetInfo) -> None:
    from explorer.actions import graph

    # A job that went on would write into the folder again.
    for job_id in _active_jobs(info):
        queue.request(job_id, "cancel")
    deadline = time.monotonic() + CANCEL_SECONDS
    while _active_jobs(info):
        if time.monotonic() > deadline:
            raise UserError("Work on this dataset is still being cancelled. Try again in a moment.")
        time.sleep(0.05)
    store.delete(info)
    graph.forget(info)


def _active_jobs(info: DatasetInfo) -> list[str]:
    return [job.id for job in jobs.list_jobs(info.id, *KINDS) if job.active]
