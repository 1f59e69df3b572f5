import json
import re
import socket
import subprocess
import sys

import pandas as pd
import pytest

from explorer.actions import training
from explorer.data import store
from tests.app.samples import import_tables, two_camps
from tests.support import ROOT, launched, reelgraph, reelgraph_json


def test_recommend_prints_the_documented_json(starter, kg_bpr):
    [entry] = reelgraph_json("recommend", "15", "--run", kg_bpr.id, "--explain", "-n", 3, "--dataset", "starter")
    assert (entry["user"], len(entry["items"])) == ("15", 3)
    for item in entry["items"]:
        assert set(item) >= {"id", "title", "score", "reason"}
        for path in item["reason"]["paths"]:
            assert path[0]["id"] in item["reason"]["because"]
            assert path[-1] == {"kind": "Movie", "id": item["id"], "name": item["title"]}
    assert any(item["reason"]["paths"] for item in entry["items"])


def test_recommend_for_a_guest_and_for_everyone(starter, kg_bpr, tmp_path):
    options = ("--run", kg_bpr.id, "--dataset", "starter")
    [guest] = reelgraph_json("recommend", "--like", "Alien", "Matrix, The", "--explain", *options)
    assert guest["user"] is None
    assert {id_ for item in guest["items"] for id_ in item["reason"]["because"]} == {"1214", "2571"}
    (ids := tmp_path / "ids.txt").write_text("new-01\nnew-02\n")
    everyone = reelgraph_json("recommend", "--all", "--among", ids, *options)
    assert len(everyone) == starter.counts["users"]
    assert {frozenset(item["id"] for item in entry["items"]) for entry in everyone} == {frozenset({"new-01", "new-02"})}
    assert reelgraph_json("recommend", "--all", "--output", tmp_path / "lists.parquet", *options)["rows"] == len(
        pd.read_parquet(tmp_path / "lists.parquet")
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train kgbpr", "Did you mean 'kg-bpr'"),
        ("train bpr --set dimm=3", "Did you mean 'dim'"),
        ("train bpr --set dim=0", "from 2 to"),
        ("train bpr --set dim", "a name and a value"),
        ("train bpr --seed -1", "seed"),
        ("train bpr --settings nowhere.toml", "nowhere.toml"),
        ("train transe --protocol temporal", "splits facts"),
        ("recommend", "Name one user"),
        ("recommend 99999 --dataset starter", "99999"),
        ("recommend 15 --run nope --dataset starter", "no run 'nope'"),
        ("runs --dataset nope", "no dataset"),
        ("runs --jsn", "--json"),
    ],
)
def test_a_mistake_is_one_line(starter, arguments, message):
    result = reelgraph(*arguments.split())
    assert (result.returncode > 0, result.stdout, len(result.stderr.splitlines())) == (True, "", 1)
    assert message in result.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["runs"], ["path", "Top Gun", "Tom Cruise", "--dataset", "starter"]])
def test_light_commands_import_neither_torch_nor_umap(kg_bpr, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "explorer", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "umap", "streamlit"}


@pytest.mark.skipif(sys.platform != "linux", reason="GNU OpenMP")
def test_training_threads_do_not_spin_for_long(home, monkeypatch):
    monkeypatch.delenv("GOMP_SPINCOUNT")
    result = reelgraph("train", "popular", "--seed=7", "--dataset=starter", env={"OMP_DISPLAY_ENV": "verbose"})
    assert set(re.findall(r"GOMP_SPINCOUNT = '(\d+)'", result.stderr)) == {"1000"}


def test_a_workspace_from_a_newer_release_is_refused_untouched(home):
    home.mkdir()
    (home / "workspace.json").write_text('{"format": 999}')
    for command in (["runs"], ["train", "popular"], ["--no-browser"]):
        result = reelgraph(*command)
        assert (result.returncode, "newer Reelgraph" in result.stderr) == (1, True)
    assert [path.name for path in home.iterdir()] == ["workspace.json"]


def test_doctor_finds_a_damaged_run(home):
    info = store.find("starter")
    (info.folder / "runs" / training.train(info, "popular").id / "weights.safetensors").write_bytes(b"")
    result = reelgraph("doctor", "--json")
    checks = {check["name"]: check["ok"] for check in json.loads(result.stdout)["checks"]}
    assert result.returncode == 1
    assert checks == {"versions": True, "device": True, "workspace": True, "dataset starter": False, "database": True}


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_any_title_reaches_a_pipe_whole_and_as_text(home, tmp_path, encoding):
    info = import_tables(tmp_path, "Фильмы", **two_camps(["七人の侍 \x1b]0;x\x07\x9b2J"]))
    training.train(info, "popular")
    (ids := tmp_path / "ids.txt").write_text("m0\n")
    for arguments in (
        ["recommend", "u1", "--among", ids],
        ["path", "Movie:m0", "Film 4"],
        ["query", "MATCH (m:Movie {movieId: 'm0'}) RETURN m.title"],
    ):
        result = reelgraph(*arguments, env={"PYTHONIOENCODING": encoding})
        assert r"七人の侍 \x1b]0;x\x07\x9b2J" in result.stdout, result.stderr
    assert "Фильмы" in reelgraph("runs", "--dataset", "nope", env={"PYTHONIOENCODING": encoding}).stderr


def test_a_taken_port_is_reported(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = reelgraph("--port", taken.getsockname()[1], "--no-browser")
    assert (result.returncode, "Leave out --port" in result.stderr) == (1, True)


def test_the_app_listens_on_loopback_and_a_second_call_reopens_it(home):
    with launched(home) as (url, process):
        assert {each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"} == {"127.0.0.1"}
        assert reelgraph("--no-browser").stdout.splitlines() == ["Reelgraph is already running.", url]
