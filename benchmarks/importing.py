"""From a zip to data that can be trained on, against RecBole; and how import and export grow with the data."""

import json
import os
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.common import DATA, ROOT, PeakMemory, print_table, timed
from benchmarks.large_set import large_set
from benchmarks.peers import peer_python
from explorer.actions import exports
from explorer.data import store
from explorer.data.importing import import_source
from explorer.data.sources import Source
from explorer.runs.arrays import arrays_of, split_of

REPEATS = 3
PREPARING = "Import, load and split"


def prepare(path: Path) -> int:
    """Imports, stores, loads and splits. Returns the number of ratings that train."""
    info = import_source(Source(path=path), "benchmark")
    return len(split_of(arrays_of(store.load(info)), "recbole", 0).train)


def measure(path: Path, with_exports: bool) -> dict[str, float]:
    """Runs in a process of its own, so that nothing is cached and the peak of memory is its own."""
    with TemporaryDirectory() as temporary, PeakMemory() as peak:
        folder, seconds, works = Path(temporary), {}, {}
        os.environ["REELGRAPH_HOME"] = str(folder / "home")
        trained, seconds[PREPARING] = timed(partial(prepare, path))
        if with_exports:
            info, pack = store.find(), folder / "pack.reelgraph"
            for label, format_ in {"CSV": "csv", "triples": "triples", "OWL with instances": "owl"}.items():
                works[f"Export {label}"] = partial(exports.write_files, info, folder, [format_], instances=True)
            works["Pack"] = partial(exports.write_pack, info, pack)
            works["Open the pack"] = partial(import_source, Source(path=pack), "copy")
        seconds |= {label: timed(work)[1] for label, work in works.items()}
    return {**seconds, "Peak memory, GB": peak.gigabytes, "trained": trained}


def medians(*command: object) -> dict[str, float]:
    outputs = [subprocess.check_output(list(map(str, command)), cwd=ROOT, text=True) for _ in range(REPEATS)]
    runs = [json.loads(output.splitlines()[-1]) for output in outputs]
    return {name: median(run[name] for run in runs) for name in runs[0]}


def against_recbole() -> None:
    with TemporaryDirectory() as folder, zipfile.ZipFile(DATA / "ml-1m.zip") as archive:
        headers = {
            "ratings.dat": ("inter", "user_id:token::item_id:token::rating:float::timestamp:float"),
            "movies.dat": ("item", "item_id:token::title:token_seq::genre:token_seq"),
            "users.dat": ("user", "user_id:token::gender:token::age:token::occupation:token::zip:token"),
        }
        (Path(folder) / "ml-1m").mkdir()
        for name, (suffix, header) in headers.items():
            text = f"{header}\n{archive.read(f'ml-1m/{name}').decode('latin-1')}".replace("::", "\t").replace("|", " ")
            (Path(folder) / "ml-1m" / f"ml-1m.{suffix}").write_text(text, encoding="utf-8")
        theirs = medians(peer_python("recbole"), "-m", "benchmarks.recbole_preparation", folder)
    ours = medians(sys.executable, "-m", "benchmarks.importing", DATA / "ml-1m.zip")
    rows = [
        ("RecBole, from its atomic files", theirs["seconds"], f"{theirs['trained']:,}"),
        ("Reelgraph, from the zip", ours[PREPARING], f"{ours['trained']:,}"),
        ("Times faster", theirs["seconds"] / ours[PREPARING], ""),
    ]
    print_table("MovieLens 1M, ready to train on", ["", "Seconds", "Training ratings"], rows)


def at_ten_times() -> None:
    small, large = (
        medians(sys.executable, "-m", "benchmarks.importing", large_set(scale), "exports") for scale in (0.1, 1)
    )
    rows = [(name, small[name], large[name], large[name] / small[name]) for name in small if name != "trained"]
    columns = ["", "1 million ratings", "10 million ratings", "Ratio"]
    print_table("Ten times the data, in seconds", columns, rows)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(measure(Path(sys.argv[1]), with_exports=len(sys.argv) > 2)))
    else:
        against_recbole()
        at_ten_times()
