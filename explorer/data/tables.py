"""Any table, whether text, Excel or Parquet, as cells of text with their line numbers."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import islice

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from explorer.data import columns, files, workbooks
from explorer.errors import UserError

SAMPLE_ROWS = 200
DEEPEST_HEADER = 30
# The parser takes separators of one character, so MovieLens's `::` is swapped for one that text never holds.
_UNIT_SEPARATOR = "\x1f"
_SEPARATORS = ("\t", ";", ",", "::", "|", " ")
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")


@dataclass(frozen=True)
class Table:
    file: str
    rows: pd.DataFrame
    """Indexed by line number. As read, every cell is trimmed text, and an empty one is ""."""
    misshapen: pd.Index = field(default_factory=lambda: pd.Index([], dtype="int64"))
    """The lines that were left out because they have too many or too few fields."""
    separator: str | None = None
    strict: bool = False
    """A program wrote it to a fixed format, so one bad line means that the file is broken."""

    @property
    def header(self) -> list[str]:
        return list(self.rows.columns)

    def with_rows(self, rows: pd.DataFrame) -> "Table":
        return replace(self, rows=rows)


def read_table(name: str, content: bytes, *, sheet: str | None = None) -> Table:
    """Finds the table's kind, separator and header."""
    if content.startswith(b"PAR1"):
        return _read_parquet(name, content)
    if workbooks.is_workbook(content):
        content = workbooks.sheet_as_csv(name, content, sheet)
        return replace(_read_text(name, content, (",",)), separator=None)
    return _read_text(name, to_utf8(name, content), _SEPARATORS)


def read_fixed(name: str, content: bytes, separator: str, header: list[str] | None = None) -> Table:
    """Reads a format without quoting, whose first line is its header unless one is given."""
    content = to_utf8(name, content)
    named = header or content[: files.LONGEST_FIELD].splitlines()[0].decode(errors="replace").split(separator)
    return replace(_parse(name, content, separator, _distinct(named), skip=int(not header), quoted=False), strict=True)


def to_utf8(name: str, content: bytes) -> bytes:
    if not content.isascii() or b"\0" in content:
        text = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
        content = str(text).encode() if text is not None else b"\0"
    if b"\0" in content or content.startswith(b"%PDF"):
        raise UserError(f"{name} is not a table. Reelgraph reads CSV, TSV, Excel and Parquet, with text in UTF-8.")
    if not content or content.isspace():
        raise UserError(f"{name} is empty.")
    return content


def _read_text(name: str, content: bytes, separators: tuple[str, ...]) -> Table:
    start = content[: 2 * files.LONGEST_FIELD].decode(errors="ignore")
    if start.lstrip().lower().startswith(("{", "[", "<!doctype", "<html", "<?xml")):
        raise UserError(f"{name} holds JSON, HTML or XML, not a table. Reelgraph reads CSV, TSV, Excel and Parquet.")
    samples = {separator: _sample(name, start, separator) for separator in separators}
    separator = max(samples, key=lambda separator: _regularity(samples[separator], separator))
    records = samples[separator]
    if not records:
        raise UserError(f"{name} is empty.")
    width = _usual_width(records)
    top = [record for record in records[:DEEPEST_HEADER] if len(record.cells) >= min(width, 2)] or records
    named = max(top, key=lambda record: columns.usual_names(record.cells) * record.is_words)
    if named.is_words and columns.usual_names(named.cells) >= min(2, sum(map(bool, named.cells))):
        header, skip = named.cells, named.last_line
    else:
        full = [record for record in top if len(record.cells) == width and sum(map(bool, record.cells)) > width / 2]
        first = (full or top)[0]
        # Among rows of words, such as triples, a header would not have its words repeated further down.
        repeated = any(set(first.cells) - {""} & set(record.cells) for record in records if record is not first)
        if first.is_words and not repeated and (len(records) > 1 or columns.usual_names(first.cells)):
            header, skip = first.cells, first.last_line
        else:
            header, skip = columns.numbered(width), first.first_line - 1
    below = [record.cells for record in records if record.last_line > skip]
    if len(header) != width and not any(
        cell for cells in [header, *below] for cell in cells[min(width, len(header)) :]
    ):
        header = [*header, *[""] * width][:width]
    return _parse(name, content, separator, _distinct(header), skip=skip, quoted=separator != "::")


