"""Every process ended here was started by the test, and is ended by its id."""

import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from explorer.actions import console
from explorer.actions.graph import find_paths, health
from explorer.data import processes, store
from explorer.errors import UserError
from explorer.graph import embedded, execution, loading, marker, opening
from explorer.graph.opening import open_graph
from tests.graph import samples
from tests.graph.test_loading import assert_loaded
from tests.support import ROOT, free_port, reelgraph, reelgraph_json, wait_for

COUNT = "MATCH (:User)-[r:RATED]->() RETURN count(r)"
PADDING = {"text": "x" * 50_000}


def server():
    return embedded.running(embedded.folder())


def close_server():
    """As when its last lease has gone."""
    address = server()
    (embedded.folder() / "address.json").unlink()
    wait_for(lambda: not address.process())


def test_garbage_does_not_fill_the_heap(awkward):
    # Each list outlives the young generation, and together they would fill the 2 GB.
    for _ in range(16):
        [[size]] = console.query(awkward, "UNWIND range(1, 3000) AS x RETURN size(collect($text + x))", PADDING).rows
        assert size == 3000
        time.sleep(0.2)
    assert server().process().memory_info().rss < 1.4e9


def test_it_listens_on_loopback_alone_and_wants_a_password(awkward):
    open_graph(awkward)
    listeners = [found.laddr for found in server().process().net_connections() if found.status == psutil.CONN_LISTEN]
    assert {address.port for address in listeners} == {server().bolt_port, server().http_port}
    assert all(address.ip.endswith("127.0.0.1") for address in listeners)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{server().bolt_port}")
        patch.setenv("NEO4J_USERNAME", "root")
        patch.setenv("NEO4J_PASSWORD", "not the password")
        assert "refused" in health(awkward).message


@pytest.mark.parametrize("statement", ["ACTED_IN", "RATED"])
def test_killed_in_the_middle_of_a_load(statement, monkeypatch):
    info, write, killed = samples.save(f"killed at {statement}"), marker.Writer.write, []

    def write_then_kill(writer, cypher, *arguments, **changes):
        result = write(writer, cypher, *arguments, **changes)
        if statement in (cypher or "") and not killed:
            killed.append(server())
            embedded.kill(server())
        return result

    monkeypatch.setattr(marker.Writer, "write", write_then_kill)
    assert_loaded(info)
    assert killed and server() != killed[0]


@pytest.mark.parametrize("ending", [close_server, lambda: embedded.kill(server())], ids=["closed", "killed"])
def test_damaged_files_are_rebuilt_and_taken_ports_avoided(ending, request):
    infos = {
        damage: samples.save(f"{damage} {request.node.callspec.id}") for damage in ("scrambled", "emptied", "lost")
    }
    folders = {
        damage: embedded.folder() / "databases" / open_graph(info, ratings=True).database.name
        for damage, info in infos.items()
    }
    ports = (server().bolt_port, server().http_port)
    ending()
    for file in folders["scrambled"].glob("Movie*"):
        file.write_bytes(bytes(range(256)) * (file.stat().st_size // 256))
    for file in folders["emptied"].iterdir():
        file.write_bytes(b"")
    for file in folders["lost"].glob("RATED*"):
        file.unlink()
    with socket.create_server(("127.0.0.1", ports[0])), socket.create_server(("127.0.0.1", ports[1])):
        for info in infos.values():
            assert console.query(info, COUNT).rows == [[4]]
            assert_loaded(info)


def test_a_query_that_ignores_terminate_costs_a_restart(awkward, monkeypatch):
    open_graph(awkward, ratings=True)
    before = server()
    monkeypatch.setattr(execution, "GRACE_SECONDS", 2)
    monkeypatch.setattr(loading, "load_facts", None)
    endless = "RETURN reduce(a = 0, x IN range(1, 900000) | a + reduce(b = 0, y IN range(1, 900000) | b + x % y))"
    assert console.query(awkward, endless, seconds=0.3).cut == "time"
    assert not before.process()
    assert console.query(awkward, COUNT).rows == [[4]]


def test_a_query_that_exhausts_memory_spares_the_next(awkward):
    with pytest.raises(UserError):
        console.query(awkward, "RETURN size(reduce(s = 'xxxxxxxx', x IN range(1, 40) | s + s))", seconds=80)
    assert console.query(awkward, COUNT).rows == [[4]]


def test_apps_and_a_command_share_one_server_which_outlives_none(home):
    info = samples.save("shared")
    holder = (
        "import os, sys; from explorer.data import store; from explorer.graph import embedded, opening;"
        "opening.open_graph(store.find(), ratings=True); print(embedded.running(embedded.folder()).pid, flush=True);"
        "sys.stdin.read()"
    )
    apps = [
        subprocess.Popen([sys.executable, "-c", holder], cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        for _ in "ab"
    ]
    try:
        assert reelgraph_json("query", COUNT)["rows"] == [[4]]
        assert {int(app.stdout.readline()) for app in apps} == {server().pid}
        assert_loaded(info)
        processes.release_lease(embedded.folder() / "leases")
    finally:
        address = server()
        for app in apps:
            app.kill()
            app.communicate()
    wait_for(lambda: not address.process(), 60)


def test_many_readers_at_once(awkward, monkeypatch):
    monkeypatch.setattr(opening, "_checked", set())
    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(lambda _: console.query(awkward, COUNT, seconds=80).rows, range(48))) == [[[4]]] * 48


def test_neo4j_stopped_and_restarted(neo4j_server, awkward, monkeypatch):
    for name, value in neo4j_server.env.items():
        monkeypatch.setenv(name, value)
    assert console.query(awkward, COUNT).rows == [[4]]
    neo4j_server.stop()
    try:
        with pytest.raises(UserError, match="does not answer"):
            find_paths(awkward, "Top Gun", "Delete")
        assert not health(awkward).ok
    finally:
        neo4j_server.start()
    assert console.query(awkward, COUNT).rows == [[4]]


def test_a_wrong_password_is_named_but_not_shown(neo4j_server, awkward):
    refused = reelgraph(
        "query", "RETURN 1", "--dataset", "awkward", env={**neo4j_server.env, "NEO4J_PASSWORD": "hunter-two"}
    )
    assert (refused.returncode, refused.stderr) == (
        1,
        f"Neo4j at {neo4j_server.uri} refused the user name or password.\n",
    )


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        ("bolt://127.0.0.1:{closed}", "does not answer"),
        ("neo4j://127.0.0.1:{closed}", "does not answer"),
        ("bolt://127.0.0.1:{silent}", "does not answer"),
        ("bolt://neo4j:hunter-two@127.0.0.1:{closed}", "no user or password"),
        ("http://127.0.0.1:{closed}", "looks like bolt"),
        ("boltt://127.0.0.1:{closed}", "cannot be used"),
        ("bolt://127.0.0.1:port", "does not answer"),
    ],
)
def test_a_bad_address(uri, message, monkeypatch):
    monkeypatch.setattr(opening.Database, "connect_seconds", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("NEO4J_URI", uri.format(closed=free_port(), silent=silent.getsockname()[1]))
        monkeypatch.setenv("NEO4J_PASSWORD", "hunter-two")
        with pytest.raises(UserError, match=message) as error:
            open_graph(store.find("starter"))
    assert "hunter-two" not in str(error.value)
