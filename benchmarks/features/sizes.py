"""One size of data through all three interfaces."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import workspaces
from benchmarks.features import Figures, commands, pages, python
from explorer.actions import graph


def measure(size: str) -> dict[str, Figures]:
    found = {"Pages": pages.measure(size)}
    info = workspaces.dataset(size)
    graph.open_graph(info)
    with TemporaryDirectory() as scratch:
        found["Commands"] = commands.measure(size, info, Path(scratch))
        found["Python"] = python.measure(size, info, Path(scratch))
    return found
