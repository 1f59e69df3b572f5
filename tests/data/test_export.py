import csv
import io
import subprocess
import zipfile

import pandas as pd
import pytest
from rdflib import OWL, RDF, RDFS, Graph, Literal, URIRef

from benchmarks.common import CACHE
from benchmarks.peers import peer_python
from explorer.actions import exports
from explorer.data import additions, store
from explorer.data.exporting import export_files
from explorer.data.importing import import_source
from explorer.data.owl import NODES, TERMS
from explorer.data.sources import Source
from explorer.data.spreadsheet import to_csv
from explorer.errors import UserError
from explorer.runs.arrays import arrays_of
from tests.data.samples import contents, import_small, read, zipped

AWKWARD = 'Tom & "Jerry\'s" <b>\\u0041</b> 100% é 😀'


@pytest.fixture
def small(home, write):
    return additions.add_item(import_small(write), "=1+1", 2030, {"DIRECTED": [AWKWARD]})[0]


def test_cells_stay_text_in_a_spreadsheet():
    texts = ["=1+1", " +SUM(A1)", "-2+3", "@cmd", "\t=1", "-5", "a=b", 'x,"y"\nz', None]
    frame = pd.DataFrame(
        {"=head": texts, "category": pd.Categorical(texts), "number": -1.5, "mixed": [[1], *texts[1:]]}
    )
    header, *body = csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig")))
    assert header == ["'=head", "category", "number", "mixed"]
    expected = ["'=1+1", "' +SUM(A1)", "'-2+3", "'@cmd", "'\t=1", "-5", "a=b", 'x,"y"\nz', ""]
    assert [row[:3] for row in body] == [[text, text, "-1.5"] for text in expected]
    assert [row[3] for row in body] == ["[1]", *expected[1:]]


def test_the_ontology_is_the_paper_s(small):
    graph = Graph().parse(data=exports.ontology(small), format="turtle")
    assert set(graph.subjects(RDFS.subClassOf, TERMS.Person)) == {TERMS.Actor, TERMS.Director, TERMS.Writer}
    for role, name in {"Actor": "actedIn", "Director": "directed", "Writer": "wrote"}.items():
        assert graph.value(TERMS[f"has{role}"], OWL.inverseOf) == TERMS[name]
        assert (graph.value(TERMS[name], RDFS.domain), graph.value(TERMS[name], RDFS.range)) == (
            TERMS[role],
            TERMS.Movie,
        )
    assert {TERMS["title"], TERMS.year, TERMS.name} <= set(graph.subjects(RDF.type, OWL.DatatypeProperty))
    assert not list(graph.subjects(RDF.type, TERMS.Movie))


def test_instances_hold_every_fact_and_any_name(small):
    ((_, content),) = export_files(store.load(small), "owl", instances=True)
    graph = Graph().parse(data=content, format="turtle")
    relations = set(graph.subjects(RDF.type, OWL.ObjectProperty))
    assert sum(predicate in relations for _, predicate, _ in graph) == small.counts["facts"]
    director = graph.value(None, TERMS.name, Literal(AWKWARD))
    assert graph.value(graph.value(director, TERMS.directed), TERMS.year).toPython() == 2030
    assert set(graph.objects(URIRef(f"{NODES}Person:3"), RDF.type)) == {TERMS.Person, TERMS.Actor, TERMS.Director}


def test_the_graph_as_csv(small):
    archive = zipfile.ZipFile(io.BytesIO(exports.zipped(small, "csv")))
    nodes, facts, ratings = (
        pd.read_csv(archive.open(f"{name}.csv"), dtype=str) for name in ("nodes", "facts", "ratings")
    )
    assert {"'=1+1", AWKWARD} <= set(nodes["name"])
    assert len(facts) == small.counts["facts"] and {*facts["head"], *facts["tail"]} <= set(nodes["key"])
    assert ratings.iloc[-1].tolist() == ["007", "73", "4", "1531526400"]


