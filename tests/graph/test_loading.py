from collections import Counter

import pandas as pd
import pytest

from explorer.actions import console
from explorer.actions.graph import find_paths, forget, health
from explorer.data import additions, store
from explorer.data.sources import Source
from explorer.errors import UserError
from explorer.graph import embedded, loading, marker, opening, statements
from explorer.graph.opening import open_graph
from tests.graph import samples
from tests.graph.samples import FOREIGN_MOVIES


def assert_loaded(info):
    """The database holds the dataset's nodes, labels, facts and ratings, each once, and nothing else."""
    graph, dataset = open_graph(info, ratings=True), store.load(info)
    key_of = graph.patterns.key_of
    nodes = [(key_of(node), node.labels) for (node,) in graph.read(f"MATCH (n) WHERE NOT n:{marker.LABEL} RETURN n")]
    labels = {key: {kind} for key, kind in dataset.nodes["kind"].items()}
    for head, type_ in dataset.facts[["head", "relation"]].to_numpy():
        labels[head] |= {info.ontology.relation(type_).role} - {None}
    assert dict(nodes) == labels and len(nodes) == len(labels)

    def given(**properties):
        return frozenset((name, value) for name, value in properties.items() if not pd.isna(value))

    expected = [(fact.head, fact.relation, fact.tail, given(order=fact.order)) for fact in dataset.facts.itertuples()]
    expected += [
        (f"User:{user}", "RATED", f"Movie:{item}", given(rating=round(value, 3), timestamp=time))
        for user, item, value, time in dataset.ratings.itertuples(index=False)
    ]
    links = graph.read("MATCH (a)-[r]->(b) RETURN a, r, b")
    assert Counter((key_of(a), r.type, key_of(b), given(**r)) for a, r, b in links) == Counter(expected)
    assert marker.surplus(graph.database, marker.read(graph.database)) == (0, 0)


def append(info, folder, text):
    (folder / "more.csv").write_text(text)
    return additions.append_source(info, Source(path=folder / "more.csv"))


@pytest.fixture
def films(request):
    return samples.save(request.node.name[-80:].strip())


@pytest.mark.usefixtures("database_env")
class TestOnBothDatabases:
    def test_loading_twice_adds_nothing(self, awkward, monkeypatch):
        assert_loaded(awkward)
        before = marker.read(open_graph(awkward).database)
        monkeypatch.setattr(opening, "_checked", set())
        assert marker.read(open_graph(awkward, ratings=True).database) == before
        assert health(awkward).ok and "17 nodes and 17 relationships" in health(awkward).message

    def test_additions_arrive_and_leave_without_a_reload(self, films, tmp_path, monkeypatch):
        assert_loaded(films)
        monkeypatch.setattr(loading, "_load_anew", None)
        # Tom Cruise gains a role, and with it a label.
        info, _ = additions.add_item(films, "Maverick", 2022, {"DIRECTED": ["Tom Cruise"], "ACTED_IN": ["Someone New"]})
        assert find_paths(info, "Someone New", "Top Gun").length == 3
        assert_loaded(info)
        info = append(info, tmp_path, "user,item,rating,timestamp\n10,1,2,900\nnew,7,4,901\n")
        assert_loaded(info)
        info = store.take_back(info)
        assert_loaded(info)
        assert_loaded(store.take_back(info))

    def test_an_addition_while_the_ratings_are_loading(self, films, tmp_path, monkeypatch):
        monkeypatch.setattr(loading, "BATCH", 1)
        database = open_graph(films).database
        loading.load_some_ratings(database, films, marker.read(database))
        assert "1 of 4 ratings" in health(films).message
        assert console.query(films, "MATCH (m:Movie) RETURN count(m)").rows == [[9]]
        assert marker.read(database).ratings_done == 1

        info = append(films, tmp_path, "user,item,rating,timestamp\n10,1,2,900\nu7,2,5,900\nnew,7,4,901\n")
        assert console.query(info, "MATCH ()-[r:RATED]->() RETURN count(r), sum(r.rating)").rows == [[5, 18.7]]
        open_graph(info := append(info, tmp_path, "user,item,rating,timestamp\n10,2,2,950\nnew,7,1,950\n"))
        assert_loaded(store.take_back(info))

    def test_an_interrupted_load_is_not_taken_for_a_whole_one(self, films, monkeypatch):
        def fail(*arguments, **options):
            raise OSError("cut off")
            yield

        with monkeypatch.context() as patch, pytest.raises(OSError, match="cut off"):
            patch.setattr(statements, "change_facts", fail)
            open_graph(films)
        assert_loaded(films)

    def test_datasets_side_by_side_and_replaced(self, awkward, films):
        smaller = samples.save(films.name, films=samples.FILMS[:4], ratings=samples.RATINGS[:1], replace=True)
        for info in (films, awkward, smaller, awkward):
            assert_loaded(info)


def test_a_deleted_dataset_takes_its_database_along(films):
    files = embedded.folder() / "databases" / open_graph(films).database.name
    assert files.is_dir()
    store.delete(films)
    forget(films)
    assert not files.exists()


@pytest.fixture
def named_neo4j(empty_neo4j, monkeypatch):
    for name, value in empty_neo4j.env.items():
        monkeypatch.setenv(name, value)
    return empty_neo4j


def test_a_database_with_other_data_is_never_written(named_neo4j, awkward):
    named_neo4j.run(FOREIGN_MOVIES)
    before = named_neo4j.contents()
    with pytest.raises(UserError, match="holds other data"):
        open_graph(awkward)
    assert not health(awkward).ok
    assert named_neo4j.contents() == before


def test_nor_is_ours_once_someone_has_added_to_it(named_neo4j, awkward, films):
    open_graph(awkward, ratings=True)
    named_neo4j.run("CREATE (:Movie {title: 'Mine'})")
    before = named_neo4j.contents()
    with pytest.raises(UserError, match="holds other data"):
        open_graph(films)
    assert named_neo4j.contents() == before


def test_what_someone_deleted_from_ours_is_loaded_again(named_neo4j, awkward, monkeypatch):
    open_graph(awkward, ratings=True)
    named_neo4j.run("MATCH (m:Movie {title: 'Top Gun'}) DETACH DELETE m")
    monkeypatch.setattr(opening, "_checked", set())
    assert_loaded(awkward)


def test_a_swapped_dataset_gives_no_wrong_answer(named_neo4j, awkward, films):
    graph = open_graph(awkward)
    open_graph(films)
    with pytest.raises(UserError, match="Something else was loaded"):
        graph.read("MATCH (n) RETURN count(n)")


def test_very_many_ratings_load_only_when_a_query_asks_for_them(home, monkeypatch):
    monkeypatch.setattr(opening, "MOST_RATINGS_UNASKED", 0)
    info = samples.save("awkward")
    opening.warm(info)
    loader = opening._loaders[opening.locate(info).database.identity]
    loader.join()
    assert opening.peek(loader.database).ratings_done == 0
    opening.warm(info)
    assert opening._loaders[loader.database.identity] is loader
    assert console.query(info, "MATCH ()-[r:RATED]->() RETURN count(r)").rows == [[info.counts["ratings"]]]
