"""Queries in the style of Neo4j's movie tutorial give the same rows on both databases, or a refusal that says why."""

import pytest

from explorer.actions import console
from explorer.data import store
from explorer.errors import UserError
from explorer.graph import examples
from explorer.graph.opening import open_graph

TOM = "(tom:Person {name: 'Tom Hanks'})"
QUERIES = [
    "MATCH (tom {name: 'Tom Hanks'}) RETURN tom",
    "MATCH (m:Movie {title: 'Top Gun'}) RETURN m",
    "MATCH (p:Person) RETURN p.name ORDER BY p.name LIMIT 10",
    "MATCH (m:Movie) WHERE m.year >= 1990 AND m.year < 2000 RETURN m.title ORDER BY m.title",
    f"MATCH {TOM}-[:ACTED_IN]->(m) RETURN tom, m ORDER BY m.title",
    "MATCH (:Movie {title: 'The Matrix'})<-[:DIRECTED]-(d) RETURN d.name ORDER BY d.name",
    f"MATCH {TOM}-[:ACTED_IN]->(m)<-[:ACTED_IN]-(co) RETURN co.name ORDER BY co.name",
    "MATCH (p:Person)-[r]-(:Movie {title: 'Unforgiven'}) RETURN p.name, type(r), r ORDER BY p.name, type(r)",
    "MATCH (:Person {name: 'Kevin Bacon'})-[:ACTED_IN*1..4]-(x:Person) RETURN count(DISTINCT x)",
    "MATCH p = shortestPath((:Person {name: 'Kevin Bacon'})-[:ACTED_IN*]-(:Person {name: 'Meg Ryan'})) "
    "RETURN length(p)",
    f"""MATCH {TOM}-[:ACTED_IN]->(m)<-[:ACTED_IN]-(co), (co)-[:ACTED_IN]->(m2)<-[:ACTED_IN]-(coco)
        WHERE NOT (tom)-[:ACTED_IN]->()<-[:ACTED_IN]-(coco) AND tom <> coco
        RETURN coco.name AS recommended, count(*) AS strength ORDER BY strength DESC, recommended LIMIT 20""",
    f"""MATCH {TOM}-[:ACTED_IN]->(m)<-[:ACTED_IN]-(co),
        (co)-[:ACTED_IN]->(m2)<-[:ACTED_IN]-(:Person {{name: 'Tom Cruise'}})
        RETURN m.title, co.name, m2.title ORDER BY m.title, co.name, m2.title""",
    "MATCH (p:Actor:Director)-[:ACTED_IN]->(m)<-[:DIRECTED]-(p) RETURN p.name, m.title ORDER BY p.name, m.title",
    "MATCH (g:Genre)<-[:IN_GENRE]-(m) RETURN g.name, count(m) AS n, min(m.year), max(m.year) ORDER BY n DESC, g.name",
    """MATCH (:User)-[r:RATED]->(m:Movie) WITH m, count(r) AS n, avg(r.rating) AS mean WHERE n > 200
       RETURN m.title, n, round(mean, 3) ORDER BY n DESC, m.title""",
    "MATCH (m:Movie) WHERE m.title STARTS WITH 'Star' OR m.title =~ '(?i).*ring.*' "
    "RETURN m {.title, .year} ORDER BY m.title",
    """MATCH (m:Movie) WHERE m.year < 1950 OPTIONAL MATCH (m)<-[:WROTE]-(w) WITH m, w ORDER BY w.name
       RETURN m.title, collect(w.name) AS writers ORDER BY m.title""",
    "MATCH (m:Movie) WHERE NOT EXISTS { (m)<-[:RATED]-() } RETURN m.title ORDER BY m.title SKIP 5 LIMIT 10",
    "MATCH (d:Director) RETURN d.name, COUNT { (d)-[:DIRECTED]->() } AS films ORDER BY films DESC, d.name LIMIT 8",
    "MATCH (m:Movie) RETURN CASE WHEN m.year < 1980 THEN 'old' ELSE 'new' END AS age, count(*) ORDER BY age",
    """UNWIND ['Top Gun', 'Heat'] AS t MATCH (m:Movie {title: t})
       CALL (m) { MATCH (a)-[r:ACTED_IN]->(m) RETURN a.name AS star ORDER BY r.order LIMIT 1 } RETURN t, star""",
    "MATCH (m:Movie {title: 'Heat'}) RETURN m.year AS x UNION MATCH (m:Movie {title: 'Top Gun'}) RETURN m.year AS x",
    "MATCH (z:Movie {title: 'Top Gun'})<-[r:DIRECTED]-(a) RETURN *",
    "MATCH p = (:Movie {title: 'Top Gun'})<-[:DIRECTED]-() RETURN p, [n IN nodes(p) | coalesce(n.title, n.name)]",
    "MATCH (m:Movie) WHERE m.year > 3000 RETURN m.title, count(*) AS `how many`, m",
    "MATCH (m:Movie) WHERE m.year > 3000 RETURN count(m), sum(m.year), avg(m.year), collect(m.title)",
    "MATCH (m:Movie {title: 'Heat'}) RETURN size([(m)<-[:ACTED_IN]-(a) | a.name]), m.missing IS NULL, m.year / 10",
    "MATCH (p:Person) RETURN count(p)",
    "CALL db.relationshipTypes() YIELD relationshipType AS t RETURN t ORDER BY t",
]


