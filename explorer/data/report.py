"""What an import read, skipped and merged. Nothing is dropped without an entry here."""

from collections.abc import Callable
from typing import Literal

import pandas as pd
from pydantic import BaseModel

LINES_KEPT = 20

Progress = Callable[[str, float | None], None]
"""Takes a message and the fraction done, if that is known."""


def quietly(message: str, fraction: float | None, **live: object) -> None:
    """Progress for callers that show none."""


class FileRead(BaseModel):
    file: str
    role: str
    rows: int
    columns: dict[str, str]
    """The file's column for each field."""
    unused: list[str]


class Finding(BaseModel):
    action: Literal["skipped", "merged", "kept"]
    file: str
    reason: str
    count: int
    lines: list[int]
    """The first few."""

    def where(self) -> str:
        if not self.lines:
            return self.file
        more = ", …" if self.count > len(self.lines) else ""
        return f"{self.file}, line{'s' * (len(self.lines) > 1)} {', '.join(map(str, self.lines))}{more}"


class Report(BaseModel):
    read: list[FileRead] = []
    findings: list[Finding] = []
    notes: list[str] = []

    def add(self, action: Literal["skipped", "merged", "kept"], file: str, reason: str, lines: pd.Index) -> None:
        """Rows that did not come from a file have the line 0."""
        if len(lines):
            first = [line for line in lines.unique().sort_values()[:LINES_KEPT].tolist() if line > 0]
            self.findings.append(Finding(action=action, file=file, reason=reason, count=len(lines), lines=first))

    def total(self, action: str) -> int:
        return sum(finding.count for finding in self.findings if finding.action == action)
