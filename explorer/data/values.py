"""Ids, numbers, times and titles, from the text that people and spreadsheets write. What cannot be read is missing."""

import re
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from explorer.errors import UserError

Decimal = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy"]

BLANKS = (
    *("", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "None", "\\N", "-", "–", "—"),
    *("#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"),
)
_YES_OR_NO = {"true": "1", "yes": "1", "like": "1", "false": "0", "no": "0", "dislike": "0"}
_DAY_AND_MONTH = r"^(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d{2})\b,?"
# Not the brackets of "Birdman or (The Unexpected Virtue of Ignorance)" or of "Olympia (Part 2)".
_OTHER_TITLE = r"([^(]+)(?<! or) \((?!Part |Vol\b|Volume )(?:a\.k\.a\.? )?([^()]+)\)(?: \([^()]+\))*"
_ARTICLES = "The|A|An|Le|La|Les|L'|Il|El|Los|Las|Der|Die|Das|Un|Une|Una|Lo|Den|Det"


def distinct(cells: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Each cell's number among the distinct values, and those values by the line on which they first stand."""
    codes, uniques = pd.factorize(cells)
    first = np.empty(len(uniques), dtype=np.int64)
    first[codes[::-1]] = cells.index.to_numpy()[::-1]
    return codes, pd.Series(uniques, index=first, dtype="str")


def _normalized(texts: pd.Series, form: str) -> pd.Series:
    """pandas normalises in Python, one cell at a time, which plain ASCII can be spared."""
    other = ~texts.str.isascii()
    return texts.mask(other, texts.where(other).str.normalize(form)) if other.any() else texts


def ids(cells: pd.Series, file: str) -> pd.Series:
    """Ids stay as written, but for what a number format adds: `12.0` is `12`, and `1,234` is `1234`."""
    codes, texts = distinct(cells)
    rounded = texts.str.fullmatch(r"\d[.,]\d+E\+\d+")
    if rounded.any():
        raise UserError(
            f"{file}, line {rounded.idxmax()}: a spreadsheet has rounded the id {texts[rounded].iloc[0]}. "
            "Format that column as text and save it again."
        )
    cleaned = _normalized(texts.str.replace(r'^="(.*)"$', r"\1", regex=True), "NFC")
    cleaned = cleaned.mask(cleaned.str.fullmatch("[０-９]+"), _normalized(cleaned, "NFKC"))
    # NA could be someone's initials, but not among numbers.
    blank = cleaned.isin(BLANKS)
    cleaned = cleaned.mask(blank & (cleaned.str.startswith("#") | cleaned[~blank].str.fullmatch(r"[\d.,]+").all()), "")
    filled = cleaned[cleaned != ""]
    if filled.str.fullmatch(r"\d+[.,]00?").all():
        cleaned = cleaned.str.replace(r"[.,]00?$", "", regex=True)
    elif filled.str.fullmatch("\\d{1,3}([,.' \u00a0\u202f]\\d{3})*").all() and filled.str.isdigit().any():
        cleaned = cleaned.str.replace(r"\D", "", regex=True)
    if cleaned.equals(texts):
        return cells
    return pd.Series(cleaned.array.take(codes), index=cells.index)


def names(cells: pd.Series) -> pd.Series:
    """On one line, with plain single spaces and one spelling of each accent."""
    return _normalized(cells, "NFC").str.replace(r"[\s\p{Z}]+", " ", regex=True).str.strip()


def whole_numbers(cells: pd.Series, file: str) -> pd.Series:
    amounts = numbers(cells, file, None, "point")
    return amounts.where(amounts.abs() < 1e9).round().astype("Int64")


def numbers(cells: pd.Series, file: str, separator: str | None, decimal: Decimal | None = None) -> pd.Series:
    codes, written = distinct(cells)
    texts = _normalized(written, "NFKC").str.lower().replace(_YES_OR_NO).str.replace("−", "-")
    texts = texts.mask(
        texts.str.fullmatch(r"-?\d{1,3}([ '’]\d{3})+([.,]\d*)?"), texts.str.replace("[ '’]", "", regex=True)
    )
    mark = {"point": ".", "comma": ","}[decimal or _decimal_mark(texts, file, separator)]
    other = re.escape("," if mark == "." else ".")
    grouped = texts.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({other}\d{{3}})+({re.escape(mark)}\d*)?")
    texts = texts.mask(grouped, texts.str.replace(other, "", regex=True)).str.replace(",", ".")
    parsed = pd.to_numeric(texts, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    return pd.Series(np.where(np.abs(parsed) < 1e30, parsed, np.nan)[codes], index=cells.index)


def _decimal_mark(texts: pd.Series, file: str, separator: str | None) -> Decimal:
    texts = texts[texts.str.fullmatch(r"[-+]?[\d.,]+")]
    either = texts.str.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
    clear = texts[~either]
    if clear.str.contains(r"\.\d*$").any() and not clear.str.contains(r"\.\d{3}\.").any():
        return "point"
    if clear.str.contains(r",\d*$|\.\d{3}\.").any() and not clear.str.contains(r",\d{3},").any():
        return "comma"
    if not either.any() or clear.str.contains(",").any():
        return "point"
    example = texts[either].iloc[0]
    if either.all() or ("." in example and separator != ";"):
        return "point" if "." in example else "comma"
    raise UserError(
        f"{file}, line {either.idxmax()}: {example} could be a decimal or a number of thousands. "
        "Say which mark is the decimal one, with --decimal point or --decimal comma."
    )


def times(cells: pd.Series, file: str, separator: str | None, order: DateOrder | None = None) -> pd.Series:
    """Seconds since 1970 from Unix times in any unit, spreadsheet day numbers, or dates (UTC unless they say)."""
    try:
        amounts = pd.Series(pa.array(cells).cast(pa.int64()).to_numpy(), index=cells.index)
        return _seconds(amounts)
    except pa.ArrowInvalid:
        codes, texts = distinct(cells)
    texts = _normalized(texts, "NFKC")
    rounded = texts.str.fullmatch(r"\d[.,]\d{1,5}E\+\d+")
    if rounded.any():
        raise UserError(
            f"{file}, line {rounded.idxmax()}: a spreadsheet has rounded the time {texts[rounded].iloc[0]}. "
            "Format that column as a whole number and save it again."
        )
    numeric = texts.str.fullmatch(r"[-+]?[\d,.' ]+([eE]\+?\d+)?")
    numeric &= ~texts.str.match(_DAY_AND_MONTH) & ~texts.str.match(r"\d{4}\.\d\d?\.\d")
    seconds = pd.Series(pd.NA, index=texts.index, dtype="Int64")
    seconds[numeric] = _seconds(numbers(texts[numeric], file, separator))
    seconds[~numeric] = _dates(texts[~numeric], file, order)
    return pd.Series(seconds.array.take(codes), index=cells.index)


def _seconds(amounts: pd.Series) -> pd.Series:
    low, high = amounts.min(), amounts.max()
    if low >= 20_000 and high < 60_000:
        amounts = ((amounts - 25_569) * 86_400).round()
    elif low >= 1900_00_00 and high < 2100_00_00:
        days = pd.to_datetime(amounts.round().astype("Int64").astype("str"), format="%Y%m%d", errors="coerce")
        amounts = _since_1970(days) if days.count() == amounts.count() else amounts
    for _ in ("milliseconds", "microseconds", "nanoseconds"):
        if high >= 10**11:
            amounts = amounts.mask(amounts >= 10**11, amounts // 1000)
    return (amounts.where(amounts.abs() < 10**11) // 1).astype("Int64")


def _dates(texts: pd.Series, file: str, order: DateOrder | None) -> pd.Series:
    short = texts.str.match(_DAY_AND_MONTH)
    if short.any():
        parts = texts[short].str.extract(_DAY_AND_MONTH + "(.*)")
        first, second, year = (parts[column].astype(int) for column in range(3))
        if order is None:
            day_first, month_first = (first > 12).any(), (second > 12).any()
            if day_first == month_first and (first != second).any():
                line = (first != second).idxmax()
                raise UserError(
                    f"{file}, line {line}: the date {texts[line]} could have its day or its month first. "
                    "Say which, with --dates dmy or --dates mdy."
                )
            order = "dmy" if day_first else "mdy"
        day, month = (parts[0], parts[1]) if order == "dmy" else (parts[1], parts[0])
        year = year.mask(year < 70, year + 2000).mask(year.between(70, 99), year + 1900)
        written = year.astype("str") + "-" + month.str.zfill(2) + "-" + day.str.zfill(2) + parts[3]
        texts = texts.mask(short, written.where(month.astype(int) <= 12, ""))
    # Without a day, a month and a year, the parser would fill in today's.
    texts = texts.where(texts.str.contains(r"\d\D+\d"), "")
    dates = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce").dt.as_unit("s")
    in_words = dates.isna() & texts.str.contains(r"[A-Za-z]{3}|\d{4}")
    dates[in_words] = pd.to_datetime(texts[in_words], format="mixed", utc=True, errors="coerce").dt.as_unit("s")
    return _since_1970(dates)


def _since_1970(dates: pd.Series) -> pd.Series:
    return dates.dt.as_unit("s").astype("int64").astype("Int64").mask(dates.isna())


def years(cells: pd.Series) -> pd.Series:
    """From a number or from a date."""
    whole = _normalized(cells, "NFKC").str.replace(r"^([12])[,.' ]([0-9]{3})\b", r"\1\2", regex=True)
    number = whole.str.extract(r"^(-?[0-9]{1,4})(?:[.,]0+)?$")[0]
    return pd.to_numeric(number.fillna(whole.str.extract(r"\b([12][0-9]{3})\b")[0])).astype("Int64")


def imdb_ids(cells: pd.Series) -> pd.Series:
    digits = cells.str.extract(r"^(?:tt)?([0-9]{1,9})(?:\.0)?$")[0].astype("str")
    return ("tt" + digits.str.zfill(7)).where(digits.str.strip("0") != "")


def split_title(written: str) -> tuple[str, int | None, str | None]:
    """`Postman, The (Postino, Il) (1994)` is The Postman, of 1994, also known as Il Postino."""
    title, year, other = " ".join(written.split()), None, None
    if dated := re.fullmatch(r"(.+?) ?\(((?:18|19|20)[0-9]{2})(?:[-–][0-9]{0,4})?\)", title):
        title, year = dated[1], int(dated[2])
        if bracketed := re.fullmatch(_OTHER_TITLE, title):
            title, other = bracketed[1], article_first(bracketed[2])
    return article_first(title), year, other


def article_first(title: str) -> str:
    trailing = re.fullmatch(rf"([^:]+), ({_ARTICLES})(:.*)?|(.+), ({_ARTICLES})", title)
    if not trailing:
        return title
    rest, article = trailing[1] or trailing[4], trailing[2] or trailing[5]
    # "Die, Mommie, Die" is in order already.
    if rest.startswith(f"{article},"):
        return title
    return f"{article}{'' if article.endswith(chr(39)) else ' '}{rest}{trailing[3] or ''}"
