"""What was stored in any released format opens whole."""

import json
import shutil

import numpy as np
import pytest

from explorer.actions import additions, datasets, graph
from explorer.data import store, workspace
from explorer.data.sources import Source
from tests.app import stored


@pytest.mark.parametrize("what", ["home", "pack"])
@pytest.mark.parametrize("number", range(1, workspace.FORMAT + 1))
def test_an_earlier_workspace_or_pack_reads_as_it_did(home, tmp_path, number, what):
    shutil.unpack_archive(stored.FOLDER / f"format-{number}.zip", tmp_path / "old")
    if what == "home":
        (tmp_path / "old" / "home").rename(home)
    else:
        datasets.import_dataset(Source(path=tmp_path / "old" / "pack.reelgraph"))
    info = store.find("camps")
    found, expected = stored.contents(info), json.loads((tmp_path / "old" / "expected.json").read_text())[what]
    assert found["facts"] == expected["facts"]
    for name, numbers in expected["numbers"].items():
        np.testing.assert_allclose(found["numbers"][name], numbers, atol=1e-4, err_msg=name)
    if what == "home":
        assert graph.find_paths(info, "Added later", "Film 1").length == 2
    assert additions.take_back(info).counts["items"] == 40
