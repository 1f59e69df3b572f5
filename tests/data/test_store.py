import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from explorer.data import additions, changes, store
from explorer.data.sources import Source
from explorer.errors import UserError
from tests.data.samples import RATINGS, contents, facts_in_words, findings, import_small, read, rows


def test_a_new_workspace_has_the_starter_set_with_unrated_films(home):
    info = store.find()
    dataset = store.load(info)
    assert (info.name, info.counts["items"], dataset.ratings["item"].nunique()) == ("starter", 640, 600)
    assert "model-written" in info.terms and "GroupLens" in info.terms
    assert not store.report_of(info).findings


def test_what_is_loaded_is_what_was_read(home, write, tmp_path):
    loaded = store.load(import_small(write))
    fresh, _ = read(tmp_path / "ratings.csv", items=tmp_path / "movies.csv", credits=tmp_path / "credits.csv")
    for name in ("items", "users", "entities", "facts", "ratings"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(fresh, name))


def test_datasets_live_side_by_side(home, write):
    first, second = import_small(write, "first"), import_small(write, "../Second: 2")
    assert store.find() == second and first.version == second.version
    assert store.rename(first, "One").id == store.find("one").id == first.id
    with pytest.raises(UserError, match="exists"):
        store.rename(second, "ONE")
    with pytest.raises(UserError, match=r"no dataset called “Onee”. There is: One"):
        store.find("Onee")
    store.delete(second)
    assert [info.name for info in store.list_datasets()] == ["starter", "One"]


def test_a_dataset_is_replaced_only_when_asked_and_its_earlier_version_stays_readable(home, write):
    old = import_small(write)
    with pytest.raises(UserError, match="--replace"):
        import_small(write, ratings=RATINGS + "new,1,3,1\n")
    assert store.find("small") == old
    new = import_small(write, ratings=RATINGS + "new,1,3,1\n", replace=True)
    assert (new.id, new.counts["ratings"]) == (old.id, 7)
    assert len(store.load(store.at_version(new, old.version)).ratings) == 6
    assert changes.since(new, old.version) is None


def test_an_added_item_reuses_known_people_and_can_be_taken_back(home, write):
    before = import_small(write)
    links = {"DIRECTED": ["john lasseter"], "ACTED_IN": ["New Face", "Person:5"], "IN_GENRE": ["Drama"]}
    info, item = additions.add_item(before, " Sequel ", 2030, links)
    dataset = store.load(store.find())
    assert rows(dataset.facts.iloc[before.counts["facts"] :]) == [
        (f"Movie:{item}", "IN_GENRE", "Genre:Drama", None),
        ("Person:1", "DIRECTED", f"Movie:{item}", 0),
        ("Person:5", "ACTED_IN", f"Movie:{item}", 1),
        ("Person:New Face", "ACTED_IN", f"Movie:{item}", 0),
    ]
    assert list(dataset.ratings["item"].cat.categories) == dataset.items["id"].tolist()
    assert store.take_back(info) == before
    with pytest.raises(UserError, match="no addition"):
        store.take_back(before)


@pytest.mark.parametrize(
    ("name", "links", "cause"),
    [
        (" ", {}, "needs a name"),
        ("toy story", {}, "already"),
        ("New", {"ACTED_IN": ["Chris Lee, Jr."]}, r"Person:4 \(The Matrix\) or Person:5"),
        ("New", {"SANG": ["A"]}, "no relation SANG"),
    ],
)
def test_a_doubtful_item_is_refused(home, write, name, links, cause):
    info = import_small(write)
    with pytest.raises(UserError, match=cause):
        additions.add_item(info, name, 1995, links)
    assert store.find() == info


def test_appended_ratings_keep_the_latest(home, write):
    more = "user,item,rating,time\n10,1,1,1700000000\n10,3,5,1000000000\nnew,The Matrix,4,1700000000\n"
    info = additions.append_source(import_small(write), Source(path=write("more.csv", more)))
    ratings = {(user, item): value for user, item, value, _ in rows(store.load(info).ratings)}
    assert (ratings["10", "1"], ratings["10", "3"], ratings["new", "3"], len(ratings)) == (1, 2, 4, 7)
    assert store.report_of(info).total("merged") == 2
    with pytest.raises(UserError, match="nothing was added"):
        additions.append_source(info, Source(path=write("more.csv", more)))


@pytest.mark.parametrize("text", ["user,item,rating\na,1,9\na,3,8\n", "user,item\na,1\n"])
def test_ratings_on_another_scale_are_not_appended(home, write, text):
    with pytest.raises(UserError, match="up to 5"):
        additions.append_source(import_small(write), Source(path=write("more.csv", text)))


def test_appended_facts_can_bring_a_new_relation(home, write):
    facts = write(
        "more.csv", "head,relation,tail\n1,composer,Randy Newman\nTom Hanks,ACTED_IN,1\nTom Hanks,ACTED_IN,3\n"
    )
    info = additions.append_source(import_small(write), Source(path=facts))
    assert {("Toy Story", "COMPOSER", "Randy Newman"), ("Tom Hanks", "ACTED_IN", "The Matrix")} <= facts_in_words(
        store.load(info)
    )
    assert (info.kind_counts["Composer"], info.kind_counts["Person"]) == (1, 5)
    assert findings(store.report_of(info)) == {("merged", "more.csv"): [3]}


def test_a_change_to_a_version_that_is_no_longer_current_is_refused(home, write):
    stale = import_small(write)
    current, _ = additions.add_item(stale, "One", None, {})
    with pytest.raises(UserError, match="changed meanwhile"):
        additions.add_item(stale, "Two", None, {})
    assert store.find() == current


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["item", "rating", "back"]), min_size=3, max_size=5))
def test_the_change_between_any_two_versions_leads_from_one_to_the_other(home, write, steps):
    versions = [import_small(write, replace=True)]
    for number, step in enumerate(steps):
        info = versions[-1]
        if step == "item":
            versions.append(
                additions.add_item(info, f"Film {number}", None, {"ACTED_IN": ["Tom Hanks", "Newcomer"]})[0]
            )
        elif step == "rating":
            more = write("more.csv", f"user,item,rating\n10,1,{number / 2}\nu{number},3,4\n")
            versions.append(additions.append_source(info, Source(path=more)))
        elif info.additions:
            versions.append(store.take_back(info))
    goal = store.load(versions[-1])
    for earlier in versions:
        change, dataset = changes.since(versions[-1], earlier.version), store.load(earlier)
        assert set(dataset.nodes.index) - set(change.removed_nodes) | set(change.added_nodes) == set(goal.nodes.index)
        for name in ("facts", "ratings"):
            kept = set(contents(dataset)[name]) - set(rows(getattr(change, f"removed_{name}")))
            assert sorted([*kept, *rows(getattr(change, f"added_{name}"))], key=repr) == contents(goal)[name]
