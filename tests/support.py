"""Helpers for tests that drive Reelgraph from outside, as a user does."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest

ROOT = Path(__file__).parents[1]
SHARED_DATA = ROOT.parent / "shared" / "data"
COMMAND = [sys.executable, "-m", "explorer"]


def missing(reason):
    """Skips for want of Chromium or Neo4j, except under .ci/run, which installs both."""
    if os.environ.get("REELGRAPH_REQUIRE_SERVICES"):
        pytest.fail(reason)
    pytest.skip(reason)


def reelgraph(*arguments, env=None):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT, env={**os.environ, **(env or {})})


def reelgraph_json(*arguments, env=None):
    result = reelgraph(*arguments, "--json", env=env)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.05)
    return result


def answers(url):
    try:
        httpx.get(f"{url}/_stcore/health", trust_env=False)
    except httpx.TransportError:
        return False
    return True


@contextmanager
def running_app(home, env=None, script=ROOT / "streamlit_app.py"):
    """Yields the address of the app, started on loopback with this workspace."""
    port = free_port()
    options = [f"--server.port={port}", "--server.headless=true", "--server.address=127.0.0.1"]
    options += ["--logger.hideWelcomeMessage=true", "--logger.level=warning"]
    command = [sys.executable, "-m", "streamlit", "run", str(script), *options, "--browser.gatherUsageStats=false"]
    process = subprocess.Popen(command, cwd=ROOT, env={**os.environ, "REELGRAPH_HOME": str(home), **(env or {})})
    url = f"http://127.0.0.1:{port}"
    try:
        wait_for(lambda: answers(url))
        yield url
    finally:
        process.kill()
        process.wait()


@contextmanager
def launched(home, *options, env=None):
    """Yields the link that `reelgraph` prints, and its process."""
    command = [*COMMAND, "--no-browser", f"--port={free_port()}", *options]
    env = {**os.environ, "REELGRAPH_HOME": str(home), **(env or {})}
    with subprocess.Popen(command, cwd=ROOT, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(line for line in process.stdout if line.startswith("http")).strip(), psutil.Process(process.pid)
        finally:
            process.kill()


def workers_of(home, lane="training"):
    """The workers that this process, or an app that it started, has running for this workspace."""
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if child.cmdline()[-2:] == ["explorer.jobs.worker", lane] and Path(child.cwd()).parent == home.resolve():
                found.append(child)
    return found
