"""Clocks that run in the page, and the empty Streamlit app that pages are measured against."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from tests.support import running_app

ROUNDS, WARM_UP = 40, 4
EMPTY_PAGE = """import streamlit as st
st.session_state.clicks = st.session_state.get("clicks", 0) + st.button("Click")
st.text(f"Clicks: {st.session_state.clicks}")
"""
_ARM = """(condition) => {
  const holds = new Function(`return ${condition}`);
  const start = (event) => (window.gestureAt = event.timeStamp);
  for (const type of ["pointerup", "keydown", "input"]) addEventListener(type, start, true);
  window.timed = new Promise((resolve, reject) => {
    const done = () => resolve(performance.now() - gestureAt);
    const check = () => (holds() ? setTimeout(done) : requestAnimationFrame(check));
    setTimeout(() => reject(`never true: ${condition}`), 120000);
    check();
  });
}"""
_NOTE_FRAMES = """() => {
  window.frameTimes = [];
  const note = (time) => frameTimes.push(time) && requestAnimationFrame(note);
  requestAnimationFrame(note);
}"""


def clocked(tab: Page, gesture: Callable[[], None], condition: str) -> float:
    """Milliseconds from the last input event until the condition holds in a frame that has been painted."""
    tab.evaluate(_ARM, condition)
    gesture()
    milliseconds = tab.evaluate("window.timed")
    tab.locator('[data-test-script-state="notRunning"]').wait_for()
    tab.wait_for_timeout(100)
    return milliseconds


def frame_time(tab: Page, gesture: Callable[[], object]) -> float:
    """The median milliseconds between frames during a gesture."""
    tab.evaluate(_NOTE_FRAMES)
    gesture()
    return float(np.median(np.diff(tab.evaluate("frameTimes"))))


@contextmanager
def empty_app() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "empty.py")).write_text(EMPTY_PAGE)
        with running_app(folder, script=script) as url:
            yield url


def round_trips(tab: Page) -> list[float]:
    """Of a button on the empty page."""
    with empty_app() as url:
        tab.goto(url)
        button = tab.get_by_role("button", name="Click")
        shown = "document.querySelector('[data-testid=stText]')?.textContent"
        return [clocked(tab, button.click, f"{shown} === 'Clicks: {n + 1}'") for n in range(ROUNDS + WARM_UP)]


def spread(milliseconds: list[float]) -> np.ndarray:
    """The median and the 95th percentile, once warm."""
    return np.percentile(milliseconds[WARM_UP:], [50, 95])
