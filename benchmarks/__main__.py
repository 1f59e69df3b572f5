"""Runs the named benchmarks, or all of them, each in a process of its own so that none warms another's caches."""

import subprocess
import sys
from functools import partial

from benchmarks.common import ROOT, timed

# `features` makes the workspaces anew, and those after it reuse them.
NAMES = (
    *("features", "start", "lab", "maps", "importing", "embeddings", "cornac_bpr", "implicit_lists", "neural_speed"),
    *("surprise_baselines", "shallow_accuracy", "neural_accuracy", "devices", "visitors", "reasons"),
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"Unknown: {', '.join(sorted(unknown))}. Choose from: {', '.join(NAMES)}.")
    failed = []
    for name in sys.argv[1:] or NAMES:
        print(f"\n## {name}", flush=True)
        run, seconds = timed(partial(subprocess.run, [sys.executable, "-m", f"benchmarks.{name}"], cwd=ROOT))
        print(f"\n{name} took {seconds:.0f} s.", flush=True)
        failed += [name] * bool(run.returncode)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")
