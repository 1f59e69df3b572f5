"""`reelgraph reproduce`."""

import json
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from explorer.actions import jobs, papers
from explorer.actions.papers import Study
from explorer.data import store
from explorer.errors import UserError
from explorer.runs.arrays import arrays_of
from explorer.runs.papers import reproducing, setups
from explorer.runs.papers.results import Figure
from models.data import Interactions
from models.errors import ModelError
from models.evaluation.splits import split_ratings
from models.experiment import run_recommender
from models.registry import MODELS
from tests.app.samples import import_tables, two_camps
from tests.models.graphs import as_set
from tests.support import COMMAND, ROOT, reelgraph, reelgraph_json, wait_for


@pytest.fixture
def camps(home, tmp_path):
    return import_tables(tmp_path, "camps", **two_camps())


def run(info, study):
    papers.reproduce(info, study, lambda message, fraction: None)


def stamps(info):
    return {path.name: path.stat().st_mtime_ns for path in (info.folder / "papers").glob("*/*.json")}


def figures(info, study):
    return [each.rows for each in study.results(info)]


@pytest.mark.long
def test_quick_mode_fills_every_cell_of_every_table(home, tmp_path):
    sample = two_camps()
    # A held-out credit can be ranked only if its film has another.
    sample["credits"] += [(f"m{n // 3}", "actor", f"a{n % 14}", f"Actor {n % 14}") for n in range(120)]
    camps = import_tables(tmp_path, "camps", **sample)
    printed = reelgraph_json("reproduce", "--quick")
    numbers = sorted(table["name"].rpartition("-")[2] for table in printed["tables"])
    assert numbers == sorted(["2", "4", "5", "6", "7", "8", "11", "12", "15", "graph"])
    assert printed["missing"] == 0
    cells = {
        (table["name"], cell["row"], cell["column"]): cell for table in printed["tables"] for cell in table["cells"]
    }
    assert all(cell["mean"] is not None for cell in cells.values())
    assert cells["table-8", "KG-NN", "Precision@10"]["paper"] == 0.213
    assert cells["figure-15", "40", "KG-BPR"]["mean"] == pytest.approx(cells["table-5", "KG-BPR", "MAP@100"]["mean"])
    controlled = {row.split(",")[0] for name, row, _ in cells if name == "graph"}
    assert controlled == {
        about.title for about in MODELS.values() if not about.is_embedding and about.load().abilities.graph
    }

    before = stamps(camps)
    assert "Table 8: KG-NN and other models" in reelgraph("reproduce", "8", "--quick").stdout
    assert stamps(camps) == before


def test_a_figure_is_what_training_the_model_gives_and_seeds_differ(camps):
    study = Study(["15"], quick=True, seeds=2)
    run(camps, study)
    data, settings = arrays_of(store.load(camps)).data, MODELS["bpr"].settings.parse({"preset": "paper", "epochs": 40})
    direct = run_recommender("bpr", settings, data, split_ratings(data.interactions, data.scale, "paper", 0))
    by_seed = figures(camps, study)[0]["40"][1].by_seed
    assert by_seed[0] == pytest.approx(direct.test.metrics["map@100"])
    assert by_seed[1] != by_seed[0]


@pytest.mark.long
def test_a_killed_run_resumes_in_two_processes_and_gives_the_same_figures(camps, tmp_path):
    study, arguments = Study(["4"], quick=True, seeds=3), ["reproduce", "4", "--quick", "--seeds=3", "--dataset=camps"]
    with subprocess.Popen([*COMMAND, *arguments], cwd=ROOT, stdout=subprocess.DEVNULL) as process:
        wait_for(lambda: len(stamps(camps)) > 1)
        process.kill()
    before = stamps(camps)
    assert 0 < len(study.missing(camps)) < len(study.experiments())
    assert reelgraph_json(*arguments, "--jobs=2")["missing"] == 0
    assert before.items() <= stamps(camps).items()
    twin = import_tables(tmp_path, "twin", **two_camps())
    run(twin, study)
    assert figures(twin, study) == figures(camps, study)


