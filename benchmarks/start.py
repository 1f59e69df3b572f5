"""A warm start, from the command to text on the screen, against an empty Streamlit app."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from playwright.sync_api import Browser

from benchmarks import workspaces
from benchmarks.clocks import empty_app
from benchmarks.common import print_table
from explorer.jobs import queue
from tests.browser import driving
from tests.support import launched, wait_for

REPEATS = 5


@contextmanager
def reelgraph() -> Iterator[str]:
    with launched(workspaces.enter("start")) as (url, _):
        yield url
        wait_for(lambda: queue.jobs() and not any(job.active for job in queue.jobs()), 600)


def seconds(browser: Browser, app: Callable[[], AbstractContextManager[str]], text: str) -> float:
    tab, started = driving.new_tab(browser), time.perf_counter()
    with tab.context, app() as url:
        tab.goto(url)
        tab.wait_for_function("(text) => document.body.textContent.includes(text)", arg=text)
        return time.perf_counter() - started


def main() -> None:
    with driving.chromium() as browser:
        empty, home = (
            statistics.median([seconds(browser, app, text) for _ in range(1 + REPEATS)][1:])
            for app, text in ((empty_app, "Clicks:"), (reelgraph, "Terms of use."))
        )
    print_table("A warm start, in seconds", ["An empty Streamlit app", "Home", "Ratio"], [[empty, home, home / empty]])


if __name__ == "__main__":
    main()