@dataclass(frozen=True)
class _Record:
    cells: list[str]
    first_line: int
    last_line: int

    @property
    def is_words(self) -> bool:
        return not any(_NUMBER.fullmatch(cell) for cell in self.cells)


def _sample(name: str, start: str, separator: str) -> list[_Record]:
    if separator == "::":
        start, separator = start.replace("::", _UNIT_SEPARATOR), _UNIT_SEPARATOR
    csv.field_size_limit(max(csv.field_size_limit(), 2 * files.LONGEST_FIELD))
    reader = csv.reader(io.StringIO(start, newline=None), delimiter=separator, skipinitialspace=separator != " ")
    records, line = [], 0
    for cells in islice(reader, SAMPLE_ROWS):
        if any(cell.strip() for cell in cells):
            records.append(_Record([cell.strip() for cell in cells], line + 1, reader.line_num))
        line = reader.line_num
    return records


def _usual_width(records: list[_Record]) -> int:
    widths = Counter(len(record.cells) for record in records)
    return max(widths, key=lambda width: (width > 1, widths[width], width), default=1)


def _regularity(records: list[_Record], separator: str) -> tuple[int, bool, int, int]:
    """The right separator uncovers a header, or else gives the most rows of one width."""
    width = _usual_width(records)
    regular = sum(len(record.cells) == width for record in records) if width > 1 else 0
    names = max((columns.usual_names(record.cells) for record in records[:DEEPEST_HEADER]), default=0)
    if separator == " ":
        return 0, False, regular * (regular == len(records)), 0
    return names if names > 1 else 0, regular > len(records) / 2, regular, width


def _distinct(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {number}"
        while name in names:
            name += f" ({number})"
        names[name] = None
    return list(names)


def _parse(name: str, content: bytes, separator: str, header: list[str], *, skip: int, quoted: bool) -> Table:
    delimiter = _UNIT_SEPARATOR if separator == "::" else separator
    content = content.replace(separator.encode(), delimiter.encode()) if separator == "::" else content
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not content.endswith(b"\n"):
        content += b"\n"
    line_count = content.count(b"\n")
    _check_shape(name, line_count, len(header))
    if line_count <= skip:
        raise UserError(f"{name} has a header but no rows.")
    rejected: dict[int, str] = {}

    def reject(row: pyarrow.csv.InvalidRow) -> str:
        rejected[row.number - skip - 1] = row.text
        return "skip" if len(rejected) < max(1000, line_count // 10) else "error"

    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            # Rejected rows are numbered only when one thread reads.
            pyarrow.csv.ReadOptions(column_names=header, skip_rows=skip, use_threads=False, block_size=1 << 23),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                quote_char='"' if quoted else False,
                newlines_in_values=quoted and b'"' in content,
                ignore_empty_lines=False,
                invalid_row_handler=reject,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(header, pa.large_string())),
        )
    except pa.ArrowInvalid as error:
        if len(rejected) < 1000:
            raise UserError(f"{name} has a quote that never closes, or a line of over 8 MB.") from error
        raise UserError(f"{name}, line {min(rejected) + skip + 1}: expected {len(header)} fields.") from error
    return _tidy(name, cells, *_line_numbers(name, cells, rejected, skip, line_count, delimiter), separator)


