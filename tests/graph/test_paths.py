import math
import random

import networkx as nx
import pytest

from explorer.actions import console
from explorer.actions.graph import find_paths
from explorer.data import importing, store
from explorer.data.sources import Source
from explorer.errors import UserError
from tests.support import reelgraph, reelgraph_json

pytestmark = pytest.mark.usefixtures("database_env")
CREDITS = ("ACTED_IN", "DIRECTED", "WROTE")


def as_networkx(dataset, types):
    graph = nx.Graph()
    graph.add_nodes_from(dataset.nodes.index)
    facts = dataset.facts[dataset.facts["relation"].isin(types)]
    graph.add_edges_from(zip(facts["head"], facts["tail"], strict=True))
    if "RATED" in types:
        ratings = dataset.ratings.astype({"user": "str", "item": "str"})
        graph.add_edges_from(zip("User:" + ratings["user"], "Movie:" + ratings["item"], strict=True))
    return graph


def shortest_by_networkx(graph, start, end, excluded=(), max_length=12):
    """Searches only the nodes that lie near enough to both ends, because a whole search takes much longer."""
    view = nx.restricted_view(graph, excluded, []) if excluded else graph
    try:
        length = nx.shortest_path_length(view, start, end)
    except nx.NetworkXNoPath:
        return set()
    if length > max_length:
        return set()
    near = nx.single_source_shortest_path_length(graph, start, (length + 1) // 2).keys()
    near |= nx.single_source_shortest_path_length(graph, end, length // 2).keys()
    return set(map(tuple, nx.all_shortest_paths(graph.subgraph(near - set(excluded)), start, end)))


def compare(info, pairs, choices):
    """Each pair by default, then with other types and without a node of its best path."""
    dataset, seeded = store.load(info), random.Random(0)
    graphs = {types: as_networkx(dataset, types) for types in (CREDITS, *choices)}
    films, people = (list(dataset.nodes.index[dataset.nodes["kind"] == kind]) for kind in ("Movie", "Person"))
    rerouted = 0
    for number in range(pairs):
        start, end = (seeded.choice(seeded.choice([films, people])) for _ in range(2))
        found = find_paths(info, start, end, limit=10_000)
        expected = shortest_by_networkx(graphs[CREDITS], start, end)
        assert (set(map(tuple, found.paths)), found.total) == (expected, len(expected))
        assert found.length == (len(min(expected)) - 1 if expected else None)

        types = choices[number % len(choices)]
        excluded = [seeded.choice(found.paths[0][1:-1])] if (found.length or 0) > 1 and number % 4 else []
        found = find_paths(info, start, end, types=types, excluded=excluded, limit=10_000)
        expected = shortest_by_networkx(graphs[types], start, end, excluded)
        assert found.total == len(expected)
        assert set(map(tuple, found.paths)) <= expected and len(found.paths) == min(10_000, len(expected))
        rerouted += bool(excluded and expected)
    assert rerouted > pairs / 5


def test_starter_paths_equal_networkx(starter):
    compare(starter, 20, [CREDITS, ("ACTED_IN", "IN_GENRE"), ("ACTED_IN", "RATED")])


def test_paths_through_obscure_links_come_first(starter):
    dataset = store.load(starter)
    degree = dataset.facts[["head", "tail"]].stack().value_counts()
    found = find_paths(starter, "Cuba Gooding Jr.", "Keanu Reeves", types=[*CREDITS, "IN_GENRE"], limit=1000)
    costs = [math.prod(degree[key] for key in path) for path in found.paths]
    assert costs == sorted(costs) and costs[0] < costs[-1]
    assert not any(key.startswith("Genre:") for key in find_paths(starter, "Top Gun", "The Matrix").paths[0])


@pytest.mark.parametrize("excluded", [[], ["Tom Cruise"]])
def test_the_cypher_shown_returns_the_paths(starter, excluded):
    found = find_paths(starter, "Top Gun", "Jerry Maguire", excluded=excluded, limit=1000)
    assert set(console.query(starter, found.cypher).labels) == {key for path in found.paths for key in path}
    assert (found.length == 2) == (not excluded)


def test_movielens_paths_equal_networkx(shared_data):
    source = Source(path=shared_data / "ml-1m.zip", tables={"credits": shared_data / "ml-1m-credits" / "credits.csv"})
    info = next((info for info in store.list_datasets() if info.name == "ml-1m"), None)
    compare(info or importing.import_source(source, "ml-1m"), 200, [CREDITS, ("ACTED_IN",), ("ACTED_IN", "DIRECTED")])


def test_ordinary_answers(awkward):
    same = find_paths(awkward, "Top Gun", "Movie:1")
    assert (same.length, same.paths, same.summary()) == (0, [["Movie:1"]], "Both ends are the same node.")
    assert find_paths(awkward, "Top Gun", "Alone").length is None
    assert find_paths(awkward, "Tom Cruise", "Keanu Reeves").length == 6
    assert find_paths(awkward, "Tom Cruise", "Keanu Reeves", max_length=5).paths == []
    assert find_paths(awkward, "Tom Cruise", "Keanu Reeves", excluded=["Delete"]).paths == []
    assert find_paths(awkward, "Tom Cruise", "Action").paths == [["Person:tc", "Movie:1", "Genre:Action"]]


def test_only_an_end_s_own_ratings_are_followed_by_default(awkward):
    assert find_paths(awkward, "User 10", "User u7").paths == [["User:10", "Movie:007", "User:u7"]]
    assert find_paths(awkward, "User 10", "Tony Scott").sentences() == [
        "User 10 rated Top Gun, which Tony Scott directed."
    ]
    assert find_paths(awkward, "User 10", "Movie:2").length is None
    assert find_paths(awkward, "User 10", "Movie:2", types=["rated"]).length == 3


def test_quotes_in_an_id_stay_text(awkward):
    found = find_paths(awkward, "Movie:a\\u0027'`\"", "Top Gun")
    assert found.length == 2
    assert len(console.query(awkward, found.cypher).rows) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"types": ["LIKES"]}, "no relationship type"),
        ({"excluded": ["Delete"]}, "excluded"),
        ({"max_length": 0}, "length"),
    ],
)
def test_bad_options(awkward, options, message):
    with pytest.raises(UserError, match=message):
        find_paths(awkward, "Top Gun", "Delete", **options)


def test_the_command(awkward):
    found = reelgraph_json("path", "tom cruise", "Tony Scott", "--all", "--dataset", "awkward")
    assert found["length"] == 2 and "allShortestPaths" in found["cypher"]
    assert found["paths"][0][1] == {"kind": "Movie", "id": "1", "name": "Top Gun"}
    refused = reelgraph("path", "Hamlet", "Top Gun", "--dataset", "awkward")
    assert refused.returncode == 1 and refused.stderr.count("\n") == 1
    assert "Hamlet (1948)" in refused.stderr and "Hamlet (1996)" in refused.stderr
