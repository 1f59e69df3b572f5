"""Tables as people and spreadsheets save them give the dataset of the clean file, or a message with the cause."""

import csv
import gzip
import io
import re
from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.data import files
from explorer.data.tables import read_table
from explorer.errors import UserError
from tests.data.samples import CREDITS, MOVIES, RATINGS, contents, findings, read, rows, workbook, zipped


def written(cells, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(cells)
    return text.getvalue()


def cells_of(text):
    return list(csv.reader(io.StringIO(text)))


def as_parquet(text):
    return pd.read_csv(io.StringIO(text), dtype={"userId": str}).to_parquet()


def typed(text):
    return [
        [float(cell) if re.fullmatch(r"([1-9]\d*|0)(\.5)?", cell) else cell for cell in row] for row in cells_of(text)
    ]


SAVES = {
    "semicolons and decimal commas": lambda text: written(cells_of(text), delimiter=";").replace(".5", ",5"),
    "quoted decimal commas": lambda text: written(
        [[cell.replace(".5", ",5") for cell in row] for row in cells_of(text)]
    ),
    "tabs": lambda text: written(cells_of(text), delimiter="\t"),
    "all quoted, CRLF": lambda text: written(cells_of(text), quoting=csv.QUOTE_ALL, lineterminator="\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: written(cells_of(text), delimiter="\t").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "decomposed accents": lambda text: text.replace("é", "e\u0301"),
    "title rows": lambda text: "Our films, 2021\n,,,\n\n" + text,
    "sep= line": lambda text: "sep=;\n" + written(cells_of(text), delimiter=";"),
    "blank rows": lambda text: text.replace("\n", "\n\n", 2) + ",,\n \n",
    "empty last column": lambda text: text.replace("\n", ",\n"),
    "no last line break": str.rstrip,
    "padded cells": lambda text: written([[f" {cell} " for cell in row] for row in cells_of(text)]),
    "other header spelling": lambda text: text.replace("movieId", "Movie ID").replace("userId", "USER_ID"),
    "columns reversed": lambda text: written([row[::-1] for row in cells_of(text)]),
    "pandas's index": lambda text: written([[str(n or ""), *row] for n, row in enumerate(cells_of(text))]),
    "row of totals": lambda text: text + "Total" + ",6" * (len(cells_of(text)[0]) - 1),
    "Parquet": as_parquet,
    "Excel": lambda text: workbook({"Notes": [["Hello"]], "Sheet2": [["Our films"], [], *typed(text)]}),
}


@pytest.mark.parametrize("save", SAVES)
def test_a_table_gives_the_same_dataset_however_it_was_saved(write, save):
    texts = {"ratings": RATINGS, "items": MOVIES, "credits": CREDITS}
    clean, _ = read(**{role: write(f"{role}.csv", text) for role, text in texts.items()})
    saved, _ = read(**{role: write(f"{role}.saved", SAVES[save](text)) for role, text in texts.items()})
    assert contents(saved) == contents(clean)
    assert (saved.ontology, saved.liked_from) == (clean.ontology, 4)


@pytest.mark.parametrize(
    "spell",
    [
        *("%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d 02:00:00+02:00", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d/%m/%y"),
        *("%m/%d/%Y %I:%M %p", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"),
        lambda seconds: seconds * 1000,
        lambda seconds: seconds * 10**9,
        lambda seconds: f"{seconds}.0",
        lambda seconds: f"{seconds:,}",
        lambda seconds: f"{seconds:,}".replace(",", "\u202f"),
        lambda seconds: seconds // 86_400 + 25_569,
    ],
)
def test_times_are_read_in_any_spelling(write, spell):
    header, *body = cells_of(RATINGS)
    times = [int(row[3]) for row in body]
    spelt = [spell(time) if callable(spell) else datetime.fromtimestamp(time, UTC).strftime(spell) for time in times]
    dataset, _ = read(
        write("r.csv", written([header, *([*row[:3], time] for row, time in zip(body, spelt, strict=True))]))
    )
    assert dataset.ratings["time"].tolist() == times


def test_an_ambiguous_date_is_named_and_an_option_settles_it(write):
    path = write("r.csv", "user,item,rating,date\na,1,4,01/01/2024\na,2,4,01/02/2024\n")
    with pytest.raises(UserError, match=r"line 3: the date 01/02/2024 .* --dates"):
        read(path)
    assert [read(path, dates=order)[0].ratings["time"].iloc[1] for order in ("dmy", "mdy")] == [1706745600, 1704153600]


def test_an_ambiguous_number_is_named_and_an_option_settles_it(write):
    path = write("r.csv", "user;item;rating\na;1;4\na;2;1,250\nb;2;3\n")
    with pytest.raises(UserError, match=r"line 3: 1,250 .* --decimal"):
        read(path)
    assert read(path, decimal="comma")[0].ratings["value"].tolist() == [4, 1.25, 3]


def test_what_a_number_format_did_to_ids_is_undone(write):
    dataset, report = read(write("r.csv", 'user,item,rating\n1.0,"1,500",4\n2.0,３,５\n2.0,NaN,1\n'))
    assert rows(dataset.ratings) == [("1", "1500", 4, None), ("2", "3", 5, None)]
    assert findings(report) == {("skipped", "r.csv"): [4]}


def test_line_numbers_count_titles_blank_lines_and_breaks_inside_cells(write):
    text = 'Title\n\nuser,item,rating,review\na,1,4,"Long,\nvery, very, very, very\nlong"\n\na,2,good,\na,3\n'
    _, report = read(write("r.csv", text + "".join(f"b,{item},3,\n" for item in range(9))))
    assert [finding.lines for finding in report.findings] == [[9], [8]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("r.csv", "", "is empty"),
        ("r.csv", "\ufeff\r\n", "is empty"),
        ("r.csv", "user,item,rating\n", "header but no rows"),
        ("r.csv", "user,item,rating\n,,\n", "header but no rows"),
        ("r.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not a table"),
        ("r.json", '[{"user": 1, "item": 2}]', "JSON"),
        ("r.zip", "user,item\n1,2\n", "damaged"),
        ("r.csv.gz", gzip.compress(RATINGS.encode())[:-12], "damaged"),
        ("r.xlsx", zipped({"word/document.xml": "<a/>"}), "not a readable workbook"),
        ("r.xlsx", zipped({"xl/worksheets/a.xml": '<c r="XFD1048576"><v>1</v></c>'}), "XFD, row 1048576.* limit"),
        ("r.zip", zipped({"ratings.csv": RATINGS})[1:], "damaged"),
        ("r.parquet", b"PAR1 and no more", "not a readable Parquet"),
        ("r.csv", 'user,item,rating\na,1,4\na,"2,4\nb,1,3\nb,2",3\n', "line 3: a quote opens"),
        ("r.csv", 'user,item,rating\na,1,4\na,2,"4\nb,1,3\nb,2,3\n', "line 3: a quote opens"),
        ("r.csv", "user,item,rating\n1.23457E+11,1,4\n", "line 2: a spreadsheet has rounded the id"),
        ("r.csv", "user,item,rating,time\na,1,4,9.65E+08\n", "line 2: a spreadsheet has rounded the time"),
        ("r.csv", "Kunde,Film,Note\na,1,4\nb,1,4\n", "no column for the user .* Kunde, Film, Note"),
        ("r.csv", "user,item,rating\na,1,good\na,2,bad\n", "line 2: the rating column holds no number .“good”"),
        ("r.csv", "user,item,rating\n" + "a" * 1001 + ",1,4\n", "line 2: an id or name is longer"),
        ("r.csv", "user,item,note\na,1," + "x" * 1_000_001, "line 2: a field is longer"),
        ("r.zip", zipped({"../ratings.csv": RATINGS}), "points outside"),
        ("r.zip", zipped({"/ratings.csv": RATINGS}), "points outside"),
        ("r.zip", zipped({"a.png": "", "b.png": ""}), "holds no table"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_file_gets_a_message_with_its_name_and_the_cause(write, name, content, cause):
    with pytest.raises(UserError, match=f"{name}.*{cause}"):
        read(write(name, content))


@pytest.mark.parametrize(
    ("limit", "value", "name", "content"),
    [
        ("LARGEST_FILE", 100, "r.csv", RATINGS),
        ("LARGEST_FILE", 1000, "r.csv.gz", gzip.compress(RATINGS.encode() * 100)),
        ("LARGEST_FILE", 1000, "r.zip", zipped({"r.csv": RATINGS * 100})),
        ("LARGEST_UNPACKED", 1000, "r.zip", zipped({"ratings.csv": RATINGS, "other.bin": "0" * 1000})),
        ("MOST_ROWS", 5, "r.csv", RATINGS),
        ("MOST_ROWS", 5, "r.parquet", as_parquet(RATINGS)),
    ],
    ids=["file", "gzip", "member", "archive", "rows", "Parquet rows"],
)
def test_a_file_past_a_limit_is_refused(write, monkeypatch, limit, value, name, content):
    monkeypatch.setattr(files, limit, value)
    with pytest.raises(UserError, match="limit"):
        read(write(name, content))


@given(
    st.lists(
        st.text(st.sampled_from([*"abé漢😀\"',;|:=\\<", " ", "\t"]), min_size=1).map(str.strip), min_size=1, max_size=6
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_text_survives_any_separator_and_encoding(titles, separator, encoding):
    cells = [[str(number), title, "1999"] for number, title in enumerate(titles)]
    content = written([["id", "title", "year"], *cells], delimiter=separator).encode(encoding)
    assert read_table("t.csv", content).rows.to_numpy().tolist() == cells