def _line_numbers(
    name: str, cells: pa.Table, rejected: dict[int, str], skip: int, line_count: int, delimiter: str
) -> tuple[np.ndarray, np.ndarray]:
    """The line on which each row starts, and each rejected row that is not blank."""
    is_read = np.ones(cells.num_rows + len(rejected), dtype=bool)
    is_read[list(rejected)] = False
    lines = np.arange(skip + 1, skip + 1 + len(is_read))
    if skip + len(is_read) < line_count:
        breaks, swallowed = np.zeros((2, len(is_read)), dtype=np.int64)
        breaks[list(rejected)] = swallowed[list(rejected)] = [text.rstrip().count("\n") for text in rejected.values()]
        for column in cells.columns:
            breaks[is_read] += pc.count_substring(column, "\n").to_numpy()
            swallowed[is_read] += pc.count_substring_regex(column, _row_pattern(cells, delimiter)).to_numpy()
        lines += np.cumsum(breaks) - breaks
        if swallowed.any():
            raise UserError(f"{name}, line {lines[swallowed.argmax()]}: a quote opens and does not close on its row.")
    return lines[is_read], lines[[row for row, text in rejected.items() if text.strip(f" \t{delimiter}")]]


def _row_pattern(cells: pa.Table, delimiter: str) -> str:
    """A line that starts as the first row does. Inside a cell, it is a row that an open quote has run over."""
    mark = f"\\x{ord(delimiter):02x}"
    first = [column[0].as_py() if len(column) else "" for column in cells.columns[:-1][:20]]
    # In prose, unlike in a row, a space follows the separator.
    fields = [r"[\d.,]+" if _NUMBER.fullmatch(cell) else rf"[^ \n{mark}][^\n{mark}]*" for cell in first]
    return r"\n" + "".join(f"({field})?{mark}" for field in fields) + "[^ ]"


def _tidy(name: str, cells: pa.Table, lines: np.ndarray, misshapen: np.ndarray, separator: str | None) -> Table:
    trimmed, filled = {}, np.zeros(cells.num_rows, dtype=bool)
    for title, column in zip(cells.column_names, cells.columns, strict=True):
        trimmed[title] = pc.utf8_trim_whitespace(column)
        lengths = pc.binary_length(trimmed[title]).to_numpy()
        if lengths.max(initial=0) > files.LONGEST_FIELD:
            limit = f"{files.LONGEST_FIELD:,}"
            raise UserError(f"{name}, line {lines[lengths.argmax()]}: a field is longer than the limit, {limit} bytes.")
        filled |= lengths > 0
    rows = pa.table(trimmed).to_pandas().set_axis(pd.Index(lines))
    if not filled.any():
        if len(misshapen):
            raise UserError(f"{name}, line {misshapen[0]}: expected {cells.num_columns} fields.")
        raise UserError(f"{name} has a header but no rows.")
    return Table(name, rows if filled.all() else rows[filled], pd.Index(misshapen), separator)


def _check_shape(name: str, rows: int, width: int) -> None:
    if rows > files.MOST_ROWS or width > files.MOST_COLUMNS:
        raise UserError(f"{name} is past the limit of {files.MOST_ROWS:,} rows or {files.MOST_COLUMNS:,} columns.")


def _read_parquet(name: str, content: bytes) -> Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        _check_shape(name, file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        files.check_size(f"Unpacked, {name}", sum(group.total_byte_size for group in groups), files.LARGEST_UNPACKED)
        stored = file.read()
        cells = pa.table([_as_text(column) for column in stored.columns], names=_distinct(stored.column_names))
        cells.validate(full=True)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise UserError(f"{name} is not a readable Parquet file ({error}).") from error
    return _tidy(name, cells, np.arange(1, cells.num_rows + 1), np.arange(0), None)


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_list(column.type) and not pa.types.is_nested(column.type.value_type):
        column = pc.binary_join(column.cast(pa.list_(pa.string())), "|")
    elif pa.types.is_nested(column.type):
        column = pa.chunked_array([pa.nulls(len(column), pa.string())])
    return column.cast(pa.large_string()).fill_null("")
