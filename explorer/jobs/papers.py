"""The papers' experiments as a job. They take long, so they have a lane of their own."""

from typing import Any

from explorer.jobs.reporter import Reporter
from explorer.jobs.training import dataset_of
from explorer.runs.papers import reproducing


def reproduce(reporter: Reporter, version: str, study: dict[str, Any]) -> dict[str, Any]:
    reproducing.reproduce(dataset_of(reporter, version), reproducing.Study(**study), reporter)
    return {}
