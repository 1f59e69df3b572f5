"""How long a run will take, from this machine's earlier runs where there are any."""

from explorer.data.store import DatasetInfo
from explorer.runs import store
from explorer.runs.run import Request
from explorer.runs.training import embedding_request
from models.registry import model_info

# For a first run at default settings on two cores: per million facts for an embedding, else per million ratings.
SECONDS_PER_MILLION = {"embedding": 120.0, "baseline": 3.0, "factors": 7.0, "linear": 8.0, "neural": 55.0}


def seconds_for(info: DatasetInfo, request: Request) -> tuple[float, float]:
    """For the run itself, and for an embedding that has to be trained first."""
    needed = embedding_request(info, request)
    return _seconds(info, request), _seconds(info, needed) if needed and not store.answering(info, needed) else 0.0


def _seconds(info: DatasetInfo, request: Request) -> float:
    about = model_info(request.model)
    alike = [run for run in store.list_runs(info) if run.request.model == request.model and not run.stopped]
    if alike:
        last = alike[-1]
        measured = last.seconds["train"] + last.seconds.get("refit", 0) + 2 * last.seconds["evaluate"]
        return measured * _work(request) / _work(last.request)
    size = info.counts["facts" if about.is_embedding else "ratings"] / 1e6
    return SECONDS_PER_MILLION[about.family] * size * _work(request) / _work(Request.of(request.model, protocol="none"))


def _work(request: Request) -> float:
    """In no particular unit. Much of an epoch's cost does not depend on the vectors' length."""
    settings = request.settings
    fits = 2 if request.is_embedding and request.protocol != "none" else 1
    return float(fits * settings.get("epochs", 1) * (settings.get("dim", 64) + 64) * (settings.get("layers", 3) + 3))
