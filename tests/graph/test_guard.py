"""The console cannot write, or reach a file or a URL. The only file and address tried are these tests' own."""

import socket
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.actions import console
from explorer.errors import UserError
from explorer.graph import guard, marker
from explorer.graph.execution import execute
from explorer.graph.opening import open_graph
from explorer.graph.patterns import literal, quoted
from explorer.graph.tokens import CypherError, rewritten, tokenize

WRITES = [
    "CREATE (:Movie {title: 'x'})",
    "MATCH (m:Movie) SET m.title = 'x' RETURN m",
    "MATCH (m:Movie) DETACH DELETE m",
    "MATCH (m:Movie) REMOVE m.year",
    "MERGE (g:Genre {name: 'x'}) RETURN g",
    "FOREACH (x IN [1] | CREATE (:Genre {name: 'x'}))",
    "MATCH (m:Movie) CALL (m) { SET m.year = 1 } RETURN m",
    "CREATE INDEX x FOR (m:Movie) ON (m.year)",
    "DROP INDEX reelgraph_Movie_title",
]
REFUSED = [
    *WRITES,
    "LOAD CSV FROM $source AS row RETURN row",
    "WITH 1 AS as LOAD CSV FROM $source AS row RETURN row",
    "CALL apoc . load . json ( $source )",
    "CALL `apoc`.`load`.`csv` ( $source ) YIELD list RETURN list",
    "RETURN apoc . cypher . runFirstColumn ( 'x' )",
    "RETURN `apoc.util.md5` ( [1] )",
    "CALL dbms.listConfig",
    "CALL db.createLabel ( 'x' )",
    "RETURN 1 ; CREATE ()",
    "SHOW TRANSACTIONS",
    "SHOW INDEXES YIELD name TERMINATE TRANSACTION name",
    "USE system RETURN 1",
    "ALTER USER x SET PASSWORD 'y'",
    "EXPLAIN CREATE ()",
    "INSERT (:Movie)",
    "RETURN '\\u0027 LOAD CSV FROM $source AS row //'",
]
GAPS = [" ", "\n", "\t", "\r", "/**/", "/* ' */", '// "\n', "//\r", "\u00a0", "\u2028", "/* // */", "/*/*/"]
NOISE = [
    *GAPS,
    "'",
    '"',
    "`",
    "\\",
    "\\u0027",
    "\\u000a",
    "//",
    "/*",
    "*/",
    ".",
    ":",
    "$",
    "1",
    "1.",
    ",",
    ";",
    "(",
    "{",
]


@pytest.fixture
def bait(database_env, request, tmp_path_factory):
    """A file, which for Neo4j lies where it may import from, and a listener that nothing should connect to."""
    folder = (
        request.getfixturevalue("neo4j_server").folder / "import" if database_env else tmp_path_factory.mktemp("bait")
    )
    (folder / "bait.csv").write_text("secret\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        file = "file:///bait.csv" if database_env else (folder / "bait.csv").as_uri()
        yield file, f"http://127.0.0.1:{listener.getsockname()[1]}/bait.csv"
        with pytest.raises(BlockingIOError):
            listener.accept()


def contents(graph):
    nodes = graph.read("MATCH (n) RETURN labels(n), properties(n)")
    return sorted(map(repr, nodes)), marker.surplus(graph.database, None), graph.read("SHOW INDEXES YIELD name")


@st.composite
def disguised(draw, gaps):
    words = draw(st.sampled_from(REFUSED[:-1])).split(" ")
    cases = st.sampled_from([str, str.upper, str.lower, str.swapcase])
    spelled = [draw(cases)(word) if word.isalpha() and word.isupper() else word for word in words]
    return "".join(word + draw(gaps) for word in spelled)


@pytest.mark.parametrize("cypher", REFUSED)
def test_refused(cypher):
    with pytest.raises(CypherError, match="read-only"):
        guard.checked(cypher)


@settings(max_examples=300)
@given(disguised(st.sampled_from(GAPS)))
def test_comments_and_case_hide_nothing(cypher):
    with pytest.raises(CypherError, match="read-only"):
        guard.checked(cypher)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*NOISE, "RETURN", "a", "e", "0x", "-"]) | st.text(max_size=2), max_size=12).map("".join)
)
def test_what_is_sent_has_the_tokens_that_were_checked(text):
    with suppress(CypherError):
        assert tokenize(rewritten(text, tokenize(text))) == tokenize(text)


@given(st.text())
def test_any_text_is_quoted_as_one_token(text):
    assert [token.kind for token in guard.checked(f"RETURN {literal(text)}")] == ["word", "text"]
    if "\\" not in text:
        assert [token.name for token in guard.checked(f"RETURN {quoted(text)}")] == ["RETURN", text]


@pytest.mark.parametrize(
    ("cypher", "rows"),
    [
        ("MATCH (m:Movie {title: 'Delete'}) RETURN m.year", [[2012]]),
        ('match (m:Movie) where m.title = "Load CSV" return m.movieId; // then DELETE it', [["6"]]),
        ("WITH {set: 1, create: 2} AS m RETURN m.set AS `delete`, m.create AS remove", [[1, 2]]),
        ("MATCH (n:Merge) RETURN count(n)", [[0]]),
        ("RETURN 'http://x/*', '\\u00e9', 'it\\'s'", [["http://x/*", "é", "it's"]]),
    ],
)
def test_a_word_that_only_looks_like_a_write_is_allowed(awkward, database_env, cypher, rows):
    assert console.query(awkward, cypher).rows == rows


def test_the_database_itself_refuses_what_the_guard_does(awkward, bait):
    graph = open_graph(awkward, ratings=True)
    before = contents(graph)
    for cypher in [*WRITES, *(f"LOAD CSV FROM '{source}' AS row RETURN row" for source in bait)]:
        with pytest.raises(UserError):
            if graph.database.embedded:
                # Even with a commit, which the console never sends.
                with graph.database.session() as session:
                    session.run(cypher).consume()
            else:
                execute(graph.database, cypher, {}, most_rows=5, seconds=60, check_plan=True)
    assert contents(graph) == before


def test_no_mangled_query_gets_through(awkward, bait):
    graph = open_graph(awkward, ratings=True)
    before = contents(graph)

    @settings(max_examples=150)
    @given(
        st.sampled_from(["", "RETURN 1 ", "WITH 1 AS x "]),
        disguised(st.just(" ") | st.sampled_from(NOISE)),
        st.sampled_from(bait),
    )
    def attempt(start, cypher, source):
        with suppress(UserError):
            assert "secret" not in str(console.query(awkward, start + cypher, {"source": source}).rows)

    attempt()
    assert contents(graph) == before
