"""Running and keeping a user's own read-only Cypher."""

import threading
import uuid
from typing import Any

import pandas as pd

from explorer.actions.access import owner_only
from explorer.data.report import Progress, quietly
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.graph import console
from explorer.graph.console import ROWS, SECONDS, Result
from explorer.graph.shelf import Shelf


def query(
    info: DatasetInfo,
    cypher: str,
    parameters: dict[str, Any] | None = None,
    *,
    most_rows: int = ROWS,
    seconds: float = SECONDS,
    progress: Progress = quietly,
) -> Result:
    return console.run(info, cypher, parameters or {}, progress, most_rows=most_rows, seconds=seconds)


class RunningQuery(threading.Thread):
    """A query in the background, so that a page can show its progress and cancel it."""

    def __init__(self, info: DatasetInfo, cypher: str, parameters: str, most_rows: int, seconds: float) -> None:
        super().__init__(daemon=True, name="console")
        self.info, self.cypher, self.parameters = info, cypher, parameters
        self.most_rows, self.seconds = most_rows, seconds
        self.progress: tuple[str, float | None] = ("Starting", None)
        self.id = uuid.uuid4().hex
        self.result: Result | None = None
        self.failure: Exception | None = None
        self.cancelled = threading.Event()
        self.start()

    def run(self) -> None:
        try:
            self.result = console.run(
                self.info,
                self.cypher,
                console.parse_parameters(self.parameters),
                self._report,
                most_rows=self.most_rows,
                seconds=self.seconds,
                cancelled=self.cancelled,
            )
        except Exception as failure:
            self.failure = failure

    def _report(self, message: str, fraction: float | None) -> None:
        if self.cancelled.is_set():
            raise UserError("The query was cancelled.")
        self.progress = (message, fraction)


def as_table(result: Result) -> pd.DataFrame:
    """A column of numbers stays numbers. In any other, nodes, lists and maps are written as in Cypher."""
    columns = {}
    for place, name in enumerate(result.columns):
        cells = [console.cell_text(row[place]) for row in result.rows]
        types = set(map(type, cells)) - {type(None)}
        dtype = "Int64" if types == {int} else "Float64" if types and types <= {int, float} else "str"
        columns[name] = pd.array([cell if cell is None or dtype != "str" else str(cell) for cell in cells], dtype)
    return pd.DataFrame(columns)


def saved_queries(info: DatasetInfo) -> list[str]:
    return _queries(info).names()


def open_query(info: DatasetInfo, name: str) -> tuple[str, str]:
    """Its Cypher, and its parameters as they were typed."""
    saved = _queries(info).read(name)
    return saved["cypher"], saved["parameters"]


@owner_only
def save_query(info: DatasetInfo, name: str, cypher: str, parameters: str, *, replace: bool = False) -> None:
    _queries(info).save(name, {"cypher": cypher, "parameters": parameters}, replace=replace)


@owner_only
def delete_query(info: DatasetInfo, name: str) -> None:
    _queries(info).delete(name)


def _queries(info: DatasetInfo) -> Shelf:
    return Shelf(info, "queries")
