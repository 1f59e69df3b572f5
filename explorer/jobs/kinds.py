"""The kinds of job. Each lane has a worker of its own, so that a slider never waits for a map or an import."""

from typing import NamedTuple


class JobKind(NamedTuple):
    lane: str
    function: str
    """`module:name` of `function(reporter, **arguments) -> result`, imported only by the worker."""
    resumes: bool = False
    """Whether it picks up where it was when its worker died."""


KINDS = {
    "train": JobKind("training", "explorer.jobs.training:train"),
    "prepare": JobKind("training", "explorer.jobs.training:prepare", resumes=True),
    "refit": JobKind("training", "explorer.jobs.training:refit"),
    "sweep": JobKind("training", "explorer.jobs.training:sweep", resumes=True),
    "reproduce": JobKind("papers", "explorer.jobs.papers:reproduce", resumes=True),
    "map": JobKind("maps", "explorer.jobs.mapping:project"),
    "import": JobKind("data", "explorer.jobs.importing:import_dataset"),
    "enrich": JobKind("data", "explorer.jobs.importing:enrich"),
}

WARM_UPS = {"training": "explorer.jobs.training:warm_up", "maps": "explorer.jobs.mapping:warm_up"}
