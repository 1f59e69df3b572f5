from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.data import names, store
from explorer.data.links import Link
from explorer.errors import UserError
from explorer.graph import browsing, layout
from explorer.graph import scene as scene_module
from explorer.graph.opening import open_graph
from explorer.graph.scene import PAGE, Filters, Scene

TOP_GUN = "Movie:1101"


@given(st.lists(st.text(max_size=40), min_size=1, max_size=40), st.data())
def test_placing_overlaps_nothing_and_moves_nothing(texts, data):
    labels = {str(number): text for number, text in enumerate(texts)}
    keys = st.sampled_from(list(labels))
    links = [Link(head, "T", tail) for head, tail in data.draw(st.lists(st.tuples(keys, keys), max_size=60))]
    first = layout.place(dict(list(labels.items())[: len(labels) // 2]), links, {})
    later = layout.place(labels, links, first)
    assert sorted([*first, *later]) == sorted(labels)
    boxes = [(x, y, *layout.label_box(labels[key])) for key, (x, y) in (first | later).items()]
    for (x, y, half, top, bottom), (x2, y2, half2, top2, bottom2) in combinations(boxes, 2):
        assert abs(x - x2) >= half + half2 - 1e-6 or y + top >= y2 + bottom2 - 1e-6 or y2 + top2 >= y + bottom - 1e-6


@pytest.fixture
def graph(starter, database_env):
    return open_graph(starter)


@pytest.fixture
def scene(graph):
    scene = Scene()
    scene.focus(graph, TOP_GUN)
    return scene


def test_a_neighbourhood_is_the_facts(graph, scene):
    facts = graph.dataset.facts
    own = facts[(facts["head"] == TOP_GUN) | (facts["tail"] == TOP_GUN)]
    links = browsing.links_among(graph, frozenset(scene.positions))
    assert sorted(link[:3] for link in links) == sorted(own[["head", "relation", "tail"]].itertuples(False, None))


def test_a_hub_opens_a_page_at_a_time_best_first(graph, scene):
    ratings = store.load(graph.info).ratings
    values = ratings[ratings["item"] == "1101"].set_index("user")["value"]
    raters = browsing.groups(graph, TOP_GUN)[-1]
    assert (raters.title, len(raters.keys)) == ("Rated by", len(values))
    for page in (1, 2):
        scene.expand(graph, TOP_GUN, raters)
        shown = [values[key.removeprefix("User:")] for key in scene.positions if key.startswith("User:")]
        assert shown == sorted(values, reverse=True)[: page * PAGE]
        assert len(scene.waiting(graph, raters)) == len(values) - page * PAGE


def test_filters_hide_items_and_narrow_expansions(graph, scene):
    dataset = graph.dataset
    scene.filters = Filters((1990, 1999), (("Genre:Comedy",),), 3.3)
    scene.expand(graph, "Genre:Action")
    in_genre = dataset.facts.groupby("tail")["head"].agg(set)
    means = dataset.ratings.groupby("item", observed=True)["value"].mean()
    expected = {
        key
        for key in in_genre["Genre:Action"] & in_genre["Genre:Comedy"]
        if 1990 <= dataset.nodes["year"][key] <= 1999 and means.get(key.removeprefix("Movie:"), 0) >= 3.3
    }
    assert {key for key in scene.visible(graph)[0] if key.startswith("Movie:")} == expected != set()
    assert TOP_GUN in scene.positions


def test_every_gesture_can_be_undone(graph, scene):
    director = names.resolve(graph.dataset, "Tony Scott")
    states = []
    for gesture in (
        lambda: scene.expand(graph, director),
        lambda: scene.toggle_pin(director),
        lambda: scene.move({director: (900.0, 900.0)}),
        lambda: scene.toggle_kind("Genre"),
        lambda: scene.tidy(graph),
        lambda: scene.collapse(TOP_GUN),
        lambda: scene.hide(TOP_GUN),
        scene.clear,
    ):
        states.append(scene.state())
        gesture()
        assert scene.state() != states[-1]
    assert scene.positions == {director: (900.0, 900.0)}
    for state in reversed(states):
        scene.undo()
        assert scene.state() == state


def test_a_full_canvas_says_so(graph, scene, monkeypatch):
    monkeypatch.setattr(scene_module, "MOST_NODES", 25)
    scene.expand(graph, "Genre:Action")
    with pytest.raises(UserError, match="holds 25 nodes"):
        scene.expand(graph, "Genre:Action")
    assert len(scene.positions) == 25
