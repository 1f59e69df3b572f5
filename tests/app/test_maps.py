import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors

from explorer.actions import maps, runs, training
from explorer.data import store
from explorer.maps import geometry, layout, regions, translations
from explorer.maps.sheets import colourings, sheet_of
from explorer.maps.spaces import space_of
from tests.app.samples import import_tables, two_camps


def random_units(seed, rows, width=6):
    return geometry.directions(np.random.default_rng(seed).normal(size=(rows, width)))


@pytest.fixture(scope="module")
def embedding(starter, kg_bpr):
    return runs.find(starter, kg_bpr.embedding)


@given(st.integers(0, 99), st.integers(2, 60))
def test_neighbours_equal_scikit_learns(seed, rows):
    units, count = random_units(seed, rows), min(rows, 5)
    distances, expected = NearestNeighbors(n_neighbors=count, metric="cosine").fit(units).kneighbors(units)
    found = geometry.nearest(units, count)
    assert np.array_equal(found[0], expected)
    assert found[1] == pytest.approx(distances, abs=1e-5)


@given(st.integers(0, 99))
def test_faithfulness_is_scikit_learns_trustworthiness(seed):
    units = random_units(seed, 80)
    points = geometry.pca(units, 2)
    assert geometry.faithfulness(units, points) == pytest.approx(
        trustworthiness(units, points, n_neighbors=10, metric="cosine"), abs=1e-3
    )


@given(st.integers(0, 99), st.sampled_from([2, 3]))
def test_a_turned_or_mirrored_map_is_turned_back(seed, dimensions):
    points = geometry.standardised(np.random.default_rng(seed).normal(size=(30, dimensions)))
    turned = points @ ortho_group.rvs(dimensions, random_state=seed)
    assert geometry.turned_to_match(turned, np.arange(20), points[:20]) == pytest.approx(points, abs=1e-5)


def test_identical_vectors_are_not_given_to_umap():
    same = np.tile(random_units(0, 1), (50, 1))
    assert not layout.can_lay_out(same)
    assert np.isfinite(geometry.standardised(geometry.pca(same, 3))).all()


@pytest.mark.parametrize("films", [2, 3, 5])
def test_a_few_points_are_drawn_by_pca(home, tmp_path, films):
    info = import_tables(tmp_path, "few", **two_camps(n_films=films + 2))
    run = training.train(info, "bpr", {"dim": 2, "epochs": 1}, protocol="none")
    picture = maps.picture_of(info, maps.View(run.id, dimensions=3))
    assert (picture.method, picture.final, picture.points.shape) == ("PCA", True, (films, 3))
    assert all(len(sheet_of(picture, name).names) == films for name in colourings(store.load(info)))


def test_umap_replaces_pca_is_cached_and_matches_the_last_map(starter, embedding):
    view, other = maps.View(embedding.id), maps.View(embedding.id, neighbours=20)
    at_once = maps.picture_of(starter, view)
    maps.make(starter, view)
    maps.make(starter, other)
    first, second = maps.picture_of(starter, view), maps.picture_of(starter, other)
    assert (at_once.method, first.method) == ("PCA", "UMAP")
    assert first.faithfulness > at_once.faithfulness
    assert np.corrcoef(first.points.ravel(), second.points.ravel())[0, 1] > 0.6
    assert len(regions.labels_of(first)[0]) >= 4


def test_a_group_is_named_after_what_sets_it_apart(starter):
    dataset = store.load(starter)
    horror = dataset.nodes.index.get_indexer(dataset.facts["head"][dataset.facts["tail"] == "Genre:Horror"])
    eighties = horror[(dataset.items["year"][horror] // 10 == 198).to_numpy(bool)]
    assert regions.name_of(dataset, eighties) == "1980s Horror"
    assert regions.name_of(dataset, np.arange(len(dataset.items))) == ""


def test_the_arrow_points_at_known_facts(starter, embedding):
    space, directed = space_of(starter, embedding), starter.ontology.relation("DIRECTED")
    candidates = translations.translate(space, "Movie:1101", directed, False, 10)[1]
    assert [(each.key, each.rank <= 10) for each in candidates if each.known] == [("Person:tony-scott", True)]
    assert all(each.key.startswith("Person:") for each in candidates)


def test_the_projector_files_pair_each_vector_with_its_name(starter, kg_bpr):
    space = space_of(starter, kg_bpr)
    with zipfile.ZipFile(io.BytesIO(space.as_projector_files())) as archive:
        vectors, names = np.loadtxt(archive.open("vectors.tsv"), delimiter="\t"), archive.read("metadata.tsv").decode()
    header, *rows = names.splitlines()
    assert (header, len(rows)) == ("name\tkind\tid", len(vectors))
    top_gun = rows.index("Top Gun (1986)\tMovie\t1101")
    assert vectors[top_gun] == pytest.approx(space.vectors[space.keys.get_loc("Movie:1101")], abs=1e-5)
    assert any("\tUser\t" in row for row in rows)
