"""View-only mode, in which a shared app changes nothing and names no path of the server."""

import functools
import os
import re
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from explorer.errors import UserError, explained

VIEW_ONLY_VARIABLE = "REELGRAPH_VIEW_ONLY"

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_ABSOLUTE_PATH = re.compile(r"(?<![\w/])(?:[A-Za-z]:\\|/)(?:[^/\\\n]{1,60}[/\\])+\S*")


def view_only() -> bool:
    return bool(os.environ.get(VIEW_ONLY_VARIABLE))


def owner_only(action: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Marks an action that changes the workspace, starts work, or reads from the server's disk or network."""

    @functools.wraps(action)
    def guarded(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        if view_only():
            raise UserError("This shared app is view-only.")
        return action(*args, **kwargs)

    return guarded


def message_of(error: Exception | str) -> str:
    """An error as one line that this reader may see."""
    message = " ".join(explained(error).split())
    return _ABSOLUTE_PATH.sub("(a file on the server)", message) if view_only() else message
