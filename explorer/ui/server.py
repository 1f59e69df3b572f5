"""Starts the app: for its owner on loopback, or view-only behind a key."""

import os
import secrets
import socket
import threading
import time
import tomllib
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil
from filelock import FileLock, Timeout

from explorer.actions.access import VIEW_ONLY_VARIABLE
from explorer.data import workspace
from explorer.errors import UserError

if TYPE_CHECKING:
    from starlette.middleware import Middleware

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8501

_PACKAGE = Path(__file__).parents[1]
# A checkout has the pages beside the package, and a wheel has them inside it.
APP_FOLDER = _PACKAGE.parent if (_PACKAGE.parent / "streamlit_app.py").exists() else _PACKAGE / "_app"


def start(port: int | None, *, open_browser: bool) -> None:
    home = workspace.home()
    first_app = FileLock(home / "app.lock")
    try:
        first_app.acquire(timeout=0)
    except Timeout:
        running = workspace.read_json(home / "app.json")["port"]
        if port in (None, running):
            _announce(LOOPBACK, running, ["Reelgraph is already running."], [_url(LOOPBACK, running)], open_browser)
            return
    port = _free_port(LOOPBACK, port)
    if first_app.is_locked:
        workspace.write_json(home / "app.json", {"port": port})
    _serve(LOOPBACK, port, ["Reelgraph is running. Ctrl-C ends it."], [_url(LOOPBACK, port)], open_browser)


def share(port: int | None, address: str | None, *, open_browser: bool) -> None:
    from starlette.middleware import Middleware

    from explorer.actions import first_start
    from explorer.data import store
    from explorer.ui.key_check import KeyCheck

    hosts = [address] if address else _network_addresses()
    address = address or "0.0.0.0"
    port = _free_port(address, port)
    # Visitors can start no work, so what they need for a first look is queued for them.
    first_start.prepare(store.find(None))
    os.environ[VIEW_ONLY_VARIABLE] = "1"
    key = secrets.token_urlsafe(24)
    _serve(
        address,
        port,
        ["Anyone with this link can look, but change nothing. It is not encrypted. Ctrl-C ends it."],
        [f"{_url(host, port)}/?key={key}" for host in hosts],
        open_browser,
        middleware=[Middleware(KeyCheck, key=key, cookie=f"reelgraph-{port}")],
        options={"server.allowedHosts": ["*"], "client.showErrorDetails": "none", "server.maxUploadSize": 10},
    )


def _serve(
    address: str,
    port: int,
    lines: list[str],
    urls: list[str],
    open_browser: bool,
    middleware: Sequence["Middleware"] = (),
    options: dict[str, Any] | None = None,
) -> None:
    import streamlit as st

    from explorer.ui import first_paint

    # Passed as overrides, so that a Streamlit configuration in the user's folder cannot loosen them.
    settings = _dotted(tomllib.loads((APP_FOLDER / ".streamlit" / "config.toml").read_text(encoding="utf-8")))
    settings |= {"server.address": address, "server.port": port, "server.headless": True}
    settings |= {"logger.hideWelcomeMessage": True, "logger.level": "warning", **(options or {})}
    reachable_at = LOOPBACK if address == "0.0.0.0" else address
    threading.Thread(target=_announce, args=(reachable_at, port, lines, urls, open_browser), daemon=True).start()
    routes = first_paint.routes([script.stem for script in (APP_FOLDER / "pages").glob("*.py")])
    st.App(APP_FOLDER / "streamlit_app.py", routes=routes, middleware=middleware).run(config=settings)


def _announce(address: str, port: int, lines: list[str], urls: list[str], open_browser: bool) -> None:
    while not _listening(address, port):
        time.sleep(0.05)
    print(*lines, *urls, sep="\n", flush=True)
    if open_browser:
        webbrowser.open(urls[0])


def _listening(address: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


def _free_port(address: str, wanted: int | None) -> int:
    for port in [wanted] if wanted else [USUAL_PORT, 0]:
        try:
            with socket.create_server((address, port)) as listener:
                return int(listener.getsockname()[1])
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno else error
    raise UserError(f"Cannot listen on {address}, port {wanted}: {reason}. Leave out --port to get a free one.")


def _network_addresses() -> list[str]:
    cards = psutil.net_if_addrs().values()
    found = {entry.address for card in cards for entry in card if entry.family == socket.AF_INET}
    return sorted(found - {LOOPBACK}) or [LOOPBACK]


def _url(host: str, port: int) -> str:
    return f"http://{host}:{port}"


def _dotted(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in table.items():
        flat |= _dotted(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat
