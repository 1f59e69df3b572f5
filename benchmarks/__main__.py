"""Runs the named benchmarks, or all of them, each in a process of its own so that none warms another's caches."""

import subprocess
import sys
from pathlib import Path

from benchmarks.common import ROOT

NAMES = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if "print_table(" in path.read_text(encoding="utf-8") and path.stem != "common"
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"Unknown: {', '.join(sorted(unknown))}. Choose from: {', '.join(NAMES)}.")
    runs = {
        name: subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], cwd=ROOT) for name in sys.argv[1:] or NAMES
    }
    if failed := [name for name, run in runs.items() if run.returncode]:
        sys.exit(f"Failed: {', '.join(failed)}")
