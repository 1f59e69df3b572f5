"""Background processes that several apps and commands share, and the leases that keep them alive.

A lease is a file lock, so the operating system gives it up even when its holder is killed.
"""

import os
import subprocess
import sys
import threading
import uuid
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock, Timeout

_leases: dict[Path, FileLock] = {}
_taking = threading.Lock()


def is_held(lock_file: Path) -> bool:
    try:
        with FileLock(lock_file, timeout=0):
            return False
    except Timeout:
        return True


def hold_lease(folder: Path) -> None:
    """Takes a lease in `folder` for the rest of this process's life."""
    with _taking:
        if folder not in _leases:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "sweep.lock"):
                lease = FileLock(folder / f"{uuid.uuid4().hex}.lease", thread_local=False)
                lease.acquire()
            _leases[folder] = lease


def release_lease(folder: Path) -> None:
    with _taking:
        if lease := _leases.pop(folder, None):
            lease.release()


def has_leases(folder: Path) -> bool:
    """Whether any process holds a lease. Clears away those that have lapsed."""
    if not folder.is_dir():
        return False
    with FileLock(folder / "sweep.lock"):
        for lease in folder.glob("*.lease"):
            if is_held(lease):
                return True
            lease.unlink(missing_ok=True)
    return False


def spawn(
    module: str, *arguments: str, folder: Path, log: Path, env: Mapping[str, str] = {}
) -> subprocess.Popen[bytes]:
    """Runs one of our modules in `folder`, detached, so that Ctrl-C in one app does not end it for the others."""
    folder.mkdir(parents=True, exist_ok=True)
    search_path = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    with log.open("wb") as output:
        process = subprocess.Popen(
            # -P keeps the working folder off the import path.
            [sys.executable, "-P", "-m", module, *arguments],
            cwd=folder,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(search_path), **env},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    # Someone has to collect the exit status, or the ended process stays in the process table.
    threading.Thread(target=process.wait, daemon=True).start()
    return process
