import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.data import names, store
from explorer.data.sentences import path_sentence
from explorer.errors import UserError
from tests.graph.samples import MARKUP


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("Matrix, The", "The Matrix (1999)"),
        ("matrix, the (1999)", "The Matrix (1999)"),
        ("the matrx", "The Matrix (1999)"),
        ("TOP GU", "Top Gun (1986)"),
        ("topgun", "Top Gun (1986)"),
        ("tpo gun", "Top Gun (1986)"),
        ("cruise tom", "Tom Cruise"),
        ("keanu reaves", "Keanu Reeves"),
        ("Amélie", "Amelie (2001)"),
        ("cuba gooding jr", "Cuba Gooding Jr."),
        ("se7en", "Seven (1995)"),
    ],
)
def test_search_forgives(starter, typed, label):
    assert names.search(store.load(starter), typed)[0].label.startswith(label.split(" (")[0])


@pytest.mark.parametrize(
    ("typed", "kinds", "key"),
    [
        ("Hamlet (1996)", None, "Movie:3"),
        ("hamlet 1948", None, "Movie:2"),
        ("Miserables, Les", None, "Movie:7"),
        ("zoe orsted", None, "Person:7"),
        (" Movie:7 ", None, "Movie:7"),
        ("007", None, "Movie:007"),
        ("7", ["Person"], "Person:7"),
        ("10", ["User"], "User:10"),
        ("user u7", None, "User:u7"),
        (MARKUP, None, "Movie:a\\u0027'`\""),
    ],
)
def test_resolves(awkward, typed, kinds, key):
    assert names.resolve(store.load(awkward), typed, kinds) == key


@pytest.mark.parametrize(
    ("typed", "kinds", "message"),
    [
        ("Hamlet", None, r"ambiguous.*Movie:3 is Hamlet \(1996\).*Movie:2 is Hamlet \(1948\)|ambiguous.*1948.*1996"),
        ("7", None, "ambiguous.*Person:7"),
        ("Top Gnu", None, r"Did you mean: Top Gun \(1986\)"),
        ("0", ["User"], 'Unknown user "0"'),
        ("Tom Cruise", ["Movie"], "Unknown film"),
        ("", None, "Unknown"),
    ],
)
def test_refuses(awkward, typed, kinds, message):
    with pytest.raises(UserError, match=message):
        names.resolve(store.load(awkward), typed, kinds)


@given(st.text(st.characters(), max_size=30))
def test_any_text_can_be_searched_within_kinds(awkward, text):
    assert all(match.key.startswith("Person:") for match in names.search(store.load(awkward), text, ["Person"]))


@given(st.data())
def test_a_node_is_found_by_its_own_label(starter, data):
    dataset = store.load(starter)
    key = data.draw(st.sampled_from(list(dataset.nodes.index)))
    assert key in [match.key for match in names.search(dataset, dataset.nodes["label"][key], limit=5)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Person:tc Movie:1 Person:ts", "Tom Cruise acted in Top Gun, which Tony Scott directed."),
        ("Movie:1 Person:ts Movie:5", "Tony Scott directed Top Gun and Delete."),
        ("Movie:5 Person:kb Movie:3", "Kenneth Branagh acted in Delete and acted in and directed Hamlet."),
        ("Movie:1 Genre:Action Movie:007", "Top Gun is in the genre Action. The Matrix is in the genre Action."),
        ("User:10 Movie:1 Genre:Action", "User 10 rated Top Gun, which is in the genre Action."),
    ],
)
def test_sentences(awkward, path, text):
    assert path_sentence(store.load(awkward), path.split()) == text
