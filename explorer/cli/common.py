"""What the commands share: two options, JSON and tables on standard output, and progress on standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

DatasetOption = Annotated[
    str | None, typer.Option("--dataset", help="The dataset's name. Default: the one last imported, else starter.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]


def harmless(text: str) -> str:
    """Spells out the control characters that a terminal would obey."""
    return re.sub(r"(?!\r\n)[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: f"\\x{ord(found[0]):02x}", text)


class _PlainConsole(Console):
    """Names come from users' files, so nothing in them is read as markup or as a command to the terminal."""

    def render_str(self, text: str, **options: Any) -> Text:
        return Text(harmless(text))


# A pipe has no width to fold a table to.
out = _PlainConsole(soft_wrap=True, width=None if sys.stdout.isatty() else 10_000)
err = _PlainConsole(soft_wrap=True, stderr=True)


def print_json(content: object) -> None:
    print(json.dumps(content, allow_nan=False))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*("" if cell is None else str(cell) for cell in row))
    out.print(table, soft_wrap=False)


@contextmanager
def progress_bar() -> Iterator[Callable[..., None]]:
    """Yields `report(message, fraction)`; the fraction is None while the total is unknown."""
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda message, fraction, **live: bar.update(task, description=harmless(message), completed=fraction or 0)