@pytest.fixture(scope="module")
def on_both(starter, neo4j_server):
    def run(cypher, env):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in env.items():
                patch.setenv(name, value)
            try:
                result = console.query(starter, cypher, seconds=80)
            except UserError as error:
                return str(error)
            return result.columns, result.rows

    return lambda cypher: (run(cypher, {}), run(cypher, neo4j_server.env))


@pytest.mark.parametrize("cypher", QUERIES)
def test_same_rows(on_both, cypher):
    embedded, neo4j = on_both(cypher)
    assert not isinstance(neo4j, str) and (neo4j[1] or "3000" in cypher), neo4j
    assert embedded == neo4j


ENDS = "MATCH (a:Movie {title: 'Top Gun'}), (b:Movie {title: 'Jerry Maguire'})"


@pytest.mark.parametrize(
    "cypher",
    [
        f"{ENDS}, p = shortestPath((a)-[:ACTED_IN*]-(b)) "
        "WHERE none(n IN nodes(p) WHERE n.personId IS NOT NULL AND n.name = 'Tom Cruise') RETURN p",
        f"{ENDS} MATCH allShortestPaths((a)-[rs:ACTED_IN*]-(b)) WHERE all(r IN rs WHERE r.order > 0) RETURN size(rs)",
        f"{ENDS} MATCH p = SHORTEST 1 (a)-[:ACTED_IN]-+(b) RETURN length(p)",
        "CALL db.propertyKeys()",
        "CALL db.schema.visualization()",
    ],
)
def test_a_known_difference_is_told(on_both, cypher):
    embedded, neo4j = on_both(cypher)
    assert isinstance(embedded, str) and ("embedded database" in embedded or "not supported" in embedded)
    assert not isinstance(neo4j, str) and neo4j[1]


def test_a_condition_on_the_ends_alone_is_allowed(on_both):
    embedded, neo4j = on_both(f"{ENDS} MATCH p = shortestPath((a)-[:ACTED_IN*]-(b)) WHERE a <> b RETURN length(p)")
    assert embedded == neo4j == (["length(p)"], [[2]])


def test_the_gallery_runs(starter, database_env):
    gallery = examples.gallery(open_graph(starter))
    results = {example.title: console.query(starter, example.cypher, example.parameters) for example in gallery}
    assert all(result.rows and not result.cut for result in results.values())
    assert len(results["Five random films"].labels) == 5
    assert (
        len(results["Everything about Top Gun"].links) == (store.load(starter).facts == "Movie:1101").any(axis=1).sum()
    )
    assert {"Cuba Gooding Jr.", "Keanu Reeves"} <= set(results["The shortest path"].labels.values())
