"""Whatever stops a write, the workspace shows the state before it or the state after it."""

import errno
import itertools
import os
import subprocess
import sys

import pytest

from explorer.actions import exports
from explorer.actions.access import message_of
from explorer.data import additions, store
from explorer.data.importing import import_source
from explorer.data.sources import Source
from explorer.errors import UserError
from tests.data.samples import RATINGS, contents, import_small

# Stops at the nth wait for the disk, and says so, to be killed there.
STALLING = """
import itertools, os, sys
from pathlib import Path
from explorer.data import additions, importing, sources, store
calls = itertools.count(1)
os.fsync = lambda file: next(calls) == int(sys.argv[1]) and (print("stalled", flush=True), sys.stdin.read())
source = sources.Source(path=Path(sys.argv[3]))
additions.append_source(store.find(), source) if sys.argv[2] == "add" else importing.import_source(source, "other")
"""


def state():
    store._load.cache_clear()
    return [(info, contents(store.load(info))) for info in store._stored()], store.damaged()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


@pytest.mark.parametrize(("what", "write_number"), [("import", 3), ("import", 8), ("add", 3), ("add", 8)])
def test_a_process_killed_in_a_write_changes_nothing_and_blocks_nobody(home, write, what, write_number):
    info, more = import_small(write), write("more.csv", "user,item,rating\nnew,1,4\n")
    before = state()
    command = [sys.executable, "-c", STALLING, str(write_number), what, more]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "stalled\n"
        process.kill()
    assert state() == before
    assert additions.append_source(info, Source(path=more)).counts["ratings"] == 7
    assert not [path for path in home.rglob("*.partial") if path.is_dir()]


@pytest.mark.parametrize("what", ["import", "replace", "add", "take back"])
def test_a_disk_that_fills_at_any_write_changes_nothing(home, write, monkeypatch, what):
    info, _ = additions.add_item(import_small(write), "Added", None, {})
    more = Source(path=write("more.csv", "user,item,rating\nnew,1,4\n"))
    change = {
        "import": lambda: import_source(more, "other"),
        "replace": lambda: import_source(more, "small", replace=True),
        "add": lambda: additions.append_source(info, more),
        "take back": lambda: store.take_back(info),
    }[what]
    before = state()
    for room in itertools.count():
        writes = iter(range(room))

        def fsync(file, writes=writes):
            if next(writes, None) is None:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(os, "fsync", fsync)
        try:
            change()
            break
        except OSError as error:
            assert message_of(error).startswith("The disk is full.")
        assert state() == before and not list(home.rglob("*.partial"))
    assert room > 0 and state() != before


def test_a_broken_file_leaves_the_workspace_as_it_was(home, write):
    import_small(write)
    before = files_in(home)
    with pytest.raises(UserError, match="line 8"):
        import_small(write, ratings=RATINGS + '1,"2\n3,4,5,6\n', replace=True)
    assert files_in(home) == before


def test_damaged_data_is_never_shown_or_packed_and_importing_again_mends_it(home, write):
    info = import_small(write)
    path = next(info.folder.rglob("ratings.parquet"))
    path.write_bytes(path.read_bytes().replace(b"value", b"vAlue", 1))
    for use in (store.load, exports.packed):
        with pytest.raises(UserError, match=r"damaged\. Import it again"):
            use(info)
    assert len(store.load(import_small(write, replace=True)).ratings) == 6


def test_one_damaged_dataset_does_not_hide_the_others(home, write):
    good, bad = import_small(write, "good"), import_small(write, "bad")
    (bad.folder / "dataset.json").write_text("{")
    assert store.find("good") == good
    with pytest.raises(UserError, match="damaged"):
        store.find("bad")
