"""The embedded database's process: ArcadeDB behind Bolt, on loopback, for as long as anyone holds a lease."""

import json
import os
import secrets
import shutil
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock, Timeout

from explorer.data import processes, workspace
from explorer.errors import UserError

LINGER_SECONDS = 10
"""So that one command after another finds the server still running."""
LONGEST_COMMAND_SECONDS = 90
READER = "reader"
INVENTORY = "files.json"
MOST_GARBAGE_BYTES = 250e6

JVM_OPTIONS = (
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:+UseSerialGC",
    "-Xms128m",
    "-Xmn96m",
    "-XX:MinHeapFreeRatio=20",
    f"-Darcadedb.command.timeout={LONGEST_COMMAND_SECONDS * 1000}",
    "-Darcadedb.queryMaxConcurrent=0",
    "-Darcadedb.queryMaxHeapElementsAllowedPerOp=5000000",
    "-Darcadedb.opencypher.loadCsv.allowFileUrls=false",
    "-Darcadedb.opencypher.loadCsv.allowRemoteUrls=false",
    "-Darcadedb.polyglotEngineEnabled=false",
)
READ_ONLY_GROUP = {"access": [], "resultSetLimit": -1, "readTimeout": -1, "types": {"*": {"access": ["readRecord"]}}}


def serve(folder: Path) -> None:
    import jpype
    from arcadedb_embedded import ArcadeDBServer

    _discard_changed_databases(folder)
    # The users of the last start, and their passwords, are not kept.
    shutil.rmtree(folder / "config", ignore_errors=True)
    passwords = {"root": secrets.token_hex(16), READER: secrets.token_hex(16)}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        unused = min(probe.getsockname()[1], 65_500)
    config = {
        "host": "127.0.0.1",
        # The engine takes the first free port of a range, and leaves port 0 to the system.
        "http_port": f"{unused}-{unused + 30}",
        "bolt_port": 0,
        "server_plugins": "Bolt:com.arcadedb.bolt.BoltProtocolPlugin",
        "server_databaseLoadAtStartup": False,
        "serverMetrics": False,
        # Stretching protects weak passwords, and these are random.
        "server_saltIterations": 1000,
    }
    server = ArcadeDBServer(str(folder), passwords["root"], config, {"heap_size": "2g", "jvm_args": JVM_OPTIONS})
    server.start()
    engine, as_json = server._java_server, jpype.JClass("com.arcadedb.serializer.json.JSONObject")
    security = engine.getSecurity()
    security.saveGroup("*", READER, as_json(json.dumps(READ_ONLY_GROUP)))
    password = str(security.encodePassword(passwords[READER]))
    security.createUser(as_json(json.dumps({"name": READER, "password": password, "databases": {"*": [READER]}})))

    me = psutil.Process()
    address = {
        "pid": me.pid,
        "started": me.create_time(),
        "bolt_port": next(int(plugin.getPort()) for plugin in engine.getPlugins() if hasattr(plugin, "getPort")),
        "http_port": int(engine.getHttpServer().getPort()),
        "passwords": passwords,
    }
    workspace.write_json(folder / "address.json", address, durable=False)
    runtime = jpype.JClass("java.lang.Runtime").getRuntime()
    threading.Thread(target=_keep_heap_small, args=(runtime,), daemon=True).start()
    _wait_until_unused(folder)
    server.stop()
    workspace.write_json(folder / INVENTORY, {"files": _inventory(folder)})


def _keep_heap_small(runtime: Any) -> None:
    """Left alone, the collector lets old garbage fill the whole heap: 2 GB, where a large graph needs 0.1."""
    live = 0
    while True:
        time.sleep(0.4)
        if runtime.totalMemory() - runtime.freeMemory() > live + max(live, MOST_GARBAGE_BYTES):
            runtime.gc()
            live = runtime.totalMemory() - runtime.freeMemory()


def _wait_until_unused(folder: Path) -> None:
    used_at, recorded = time.monotonic(), None
    while (folder / "address.json").exists():
        # A file may vanish while it is listed, and a full disk must not end the server.
        with suppress(OSError):
            if (files := _inventory(folder)) != recorded:
                workspace.write_json(folder / INVENTORY, {"files": files}, durable=False)
                recorded = files
        if processes.has_leases(folder / "leases"):
            used_at = time.monotonic()
        elif time.monotonic() - used_at > LINGER_SECONDS:
            (folder / "address.json").unlink(missing_ok=True)
        time.sleep(0.4)


def _inventory(folder: Path) -> dict[str, Any]:
    return {
        database.name: {file.name: _size_and_time(file.stat()) for file in database.iterdir()}
        for database in folder.glob("databases/[!.]*/")
    }


def _size_and_time(found: os.stat_result) -> list[int]:
    return [found.st_size, found.st_mtime_ns]


def _discard_changed_databases(folder: Path) -> None:
    """The engine has no checksums, and can answer wrongly from damaged files without noticing.

    So a database is kept only if its files are as the last server saw them. One that it was killed while writing, or
    that something else has changed since, is loaded anew.
    """
    try:
        recorded = workspace.read_json(folder / INVENTORY)["files"]
    except (FileNotFoundError, UserError):
        recorded = {}
    for name, files in _inventory(folder).items():
        if files != recorded.get(name):
            workspace.remove_folder(folder / "databases" / name)


if __name__ == "__main__":
    try:
        # Checks of whether the lock is held take it for a moment.
        with FileLock(Path(sys.argv[1]) / "server.lock", timeout=2):
            serve(Path(sys.argv[1]))
    except Timeout:
        sys.exit("The embedded database is running already.")
    # A runaway query's thread would keep the Java runtime from ending.
    os._exit(0)