def test_triples_are_split_8_1_1_by_the_seed():
    dataset = store.load(store.find("starter"))
    files = {name: content.decode().splitlines() for name, content in export_files(dataset, "triples")}
    parts = [files[f"{part}.txt"] for part in ("train", "valid", "test")]
    assert [round(len(part) / len(dataset.facts), 2) for part in parts] == [0.8, 0.1, 0.1]
    facts = dataset.facts["head"] + "\t" + dataset.facts["relation"] + "\t" + dataset.facts["tail"]
    assert sorted(line for part in parts for line in part) == sorted(facts)
    assert [line.split("\t")[1] for line in files["entity2id.txt"]] == list(
        map(str, range(dataset.counts()["entities"]))
    )
    arrays = arrays_of(dataset)
    assert [line.split("\t")[0] for line in parts[2]] == list(dataset.nodes.index[arrays.fact_split(0).test.heads])
    assert dict(export_files(dataset, "triples", seed=1))["test.txt"].decode().splitlines() != parts[2]


def test_a_quote_in_an_id_is_encoded_in_the_triples(small):
    assert b"Person:Tom & %22Jerry's%22 <b>" in dict(export_files(store.load(small), "triples"))["entity2id.txt"]


def test_a_benchmark_s_own_split_is_kept(write):
    for part in ("train", "valid", "test"):
        path = write(f"kg/{part}.txt", f"{part}\tr\tb\n")
    assert dict(export_files(read(path.parent)[0], "triples"))["valid.txt"] == b"Entity:valid\tR\tEntity:b\n"


def test_pykeen_reads_the_triples(small, tmp_path, monkeypatch):
    if not (CACHE / "peers" / "pykeen" / "installed").exists():
        pytest.skip("needs the benchmarks' environment with PyKEEN")
    exports.write_files(small, tmp_path, ["triples"])
    script = """
from pykeen.triples import TriplesFactory
def numbers(name):
    return {line.split("\\t")[0]: int(line.split("\\t")[1]) for line in open(name, encoding="utf-8")}
maps = {"entity_to_id": numbers("entity2id.txt"), "relation_to_id": numbers("relation2id.txt")}
print(sum(TriplesFactory.from_path(f"{part}.txt", **maps).num_triples for part in ("train", "valid", "test")))
"""
    monkeypatch.setenv("PYSTOW_HOME", str(tmp_path))
    assert int(subprocess.check_output([peer_python("pykeen"), "-c", script], cwd=tmp_path)) == small.counts["facts"]


def test_an_export_overwrites_nothing_unless_told_to(small, write):
    mine = write("out/train.txt", "mine")
    with pytest.raises(UserError, match="--replace"):
        exports.write_files(small, mine.parent, ["csv", "triples"])
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text() == "mine"
    assert mine in exports.write_files(small, mine.parent, ["triples"], replace=True)


def test_a_pack_opens_in_another_workspace_with_its_runs(small, tmp_path, monkeypatch):
    (small.folder / "runs" / "a").mkdir(parents=True)
    (small.folder / "runs" / "a" / "run.json").write_text("{}")
    pack, original = exports.write_pack(small, tmp_path), contents(store.load(small))
    monkeypatch.setenv("REELGRAPH_HOME", str(tmp_path / "elsewhere"))
    opened = import_source(Source(path=pack))
    assert (store.find().name, opened.version, contents(store.load(opened))) == ("small", small.version, original)
    assert (opened.folder / "runs" / "a" / "run.json").read_text() == "{}"
    (opened.folder / "runs" / "mine").mkdir()
    assert store.take_back(opened).counts["items"] == 5
    with pytest.raises(UserError, match="exists"):
        import_source(Source(path=pack))
    assert import_source(Source(path=pack), replace=True) == opened
    assert {run.name for run in (opened.folder / "runs").iterdir()} == {"a", "mine"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda files: files | {"../outside": b"x"}, "points outside"),
        (lambda files: {name: data[:-9] if "facts" in name else data for name, data in files.items()}, "damaged"),
        (
            lambda files: {name: data.replace(b'"base": "', b'"base": "../layers/') for name, data in files.items()},
            "damaged",
        ),
        (lambda files: {name: data.replace(b'"format": 1', b'"format": 99') for name, data in files.items()}, "newer"),
        (lambda files: {"readme": b"x"}, "not a Reelgraph pack"),
    ],
)
def test_a_bad_pack_leaves_nothing(small, write, change, cause):
    archive = zipfile.ZipFile(io.BytesIO(exports.packed(small)))
    pack = write("bad.reelgraph", zipped(change({name: archive.read(name) for name in archive.namelist()})))
    before = set(store.root().iterdir())
    with pytest.raises(UserError, match=cause):
        import_source(Source(path=pack), "other")
    assert set(store.root().iterdir()) == before
