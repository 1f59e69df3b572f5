"""A running job's line to its readers."""

import time
from contextlib import suppress
from typing import Any

from explorer.jobs import queue

REPORT_INTERVAL = 0.05


class Cancelled(Exception):
    """Unwinds a job whose reader no longer wants it."""


class Reporter:
    def __init__(self, job: queue.Job) -> None:
        self.job = job
        self._saved_at = 0.0

    def __call__(self, message: str, fraction: float | None = None, **live: Any) -> None:
        """Shows progress, and is the point at which a cancelled job ends."""
        news = live.keys() - self.job.live.keys()
        self.job.message, self.job.fraction = message, fraction
        self.job.live.update(live)
        if news or time.monotonic() - self._saved_at > REPORT_INTERVAL:
            self.should_stop()
            # There may be room again by the time that the job has something to keep.
            with suppress(OSError):
                queue.save(self.job)
            self._saved_at = time.monotonic()

    def should_stop(self) -> bool:
        asked = queue.requested(self.job.id)
        if asked == "cancel":
            raise Cancelled
        return asked == "stop"
