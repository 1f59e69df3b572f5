"""CSV in which users' text stays text: a spreadsheet would run a cell such as `=1+1` as a formula."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.csv

_FORMULA = r"^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])"
_NUMBER = r"[-+]?[0-9]+(\.[0-9]+)?"


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the byte-order mark that Excel needs, and an apostrophe before text that would be a formula."""
    names = _defused(pd.Series(frame.columns, dtype=object)).to_pylist()
    table = pa.table([_defused(frame.iloc[:, number]) for number in range(frame.shape[1])], names=names)
    sink = io.BytesIO()
    sink.write("\ufeff".encode())
    pyarrow.csv.write_csv(table, sink)
    return sink.getvalue()


def _defused(cells: pd.Series) -> pa.Array:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes = cells.cat.codes.to_numpy()
        return pa.DictionaryArray.from_arrays(codes, _defused(pd.Series(cells.cat.categories)), mask=codes < 0)
    if pd.api.types.is_numeric_dtype(cells):
        return pa.array(cells, from_pandas=True)
    texts = cells.astype("str")
    risky = texts.str.contains(_FORMULA) & ~texts.str.fullmatch(_NUMBER)
    return pa.array(texts.mask(risky, "'" + texts), pa.large_string(), from_pandas=True)
