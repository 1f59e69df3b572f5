"""Whether two runs really differ, and whether the graph helps."""

from dataclasses import dataclass
from typing import Any

from explorer.data.store import DatasetInfo
from explorer.runs import store
from explorer.runs.run import Request, Run
from models.evaluation.metrics import interval

GRAPH_MODES = ("real", "shuffled", "none")
STUDY_PROTOCOLS = ("random", "cold-items")


@dataclass(frozen=True)
class Difference:
    """In the main metric, with its 95% interval."""

    mean: float
    low: float
    high: float

    @property
    def beyond_noise(self) -> bool:
        return self.low > 0 or self.high < 0

    def __str__(self) -> str:
        return f"{self.mean:+.4f}, 95% interval {self.low:+.4f} to {self.high:+.4f}"


def difference(info: DatasetInfo, run: Run, other: Run, part: str) -> Difference | None:
    """Paired over users. None if the two were not measured on the same held-out data."""
    score, other_score = run.score(part), other.score(part)
    if run.split != other.split or score is None or other_score is None or run.refit_of or other.refit_of:
        return None
    if run.request.is_embedding:
        # Unpaired, which errs toward calling a difference noise.
        widths = (high - low for low, high in (each.intervals[part]["mrr"] for each in (run, other)))
        margin = sum(width**2 for width in widths) ** 0.5 / 2
        return Difference(score - other_score, score - other_score - margin, score - other_score + margin)
    gaps = store.read_arrays(info, run, "results")[part] - store.read_arrays(info, other, "results")[part]
    return Difference(float(gaps.mean()), *interval(gaps))


def differing_settings(runs: list[Run]) -> dict[str, list[Any]]:
    """Each setting or option on which the runs disagree, with every run's value."""
    rows = [run.request.model_dump(exclude={"settings"}) | run.request.settings for run in runs]
    values = {name: [row.get(name) for row in rows] for row in rows for name in row}
    return {name: column for name, column in values.items() if len(set(column)) > 1}


def study_requests(request: Request) -> dict[tuple[str, str], Request]:
    """By protocol and graph mode."""
    return {
        (protocol, mode): request.but({"graph": mode}, protocol) for protocol in STUDY_PROTOCOLS for mode in GRAPH_MODES
    }


def graph_verdict(info: DatasetInfo, runs: dict[str, Run], subject: str) -> str:
    """One sentence from one protocol's runs, by graph mode. The graph helps only if it beats both controls."""
    shuffled, none = (difference(info, runs["real"], runs[mode], "test") for mode in GRAPH_MODES[1:])
    if shuffled is None or none is None:
        return f"For {subject} there is too little held-out data to tell."
    if min(shuffled.low, none.low) > 0:
        answer = "the graph helps"
    elif none.high < 0:
        answer = "the graph hurts"
    else:
        answer = "the graph makes no clear difference"
    return (
        f"For {subject}, {answer}: test NDCG@10 is {runs['real'].score('test'):.4f} with it, against "
        f"{runs['none'].score('test'):.4f} without ({none}) and {runs['shuffled'].score('test'):.4f} "
        f"with a shuffled one ({shuffled})."
    )
