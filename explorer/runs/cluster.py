"""A sweep's trials on a Dask cluster. The data travels over the connection, so workers need no shared disk."""

import warnings
from collections.abc import Generator, Iterator
from typing import Any

import dask
from distributed import Client, KilledWorker, wait

from explorer.errors import UserError
from explorer.runs.trials import Problem, Trial, run_trial

CONNECT_SECONDS = 4
WORKER_SECONDS = 60


def run_trials(
    scheduler: str, problem: Problem, proposals: Iterator[dict[str, Any]], earlier: list[Trial]
) -> Generator[Trial]:
    """Keeps one trial on each worker. Dask starts a lost worker's trial again on another."""
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {scheduler}.") from error
    with client, warnings.catch_warnings():
        # Data scattered to workers would be lost with them. The scheduler keeps this copy, and warns of its size.
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.compute(dask.delayed(problem, traverse=False))
        running: dict[Any, tuple[str, dict[str, Any]]] = {}
        while True:
            # Left to itself, Dask would queue every trial on the one worker that holds the data.
            idle = _workers(client) - {worker for worker, _ in running.values()}
            for worker, settings in zip(sorted(idle), proposals, strict=False):
                placing = {"workers": [worker], "allow_other_workers": True, "pure": False}
                running[client.submit(run_trial, shared, settings, list(earlier), **placing)] = worker, settings
            if not running:
                return
            try:
                done = wait(list(running), timeout=5, return_when="FIRST_COMPLETED").done
            except TimeoutError:
                continue
            for future in done:
                _, settings = running.pop(future)
                try:
                    yield future.result()
                except KilledWorker:
                    yield Trial(settings=settings, state="failed", message="It ended every worker that tried it.")


def _workers(client: Client) -> set[str]:
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
        return set(client.nthreads())
    except OSError as error:
        raise UserError("The cluster has no worker. Start one, and the same command resumes the sweep.") from error
