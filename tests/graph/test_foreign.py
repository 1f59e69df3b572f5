import pytest

from explorer.actions import console
from explorer.actions.access import VIEW_ONLY_VARIABLE
from explorer.actions.graph import find_paths, health
from explorer.actions.neo4j import import_neo4j
from explorer.data import store
from explorer.errors import UserError
from explorer.graph import browsing, examples, origin
from explorer.graph.opening import open_graph
from explorer.graph.scene import Scene
from tests.graph.samples import FOREIGN_MOVIES, FOREIGN_RATINGS
from tests.support import free_port, reelgraph_json

AWKWARD_NAMES = r"""
CREATE (a:`Recipe: ``main`` dish`:Thing {`full name`: 'Soup'}), (b:`Recipe: ``main`` dish`:Thing {`full name`: 'Soup'}),
  (salt:`Zutat ü`:Thing {code: 7, name: 'Salt'}), (tag:Set {name: 'Quick'}), (cook:Cook {id: 'x:1'}), (bare),
  (a)-[:`has a`]->(salt), (b)-[:`has a`]->(salt), (salt)-[:`has a`]->(tag), (a)-[:HAS_A]->(tag), (bare)-[:HAS_A]->(a),
  (a)-[:LIKED_BY {at: datetime('2020-01-01T01:00+01:00')}]->(cook)
"""


@pytest.fixture
def foreign(empty_neo4j, monkeypatch):
    for name, value in empty_neo4j.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(origin, "_passwords", {})
    return empty_neo4j


def neighbourhood(info, key):
    graph, scene = open_graph(info), Scene()
    scene.focus(graph, key)
    return sorted(scene.visible(graph)[0].values())


def run_gallery(info):
    for example in examples.gallery(open_graph(info)):
        assert console.query(info, example.cypher, example.parameters).columns
    assert all(entry.properties for entry in examples.schema(open_graph(info))[:1])


def test_the_movies_example_is_browsed_live_and_left_unchanged(foreign, graph_home):
    foreign.run(FOREIGN_MOVIES)
    before = foreign.contents()
    info = import_neo4j("movies example")
    dataset = store.load(info)
    assert (info.ontology.item.noun, info.ontology.rating_type, info.liked_from) == ("film", "REVIEWED", 80)
    assert sorted(dataset.ratings[["user", "item", "value"]].to_numpy().tolist()) == [
        ["James", "The Matrix", 45],
        ["Jessica", "Jerry Maguire", 92],
    ]
    assert find_paths(info, "Keanu Reeves", "Tom Cruise").sentences() == [
        "Keanu Reeves acted in The Matrix, which Joel Silver produced. "
        "Joel Silver produced Top Gun, which Tom Cruise acted in."
    ]
    assert find_paths(info, "User:Jessica", "Top Gun").length == 3
    assert console.query(info, "MATCH (m:Movie {released: 1999}) RETURN m.tagline").rows == [["Welcome"]]
    run_gallery(info)
    assert "live" in health(info).message and foreign.contents() == before
    assert not any(foreign.password.encode() in file.read_bytes() for file in info.folder.rglob("*") if file.is_file())

    foreign.run("MATCH (m:Movie {title: 'Top Gun'}) CREATE (:Person {name: 'Val Kilmer'})-[:ACTED_IN]->(m)")
    assert neighbourhood(info, "Movie:Top Gun") == ["Joel Silver", "Tom Cruise", "Top Gun (1986)", "Val Kilmer"]


def test_the_command_and_the_snapshot_without_a_password(foreign, monkeypatch):
    foreign.run(FOREIGN_RATINGS)
    counts = reelgraph_json("import", "neo4j", "--name", "ratings example")
    assert [counts[name] for name in ("users", "items", "ratings", "facts", "skipped")] == [60, 48, 540, 96, 0]
    info = store.find("ratings example")
    assert store.load(info).ratings["time"].min() == 1_000_000_000
    live = neighbourhood(info, "Movie:13")
    assert live == ["Director 1", "Film 13 (1981)", "Genre 1"]
    assert [len(group.keys) for group in browsing.groups(open_graph(info), "User:1")] == [9]

    # The password in the environment is for another server, and is not sent to this one.
    monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{free_port()}")
    assert open_graph(info).database.embedded and neighbourhood(info, "Movie:13") == live


def test_awkward_labels_and_no_ids(foreign, monkeypatch):
    foreign.run(AWKWARD_NAMES)
    info = import_neo4j("recipes", mapping={"items": "Recipe: `main` dish"})
    dataset = store.load(info)
    assert (info.counts["facts"], store.report_of(info).total("skipped")) == (4, 2)
    assert dataset.ratings[["user", "value", "time"]].to_numpy().tolist() == [["x:1", 1, 1577836800]]
    for live in (True, False):
        assert open_graph(info).live == live
        assert find_paths(info, *map(dataset.item_key, dataset.items["id"])).length == 2
        assert neighbourhood(info, "ZutatU:7") == ["Quick", "Salt", "Soup", "Soup"]
        run_gallery(info)
        monkeypatch.delenv("NEO4J_URI", raising=False)
        origin._passwords.clear()


def test_without_ratings_and_bad_choices(foreign, monkeypatch):
    with pytest.raises(UserError, match="nothing to import"):
        import_neo4j("none")
    foreign.run(FOREIGN_MOVIES)
    for mapping, message in [
        ({"items": "Film"}, "no label called Film. It has: Person, Movie"),
        ({"value": "stars"}, "no property of REVIEWED called stars"),
        ({"users": "Movie", "items": "Movie"}, "different labels"),
        ({"colour": "x"}, "no field colour"),
    ]:
        with pytest.raises(UserError, match=message):
            import_neo4j("none", mapping=mapping)
    info = import_neo4j("no ratings", mapping={"users": ""})
    assert (info.counts["ratings"], info.counts["facts"]) == (0, 8)
    assert find_paths(info, "Jessica", "Top Gun").length == 3
    run_gallery(info)
    with pytest.raises(UserError, match="exists"):
        import_neo4j("no ratings")
    monkeypatch.setenv(VIEW_ONLY_VARIABLE, "1")
    with pytest.raises(UserError, match="view-only"):
        import_neo4j("none")
