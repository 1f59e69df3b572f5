"""What the benchmarks share. Run one from the repository's root as `python -m benchmarks.NAME`."""

import os
import platform
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

import psutil

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("REELGRAPH_BENCH_DATA", ROOT.parent / "shared" / "data"))
CACHE = ROOT / ".cache"

Result = TypeVar("Result")


def print_table(title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints Markdown, ready for the docs."""
    print(f"\n### {title}\n\n{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    for row in (columns, ["---"] * len(columns), *rows):
        print(
            "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row) + " |",
            flush=True,
        )


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


class PeakMemory:
    """The most gigabytes that a process and its descendants hold together while the block runs.

    Where the system tells, the libraries that they share count once.
    """

    def __init__(self, process: psutil.Process | None = None) -> None:
        self.process, self.gigabytes, self._over = process or psutil.Process(), 0.0, threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *failure: object) -> None:
        self._over.set()

    def _watch(self) -> None:
        while not self._over.wait(0.2):
            with suppress(psutil.Error):
                family = [each.memory_info() for each in (self.process, *self.process.children(recursive=True))]
                libraries = [getattr(memory, "shared", 0) for memory in family]
                held = sum(memory.rss for memory in family) - sum(libraries) + max(libraries)
                self.gigabytes = max(self.gigabytes, held / 1e9)
