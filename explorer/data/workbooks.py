"""Excel and OpenDocument workbooks, whose sheets are read as CSV."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from python_calamine import CalamineError, CalamineWorkbook

from explorer.data import files
from explorer.errors import UserError

_FAR_COLUMN = re.compile(rb'<c r="([A-Z]{2,3})[0-9]+"[^>]*(?<!/)>')
_ROW = re.compile(rb'<c r="[A-Z]+([0-9]{1,9})"[^>]*(?<!/)>')


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheet_names(name: str, content: bytes) -> list[str]:
    """Empty for a file that is no workbook."""
    if not is_workbook(content):
        return []
    with _opened(name, content) as workbook:
        return workbook.sheet_names


def sheet_as_csv(name: str, content: bytes, sheet: str | None) -> bytes:
    """The sheet of that name, or else the longest table. Its lines are the sheet's rows."""
    with _opened(name, content) as workbook:
        titles = [sheet] if sheet else workbook.sheet_names
        sheets = [workbook.get_sheet_by_name(title, load_merged_cells=False) for title in titles]
        longest = max(sheets, key=lambda candidate: candidate.height * (candidate.width > 1), default=None)
        rows = longest.to_python(skip_empty_area=False) if longest and longest.height else []
    text = io.StringIO()
    csv.writer(text).writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row] for row in rows
    )
    return text.getvalue().encode()


@contextmanager
def _opened(name: str, content: bytes) -> Iterator[CalamineWorkbook]:
    if content.startswith(b"PK"):
        with files.refusing_damage(name), zipfile.ZipFile(io.BytesIO(content)) as archive:
            files.check_archive(name, archive)
            for entry in archive.namelist():
                if entry.startswith("xl/worksheets/"):
                    _check_extent(name, archive.read(entry))
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            yield workbook
    except CalamineError as error:
        raise UserError(f"{name} is not a readable workbook ({error}).") from error


def _check_extent(name: str, sheet: bytes) -> None:
    """A sheet is held as a full rectangle, so one stray value in a far corner would take all memory."""
    if far_columns := set(_FAR_COLUMN.findall(sheet)):
        column = max(far_columns, key=lambda letters: (len(letters), letters))
        width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(column)))
        height = max(map(int, _ROW.findall(sheet)), default=0)
        if width * height > files.MOST_CELLS:
            raise UserError(
                f"{name} has values as far as column {column.decode()}, row {height}, which is past the limit of "
                f"{files.MOST_CELLS:,} cells. Clear the stray ones, or save the table as CSV."
            )
