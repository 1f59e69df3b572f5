"""What the benchmarks share. Run one from the repository's root as `python -m benchmarks.NAME`."""

import os
import platform
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("REELGRAPH_BENCH_DATA", ROOT.parent / "shared" / "data"))
CACHE = ROOT / ".cache"


def print_table(title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints Markdown, ready for the docs."""
    print(f"\n### {title}\n\n{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    for row in (columns, ["---"] * len(columns), *rows):
        print(
            "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row) + " |",
            flush=True,
        )
