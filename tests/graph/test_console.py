import pytest

from explorer.actions import console
from explorer.actions.access import VIEW_ONLY_VARIABLE
from explorer.actions.console import RunningQuery
from explorer.errors import UserError
from explorer.graph import dialect, embedded
from explorer.graph.opening import open_graph
from explorer.graph.tokens import CypherError, tokenize
from tests.support import reelgraph, reelgraph_json, wait_for

ENDLESS = """UNWIND range(1, 3000) AS x MATCH (a), (b), (c), (d), (e)
    WHERE a.name + b.name + c.name + d.name = e.name + x RETURN count(*)"""


def others_running(info):
    queries = open_graph(info).read("SHOW TRANSACTIONS YIELD currentQuery")
    return [query for (query,) in queries if query and "SHOW TRANSACTIONS" not in query]


@pytest.mark.usefixtures("database_env")
class TestOnBothDatabases:
    def test_values_become_plain(self, awkward):
        cypher = """MATCH p = (u:User)-[r:RATED]->(m {movieId: $id}) WHERE r.rating = 3.7
            RETURN m, r, p, date('2020-01-02'), 0.0 / 0"""
        [[film, rating, path, day, nan]] = console.query(awkward, cypher, {"id": "007"}).rows
        assert film == {"labels": ["Movie"], "properties": {"movieId": "007", "title": "The Matrix", "year": 1999}}
        assert rating == {"type": "RATED", "properties": {"rating": 3.7}}
        assert (path["nodes"][1], path["relationships"], day, nan) == (film, [rating], "2020-01-02", "NaN")

    def test_too_many_rows_are_cut_and_the_server_stops(self, awkward):
        result = console.query(awkward, "MATCH (a), (b), (c), (d), (e), (f), (g) RETURN a, b, g", most_rows=50)
        assert (len(result.rows), result.cut, result.notice) == (50, "rows", "The result was cut at 50 rows.")
        assert not others_running(awkward)
        assert console.query(awkward, "UNWIND range(1, 50) AS x RETURN x", most_rows=50).cut is None

    def test_one_huge_value_is_cut(self, awkward):
        result = console.query(awkward, "RETURN range(1, 4000000)", seconds=60)
        assert (result.rows, result.cut) == ([], "size")

    def test_a_value_nested_without_end_is_a_message(self, awkward):
        with pytest.raises(UserError):
            console.query(awkward, "RETURN reduce(a = [], x IN range(1, 700) | [a])")

    def test_time_limit(self, awkward):
        open_graph(awkward)
        server = embedded.running(embedded.folder())
        assert console.query(awkward, ENDLESS, seconds=0.3).cut == "time"
        assert not others_running(awkward)
        assert embedded.running(embedded.folder()) == server

    def test_cancel(self, awkward):
        running = RunningQuery(awkward, ENDLESS, "", 10, 80)
        wait_for(lambda: any(query.startswith(ENDLESS[:20]) for query in others_running(awkward)))
        running.cancelled.set()
        running.join()
        assert running.result.cut == "cancelled" and not others_running(awkward)

    @pytest.mark.parametrize(
        ("cypher", "line", "column"),
        [
            ("// first\nMATCH (m:Movie\n  RETURN m", 3, 3),
            ("MATCH (m:Movie) RETURN x", 1, 24),
            ("MATCH (m)\nRETURN 'open", 2, 8),
            ("\n RETURN 'a' 'b'", 2, 13),
            ("MATCH (m) RETURN", 1, 17),
            ("  MACH m RETURN m", 1, 3),
        ],
    )
    def test_an_error_points_at_its_place(self, awkward, cypher, line, column):
        with pytest.raises(CypherError, match=f"^Line {line}, column {column}: "):
            console.query(awkward, cypher)

    def test_plans_and_indexes(self, awkward):
        assert "Movie" in console.query(awkward, "EXPLAIN MATCH (m:Movie) RETURN m").plan
        assert ["reelgraph_Movie_title"] in console.query(awkward, "SHOW INDEXES YIELD name").rows

    def test_the_command(self, awkward):
        found = reelgraph_json("query", "MATCH (:User)-[r]->() RETURN count(r) AS n", "--dataset", "awkward")
        assert (found["columns"], found["rows"]) == (["n"], [[4]])
        refused = reelgraph("query", "MATCH (n) DETACH DELETE n", "--dataset", "awkward")
        assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (1, "", 1)
        assert "read-only" in refused.stderr


@pytest.mark.parametrize(
    ("cypher", "waits"),
    [
        ("MATCH (m:Movie)<-[:ACTED_IN|DIRECTED*1..2]-(p) RETURN m.year - 1", False),
        ("MATCH (m)<-[r:`RATED`]-() RETURN r", True),
        ("MATCH (m)<--() RETURN m", True),
        ("MATCH (m)-[r {a: 1}]-() RETURN m", True),
        ("MATCH (m)-[:!WROTE]-() RETURN m", True),
        ("CALL db.relationshipTypes()", True),
    ],
)
def test_which_queries_wait_for_the_ratings(cypher, waits):
    assert dialect.may_see(tokenize(cypher), "RATED") == waits


@pytest.mark.parametrize("text", ["[1]", "{title: 1}", '{"n": 99999999999999999999}', '{"a": "\\ud800"}'])
def test_bad_parameters(awkward, text):
    running = RunningQuery(awkward, "RETURN 1", text, 10, 10)
    running.join()
    assert isinstance(running.failure, UserError) and "Parameters are" in str(running.failure)


def test_saved_queries(awkward, monkeypatch):
    console.save_query(awkward, "../a: b", "RETURN 1", "{}")
    with pytest.raises(UserError, match="exists"):
        console.save_query(awkward, "../A: b", "RETURN 2", "")
    assert (console.saved_queries(awkward), console.open_query(awkward, "../a: b")) == (["../a: b"], ("RETURN 1", "{}"))
    monkeypatch.setenv(VIEW_ONLY_VARIABLE, "1")
    with pytest.raises(UserError, match="view-only"):
        console.delete_query(awkward, "../a: b")
