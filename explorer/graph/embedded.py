"""Starting, finding and ending the workspace's embedded server, which every app and command on it shares."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from filelock import FileLock

from explorer.data import processes, workspace
from explorer.errors import UserError

START_SECONDS = 120


@dataclass(frozen=True)
class Address:
    pid: int
    started: float
    bolt_port: int
    http_port: int
    passwords: dict[str, str] = field(repr=False, compare=False)

    def process(self) -> psutil.Process | None:
        """None once it has ended, even if its id has been given to another."""
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if abs(process.create_time() - self.started) < 2 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None


def folder() -> Path:
    return workspace.home() / "graph"


def running(root: Path) -> Address | None:
    try:
        address = Address(**workspace.read_json(root / "address.json"))
    except (FileNotFoundError, UserError, TypeError):
        return None
    return address if address.process() else None


def ensure(root: Path) -> Address:
    """The running server, started now if need be. It stays for as long as this process does."""
    # The folder holds the passwords, so it is for its owner alone.
    root.mkdir(mode=0o700, exist_ok=True)
    processes.hold_lease(root / "leases")
    if address := running(root):
        return address
    with FileLock(root / "start.lock"):
        started = None
        deadline = time.monotonic() + START_SECONDS
        while not (address := running(root)):
            if time.monotonic() > deadline or (started and started.poll() is not None):
                raise UserError(f"The embedded database did not start. Is the disk full? See {root / 'server.log'}.")
            # The last server may still be closing its files.
            if not started and not processes.is_held(root / "server.lock"):
                started = processes.spawn("explorer.graph.server", str(root), folder=root, log=root / "server.log")
            time.sleep(0.03)
    return address


def kill(address: Address) -> None:
    """Ends the server at once. It is started again when it is next needed."""
    if process := address.process():
        with suppress(psutil.Error):
            process.kill()
            deadline = time.monotonic() + 10
            # Its files and ports are free only when the last of its threads has gone.
            while (address.process() or process.num_threads() > 1) and time.monotonic() < deadline:
                time.sleep(0.02)


def recreate(root: Path, name: str) -> None:
    """Replaces a database with an empty one."""
    drop(root, name)
    if not _command(ensure(root), f"create database {name}"):
        raise UserError(f"The embedded database could not be made. Is the disk full? See {root / 'server.log'}.")


def drop(root: Path, name: str) -> None:
    files = root / "databases" / name
    if files.exists() and (address := running(root)) and not _command(address, f"drop database {name}"):
        # It is too damaged to be dropped, and the server may have its files open.
        kill(address)
    if files.exists():
        workspace.remove_folder(files)


def _command(address: Address, command: str) -> bool:
    """Databases cannot be made or dropped over Bolt."""
    import httpx

    url, login = f"http://127.0.0.1:{address.http_port}/api/v1/server", ("root", address.passwords["root"])
    try:
        return httpx.post(url, json={"command": command}, auth=login, timeout=60, trust_env=False).is_success
    except httpx.TransportError:
        return False
