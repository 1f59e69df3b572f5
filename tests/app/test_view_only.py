import pytest

from explorer.actions import access, datasets, first_start, jobs, maps, recommending, runs, stories, sweeps, training
from explorer.errors import UserError
from explorer.recommend.profiles import Profile


def test_a_view_only_app_changes_nothing_whatever_a_page_asks(starter, kg_bpr, monkeypatch, tmp_path):
    def files():
        return {path: path.stat().st_mtime_ns for path in starter.folder.rglob("*")}

    before, view = files(), maps.View(kg_bpr.id)
    plan = sweeps.plan(starter, kg_bpr.request, {"dim": (4, 8)}, 2)
    monkeypatch.setenv(access.VIEW_ONLY_VARIABLE, "1")
    for action, *arguments in [
        (training.train, starter, "popular"),
        (training.start, starter, kg_bpr.request),
        (training.start_refit, starter, kg_bpr),
        (training.start_graph_study, starter, kg_bpr.request),
        (sweeps.start, starter, plan),
        (maps.start, starter, view),
        (maps.make, starter, view),
        (runs.rename, starter, kg_bpr, "x"),
        (runs.star, starter, kg_bpr),
        (runs.delete, starter, kg_bpr),
        (stories.save, starter, "x", None),
        (stories.delete, starter, "x"),
        (datasets.delete, starter),
        (jobs.cancel, "x"),
        (jobs.stop, "x"),
        (recommending.read_item_ids, starter, tmp_path),
    ]:
        with pytest.raises(UserError, match="view-only"):
            action(*arguments)
    assert first_start.prepare(starter) is None
    assert recommending.recommend(starter, kg_bpr, Profile("4")).cards
    assert maps.picture_of(starter, view).method == "PCA"
    assert files() == before


@pytest.mark.parametrize("path", ["/srv/app/runs/x.json", r"C:\Users\me\runs\x.json", "/home/Ann Lee/data/x.json"])
def test_a_view_only_app_names_no_server_path(monkeypatch, path):
    assert path in access.message_of(UserError(f"{path} is damaged."))
    monkeypatch.setenv(access.VIEW_ONLY_VARIABLE, "1")
    assert access.message_of(UserError(f"{path} is damaged.")) == "(a file on the server) is damaged."
