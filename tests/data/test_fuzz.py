"""Damaged files of every format either give a sound dataset or a message."""

import gzip
import io
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.data import layers
from explorer.data.exporting import export_files
from explorer.data.guests import read_profile
from explorer.errors import UserError
from tests.data.samples import CREDITS, ML_1M, MOVIES, RATINGS, contents, read, workbook, zipped

CAST = "\"[{'id': 3, 'name': 'Tom', 'order': 0}]\",\"[{'id': 4, 'name': 'Jo', 'job': 'Director'}]\""
SAMPLES = {
    "ratings.csv": ("ratings", RATINGS),
    "dates.csv": (
        "ratings",
        "user;film;year;stars;date\na;Hamlet;1990;4,5;13/02/2020 10:00\nb;Toy Story;1995;3;1 May 2019\n",
    ),
    "movies.csv": ("items", MOVIES),
    "lists.csv": ("items", 'id,title,year,genres,cast\n1,A,1995,"[{""name"": ""War""}]","B, C"\n3,D,2001-01-02,[],E\n'),
    "credits.csv": ("credits", CREDITS),
    "kaggle.csv": ("credits", f"cast,crew,id\n{CAST},862\n{CAST},603\n"),
    "facts.csv": (
        "facts",
        "head,relation,tail\n1,director,A\n3,sequel of,1\n73,composer,B\nB,born in,C\n1,composer,A\n",
    ),
    "users.csv": ("users", "user,age,gender\n10,29,F\n20,,M\n"),
    "movies.dat": ("items", ML_1M["ml-1m/movies.dat"]),
    "a.inter": ("ratings", "user_id:token\titem_id:token\trating:float\n1\t1\t5\n2\t3\t2\n"),
    "train.txt": (None, "a\tr\tb\nb\tq\tc\n"),
    "any.csv": (None, RATINGS),
    "any.tsv": (None, "1\t2\t3\n4\t5\t1\n"),
    "r.csv.gz": (None, gzip.compress(RATINGS.encode(), mtime=0)),
    "r.zip": (None, zipped(ML_1M)),
    "r.parquet": (None, pd.read_csv(io.StringIO(RATINGS)).to_parquet()),
    "r.xlsx": (None, workbook({"Sheet1": [["user", "item", "rating"], ["a", 1, 4.5]]})),
    "guest.csv": ("guest", "Const,Your Rating,Title,Year\ntt0114709,7,Toy Story,1995\ntt1,3,Hamlet,1990\n"),
}
SPLINTERS = [
    *',;\t|"\n\r\0 -.:/[](){}\\é²٣',
    "::",
    "",
    "1e999",
    "9" * 25,
    "nan",
    "\ufeff",
    "13/13/13",
    "user",
    "year",
    "\n\n",
]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 9999),
        st.sampled_from([0, 0, 1, 1, 4, 9999]),
        st.sampled_from(SPLINTERS).map(str.encode) | st.binary(max_size=2),
    ),
    min_size=1,
    max_size=3,
)


def check(name, edits):
    role, content = SAMPLES[name]
    content = bytearray(content.encode() if isinstance(content, str) else content)
    for place, length, splinter in edits:
        place %= len(content) + 1
        content[place : place + length] = splinter
    with TemporaryDirectory() as temporary, suppress(UserError):
        folder = Path(temporary)
        (folder / "films.csv").write_text(
            "id,title,tmdbId\n1,Toy Story (1995),862\n3,B,603\n73,C,\n90,Hamlet (1990),\n"
        )
        (folder / name).write_bytes(content)
        if role == "guest":
            assert set(read_profile(read(folder / "films.csv")[0], name, bytes(content)).ratings) <= {
                "1",
                "3",
                "73",
                "90",
            }
            return
        dataset, _ = read(items=folder / "films.csv", others=[(folder / name, role)]) if role else read(folder / name)
        assert_sound(dataset)
        assert contents(layers.read_layer(folder / layers.write_layer(folder, dataset))) == contents(dataset)
        assert dict(export_files(dataset, "triples"))


def assert_sound(dataset):
    nodes, ratings = dataset.nodes, dataset.ratings
    assert nodes.index.is_unique and nodes["name"].notna().all() and (nodes["id"] != "").all()
    assert ratings[["user", "item", "value"]].notna().all(axis=None) and not ratings.duplicated(["user", "item"]).any()
    for head, type_, tail in dataset.facts[["head", "relation", "tail"]].itertuples(index=False):
        relation = dataset.ontology.relation(type_)
        assert (nodes.at[head, "kind"], nodes.at[tail, "kind"]) == (relation.head, relation.tail)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=8)
@given(edits=EDITS)
def test_a_damaged_file_gives_a_sound_dataset_or_a_message(name, edits):
    check(name, edits)
