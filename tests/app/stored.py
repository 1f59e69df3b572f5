"""A small workspace with one of everything that a user can store, and what it all reads as.

`python -m tests.app.stored` writes that of today's format. One of a released format is never written again.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

from explorer.actions import additions, console, exports, graph, maps, recommending, runs, stories, sweeps, training
from explorer.data import store, workspace
from explorer.graph.scene import Scene
from explorer.recommend.profiles import Profile
from explorer.runs.loaded import load, load_embedding
from explorer.runs.run import Request
from models.registry import MODELS
from tests.app.samples import import_tables, two_camps

FOLDER = Path(__file__).with_name("workspaces")
SMALL = {"dim": 4, "epochs": 3, "width": 16, "feature_width": 8, "embedding_model": "transe"}


def contents(info):
    """Facts that must stay equal, and numbers that must stay close."""
    dataset, scene, stored = store.load(info), Scene(), runs.list_runs(info)
    graph.open_scene(info, "A scene", scene)
    story, _ = stories.read(info, "A story")
    picture = maps.picture_of(info, maps.View(stored[0].id))
    facts = {
        "names": dataset.nodes["label"].to_dict(),
        "users": dataset.users.to_numpy().tolist(),
        "facts": dataset.facts[["head", "relation", "tail"]].to_numpy().tolist(),
        "ratings": dataset.ratings[["user", "item", "value", "time"]].to_numpy().tolist(),
        "additions": [addition.title for addition in info.additions],
        "runs": [[run.id, run.title, run.request.model, run.request.settings, run.score("test")] for run in stored],
        "starred": runs.starred(info),
        "trials": [[trial.settings, trial.score] for sweep in sweeps.list_sweeps(info) for trial in sweep.trials],
        "scene": scene.state(),
        "query": console.open_query(info, "A query"),
        "story": [story.path, [card.reason.text for card in story.cards]],
        "map": picture.method,
    }
    numbers = {"map": picture.points.tolist()}
    for run in stored:
        if run.request.is_embedding:
            numbers[run.id] = load_embedding(info, run).distances(0, 0).tolist()
        else:
            cards = recommending.recommend(info, run, Profile("u1"), count=99, explain=False).cards
            numbers[run.id] = [card.score for card in sorted(cards, key=lambda card: card.id)]
            facts[f"split of {run.id}"] = load(info, run).test.items.tolist()
    return json.loads(json.dumps({"facts": facts, "numbers": numbers}))


def fill(folder, files):
    os.environ["REELGRAPH_HOME"] = str(folder / "home")
    info = import_tables(files, "camps", **two_camps())

    def train(model):
        declared = MODELS[model].settings.model_fields
        return training.train(info, model, {name: value for name, value in SMALL.items() if name in declared})

    maps.make(info, maps.View(train("transe").id))
    run = train("kg-bpr")
    runs.rename(info, run, "Mine")
    runs.star(info, run)
    sweeps.run(info, sweeps.plan(info, Request.of("ease"), {"regularization": (1, 50)}, 2, False), training.Watcher())
    stories.save(info, "A story", stories.compose(info, run, "u1", "m1"))
    graph.save_scene(info, "A scene", Scene({"Movie:m1": (3.0, 4.0)}, pinned={"Movie:m1"}, selected="Movie:m1"))
    console.save_query(info, "A query", "RETURN $n", '{"n": 1}')
    info, _ = additions.add_item(info, "Added later", 2020, {"DIRECTED": ["Director 1"]})
    exports.write_pack(info, folder / "pack.reelgraph")
    expected = {"pack": contents(info)}
    for model in sorted(MODELS.keys() - {"transe", "kg-bpr"}):
        train(model)
    (folder / "expected.json").write_text(json.dumps(expected | {"home": contents(info)}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        fill(Path(scratch, "made"), Path(scratch, "files"))
        # The database is an index with passwords in it, and is made again.
        shutil.copytree(Path(scratch, "made"), Path(scratch, "kept"), ignore=shutil.ignore_patterns("graph", "*.lock"))
        print(shutil.make_archive(str(FOLDER / f"format-{workspace.FORMAT}"), "zip", Path(scratch, "kept")))
