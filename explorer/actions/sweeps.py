"""Sweeps: here and now, on a cluster, or in the worker."""

from explorer.actions.access import owner_only
from explorer.data.store import DatasetInfo
from explorer.jobs import queue
from explorer.jobs.queue import Job
from explorer.runs import sweeps
from explorer.runs.sweeps import Sweep, list_sweeps, plan, usual_ranges

__all__ = ["list_sweeps", "plan", "run", "start", "usual_ranges"]

run = owner_only(sweeps.run_sweep)


@owner_only
def start(info: DatasetInfo, sweep: Sweep) -> Job:
    arguments = {"version": sweep.version, "plan": sweep.model_dump(mode="json", exclude={"trials", "created"})}
    return queue.submit("sweep", f"Sweep of {sweep.request.model}", info.id, arguments)
