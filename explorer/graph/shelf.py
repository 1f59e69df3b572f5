"""Things that a user saves by name beside a dataset: scenes and queries."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from explorer.data import workspace
from explorer.data.store import DatasetInfo
from explorer.errors import UserError

LONGEST_NAME = 80


class NameTaken(UserError):
    pass


class Shelf:
    def __init__(self, info: DatasetInfo, subfolder: str) -> None:
        self._folder = info.folder / subfolder

    def names(self) -> list[str]:
        names = []
        for path in self._folder.glob("*.json"):
            with suppress(UserError, FileNotFoundError, KeyError):
                names.append(workspace.read_json(path)["name"])
        return sorted(names, key=str.casefold)

    def read(self, name: str) -> dict[str, Any]:
        try:
            content: dict[str, Any] = workspace.read_json(self._path(name))["content"]
        except FileNotFoundError:
            raise UserError(f"Nothing is saved as “{name}”.") from None
        return content

    def save(self, name: str, content: dict[str, Any], *, replace: bool) -> None:
        name = name.strip()
        if not 1 <= len(name) <= LONGEST_NAME:
            raise UserError(f"Give it a name of 1 to {LONGEST_NAME} characters.")
        if self._path(name).exists() and not replace:
            raise NameTaken(f"“{name}” exists already.")
        workspace.write_json(self._path(name), {"name": name, "content": content})

    def delete(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)

    def _path(self, name: str) -> Path:
        """A hash, so that any name makes a good file name on any system."""
        return self._folder / f"{hashlib.sha256(name.casefold().encode()).hexdigest()[:24]}.json"
