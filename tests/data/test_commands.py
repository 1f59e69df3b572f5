import pytest

from explorer.actions import additions, datasets, enrichment, exports
from explorer.actions.access import VIEW_ONLY_VARIABLE
from explorer.data import store
from explorer.data.sources import Source
from explorer.errors import UserError
from tests.data.samples import CREDITS, MOVIES, RATINGS, import_small
from tests.data.services import KEY
from tests.support import reelgraph, reelgraph_json


def test_import_export_and_pack(home, write, tmp_path):
    ratings = write("shop.csv", RATINGS.replace("userId", "Kunde") + "20,3,,\n")
    tables = ["--items", write("movies.csv", MOVIES), "--credits", write("credits.csv", CREDITS)]
    result = reelgraph_json("import", ratings, *tables, "--map", "user=Kunde")
    counts = {"dataset": "shop", "users": 4, "items": 5, "ratings": 6, "entities": 14, "facts": 11, "skipped": 1}
    assert counts.items() <= result.items()
    assert len(reelgraph_json("export", tmp_path / "out", "--instances")["files"]) == 10
    (pack,) = reelgraph_json("export", "--pack", tmp_path)["files"]
    opened = reelgraph("import", pack, env={"REELGRAPH_HOME": str(tmp_path / "elsewhere")})
    assert "Skipped 1: the rating column holds no number (shop.csv, line 8)." in opened.stdout
    assert "“shop” has 5 films (4 with facts), 4 users, 5 people, 4 genres, 6 ratings, 11 facts." in opened.stdout


def test_a_mistake_is_one_line(home, write):
    result = reelgraph("import", write("ratings.dat", "1::2::3::4\n1::3\n"), "--json")
    assert (result.returncode, result.stdout, result.stderr) == (1, "", "ratings.dat, line 2: expected 4 fields.\n")


def test_tmdb_is_not_asked_before_its_terms_are_accepted(services, write):
    import_small(write)
    refused = reelgraph("enrich", "--from", "tmdb", env={"TMDB_API_KEY": KEY})
    assert refused.returncode and "machine-learning" in refused.stderr and not services.requests
    result = reelgraph_json("enrich", "--from", "tmdb", "--accept-terms", env={"TMDB_API_KEY": KEY})
    assert (result["matched"], result["unmatched"]) == (2, 3)


def test_a_shared_app_can_change_nothing_and_read_no_file(home, write, tmp_path, monkeypatch):
    info, source = import_small(write), Source(path=tmp_path / "ratings.csv")
    monkeypatch.setenv(VIEW_ONLY_VARIABLE, "1")
    attempts = [
        (datasets.import_dataset, source),
        (datasets.start_import, source, "x"),
        (datasets.start_download, "missing"),
        (datasets.stage_upload, "x.csv", b"x"),
        (datasets.preview, source.path, None),
        (datasets.rename, info, "x"),
        (datasets.delete, info),
        (additions.add_item, info, "x", None, {}),
        (additions.append_files, info, source),
        (additions.start_append, info, source),
        (additions.take_back, info),
        (enrichment.enrich, info, "tmdb"),
        (enrichment.start_enrichment, info, "tmdb"),
        (exports.zipped, info, "csv"),
        (exports.packed, info),
        (exports.write_files, info, tmp_path, ["csv"]),
        (exports.write_pack, info, tmp_path),
    ]
    for action, *arguments in attempts:
        with pytest.raises(UserError, match="view-only"):
            action(*arguments)
    assert store.find() == info
