"""The papers' experiments: here and now, or in a worker."""

from dataclasses import asdict

from explorer.actions.access import owner_only
from explorer.data.store import DatasetInfo
from explorer.jobs import queue
from explorer.jobs.queue import Job
from explorer.runs.papers import reproducing
from explorer.runs.papers.reproducing import Study

__all__ = ["Study", "reproduce", "start"]

reproduce = owner_only(reproducing.reproduce)


@owner_only
def start(info: DatasetInfo, study: Study) -> Job:
    arguments = {"version": info.version, "study": asdict(study) | {"names": list(study.names)}}
    return queue.submit("reproduce", "The papers' tables", info.id, arguments)