def test_an_experiment_that_another_process_holds_is_waited_for(camps):
    study = Study(["15"], quick=True)
    held = reproducing.FileLock(study.experiments()[0].path(camps, "lock"))
    seen = []

    def report(message, fraction):
        if message.startswith("waiting"):
            seen.append([each.model for each in study.missing(camps)])
            held.release()

    held.acquire()
    papers.reproduce(camps, study, report)
    assert seen == [["transe-improved", "kg-bpr"]]
    assert not study.missing(camps)


def test_a_failure_keeps_the_other_results_and_is_tried_again(camps, monkeypatch):
    def diverge(*_):
        raise ModelError("Training diverged.")

    study = Study(["15"], quick=True)
    with monkeypatch.context() as patch:
        patch.setattr(MODELS["kg-bpr"].load(), "_fit", diverge)
        with pytest.raises(UserError, match=r"1 of the experiments failed.*KG-BPR: Training diverged"):
            run(camps, study)
    assert [each.model for each in study.missing(camps)] == ["kg-bpr"]
    run(camps, study)
    assert not study.missing(camps)


def test_damaged_files_are_made_again(camps):
    study = Study(["15"], quick=True)
    run(camps, study)
    whole, (embedding, kg_bpr, _) = figures(camps, study), study.experiments()
    kg_bpr.path(camps, "json").write_text("{")
    embedding.path(camps, "safetensors").write_bytes(b"cut")
    with pytest.raises(UserError, match="embedding is missing or damaged"):
        run(camps, study)
    run(camps, study)
    assert figures(camps, study) == whole


def test_the_job_runs_a_study(camps):
    study = Study(["15"], quick=True)
    job = papers.start(camps, study)
    wait_for(lambda: not jobs.watch(job.id).active)
    assert jobs.watch(job.id).state == "done"
    assert json.loads(study.experiments()[-1].path(camps, "json").read_text())["device"] == "cpu"


def test_mistakes_are_named(camps, tmp_path):
    with pytest.raises(UserError, match=r"Unknown table '3'\. Choose from: table-5"):
        run(camps, Study(["3"]))
    with pytest.raises(ModelError, match="Unknown device"):
        papers.reproduce(camps, Study(["2"]), print, "gpu")
    sample = two_camps()
    bare = import_tables(tmp_path, "bare", sample["ratings"], [(*film[:3], "") for film in sample["films"]])
    with pytest.raises(UserError, match="need ratings and facts"):
        run(bare, Study())


def test_inverses_cross_the_split_only_when_it_is_apart(starter):
    facts = arrays_of(store.load(starter)).facts

    def leaked(apart):
        split = setups.paper_graph(facts, 0, apart)
        assert (
            len(split.train) + len(split.valid) + len(split.test) == 2 * (facts.relations != facts.genre_relation).sum()
        )
        backwards = {(t, (r + facts.n_relations) % (2 * facts.n_relations), h) for h, r, t in as_set(split.test)}
        return len(backwards & as_set(split.train)) / len(backwards)

    assert leaked(apart=False) == 0
    assert leaked(apart=True) == pytest.approx(0.8, abs=0.05)


def test_only_movielens_1m_is_cut_to_the_papers_counts():
    cells = np.sort(np.random.default_rng(0).choice(6040 * 3706, 1_000_209, replace=False))
    ratings = Interactions.of(cells // 3706, cells % 3706, n_users=6040, n_items=3883)
    kept = setups.paper_ratings(ratings, 0)
    assert (len(kept), np.count_nonzero(kept.item_counts())) == (756_684, 3382)
    assert len(setups.paper_ratings(replace(ratings, n_users=6041), 0)) == len(ratings)


def test_a_figure_says_when_seeds_are_missing():
    assert Figure(None, {}).text(3) == "–"
    assert Figure(None, {0: 0.1, 1: 0.2, 2: 0.3}).text(3) == "0.2000 ± 0.1000"
    assert Figure(None, {0: 1200.0, 2: 1201.0}).text(3) == "1,200 ± 1 (2 of 3)"
