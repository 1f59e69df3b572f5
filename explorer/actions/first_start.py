"""What a dataset needs so that no page is empty: an embedding, its map and a recommender."""

from explorer.actions import access, jobs
from explorer.data import workspace
from explorer.data.store import DatasetInfo
from explorer.jobs import queue
from explorer.jobs.queue import Job


def prepare(info: DatasetInfo, *, again: bool = False) -> Job | None:
    """Queues them, once for each dataset unless asked `again`. Returns the job while it runs or if it has failed."""
    marker = info.folder / "prepared.json"
    earlier = jobs.list_jobs(info.id, "prepare")
    if earlier and earlier[-1].active:
        return earlier[-1]
    if access.view_only() or not (info.counts["ratings"] or info.counts["facts"]):
        return None
    if again or not marker.exists():
        job = queue.submit("prepare", "Getting ready", info.id, {"version": info.version})
        workspace.write_json(marker, {})
        # Compiling UMAP is the longest part of a very first start, so it begins now.
        queue.ensure_worker("maps")
        return job
    return earlier[-1] if earlier and earlier[-1].state == "failed" else None
