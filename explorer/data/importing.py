"""An import from start to finish, for the command and the job alike."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from explorer.data import downloads, packs, store
from explorer.data.report import Progress, quietly
from explorer.data.sources import Source, read_source
from explorer.data.store import DatasetInfo
from explorer.errors import UserError


def import_source(
    source: Source, name: str | None = None, *, replace: bool = False, progress: Progress = quietly
) -> DatasetInfo:
    """`source.path` may also be the name of a MovieLens edition, which is downloaded unless a file has that name."""
    if pack := next((path for path, _ in source.inputs if packs.is_pack(path)), None):
        if len(source.inputs) > 1:
            raise UserError(f"{pack.name} is a whole dataset. Import it alone, and add other files to it afterwards.")
        progress(f"Opening {pack.name}", None)
        return packs.open_pack(pack, name, replace=replace)
    name = default_name(source) if name is None else name
    store.check_name(name, replace=replace)
    with TemporaryDirectory(prefix="reelgraph-") as folder:
        if str(source.path) in downloads.EDITIONS and not Path(str(source.path)).exists():
            source = source.model_copy(update={"path": downloads.download(str(source.path), Path(folder), progress)})
        dataset, report, terms = read_source(source, progress)
    progress("Saving", 0.9)
    return store.save(name, dataset, report, terms, replace=replace)


def default_name(source: Source) -> str:
    path = next((path for path, _ in source.inputs), Path("data")).resolve()
    name = path.name if path.is_dir() else re.sub(r"(\.[A-Za-z]\w*){1,2}$", "", path.name)
    return name[: store.LONGEST_NAME].strip() or "data"
