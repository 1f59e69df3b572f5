"""Finding, naming, starring and deleting runs. All of it reads JSON alone."""

from explorer.actions.access import owner_only
from explorer.data.store import DatasetInfo
from explorer.runs import store
from explorer.runs.run import Run
from explorer.runs.store import find, list_runs, starred

__all__ = ["default_recommender", "delete", "find", "list_runs", "recommenders", "rename", "star", "starred"]

rename = owner_only(store.rename)
star = owner_only(store.star)
delete = owner_only(store.delete)


def recommenders(info: DatasetInfo) -> list[Run]:
    return [run for run in list_runs(info) if not run.request.is_embedding]


def default_recommender(info: DatasetInfo) -> Run | None:
    return store.preferred(info, recommenders(info))
