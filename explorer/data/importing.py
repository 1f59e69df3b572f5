"""An import from start to finish, for the command and the job alike."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from explorer.data import downloads, store
from explorer.data.report import Progress, quietly
from explorer.data.sources import Source, read_source
from explorer.data.store import DatasetInfo


def import_source(
    source: Source, name: str | None = None, *, replace: bool = False, progress: Progress = quietly
) -> DatasetInfo:
    """`source.path` may also be the name of a MovieLens edition, which is downloaded unless a file has that name."""
    name = default_name(source) if name is None else name
    store.check_name(name, replace=replace)
    with TemporaryDirectory(prefix="reelgraph-") as folder:
        if str(source.path) in downloads.EDITIONS and not Path(str(source.path)).exists():
            source = source.model_copy(update={"path": downloads.download(str(source.path), Path(folder), progress)})
        dataset, report, terms = read_source(source, progress)
    progress("Saving", 0.9)
    return store.save(name, dataset, report, terms, replace=replace)


def default_name(source: Source) -> str:
    path = (source.path or next(iter(source.tables.values()), Path("data"))).resolve()
    name = path.name if path.is_dir() else re.sub(r"(\.[A-Za-z]\w*){1,2}$", "", path.name)
    return name[: store.LONGEST_NAME].strip() or "data"
