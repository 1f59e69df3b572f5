"""Runs a command. A command's module imports what it needs only when it runs, so that `--help` is instant."""

import importlib
import io
import sys
from collections.abc import Callable

import typer

from explorer.actions.access import message_of
from explorer.cli.common import err
from explorer.errors import EXPECTED_ERRORS

# Each command is the function of that name in the module of that name.
COMMANDS = (
    "import_",
    "enrich",
    "query",
    "path",
    "train",
    "recommend",
    "runs",
    "sweep",
    "reproduce",
    "export",
    "doctor",
)


def run(default: Callable[..., None]) -> None:
    """`default` is what the bare `reelgraph` does."""
    for stream in (sys.stdout, sys.stderr):
        # On Windows a pipe or a file would get the local code page, which lacks most of the world's titles.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(default)
    for name in COMMANDS:
        app.command(name.rstrip("_"))(getattr(importlib.import_module(f"explorer.cli.{name}"), name))
    try:
        status = app(prog_name="reelgraph", standalone_mode=False)
    except EXPECTED_ERRORS as error:
        err.print(message_of(error))
        status = 1
    except typer.TyperException as error:
        err.print(message_of(error.format_message()))
        status = 2
    except typer.Abort:
        status = 130
    sys.exit(status)
