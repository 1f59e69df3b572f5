"""Importing, renaming and deleting datasets."""

from explorer.actions.access import owner_only
from explorer.data import importing, store
from explorer.data.report import Progress, quietly
from explorer.data.sources import Source
from explorer.data.store import DatasetInfo


@owner_only
def import_dataset(
    source: Source, name: str | None = None, *, replace: bool = False, progress: Progress = quietly
) -> DatasetInfo:
    """Imports in this process. Pages use `start_import`."""
    return importing.import_source(source, name, replace=replace, progress=progress)


@owner_only
def rename(info: DatasetInfo, name: str) -> DatasetInfo:
    return store.rename(info, name)


@owner_only
def delete(info: DatasetInfo) -> None:
    store.delete(info)
