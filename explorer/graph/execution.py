"""Running a query that might never end or might return too much, and seeing to it that the server stops too."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import neo4j

from explorer.errors import UserError
from explorer.graph import embedded, guard
from explorer.graph.client import Database, EmbeddedDatabase, Unreachable

GRACE_SECONDS = 3
LEAST_BYTES = 10_000_000
BYTES_PER_ROW = 1000

Cut = Literal["rows", "time", "size", "cancelled"]


@dataclass
class Answer:
    columns: list[str] = field(default_factory=list)
    rows: list[list[Any]] = field(default_factory=list)
    cut: Cut | None = None
    plan: str | None = None


def execute(
    database: Database,
    cypher: str,
    parameters: dict[str, Any],
    *,
    most_rows: int,
    seconds: float,
    cancelled: threading.Event | None = None,
    check_plan: bool = False,
) -> Answer:
    """Returns when the query has ended or was cut, with the rows read until then."""
    # Starting the embedded server does not count against the query's time.
    database.login(write=False)
    reader = _Reader(database, cypher, parameters, most_rows, seconds, check_plan)
    reader.start()
    deadline = time.monotonic() + seconds
    try:
        while not reader.finished.wait(0.02):
            if time.monotonic() > deadline or (cancelled and cancelled.is_set()):
                reader.answer.cut = "time" if time.monotonic() > deadline else "cancelled"
                break
    except BaseException:
        reader.answer.cut = "cancelled"
        raise
    finally:
        if reader.answer.cut:
            _stop(reader)
    if isinstance(reader.failure, Unreachable) and database.embedded and not reader.answer.cut:
        raise UserError(
            "The embedded database stopped during this query, most likely out of memory. It restarts by itself."
        )
    if reader.failure and not reader.answer.cut:
        raise reader.failure
    return reader.answer


class _Reader(threading.Thread):
    def __init__(
        self, database: Database, cypher: str, parameters: dict[str, Any], most_rows: int, seconds: float, check: bool
    ) -> None:
        super().__init__(daemon=True, name="graph query")
        self.database, self.cypher, self.parameters = database, cypher, parameters
        self.most_rows, self.seconds, self.check_plan = most_rows, seconds, check
        self.tag = f"// {uuid.uuid4().hex}"
        self.answer, self.finished = Answer(), threading.Event()
        self.failure: Exception | None = None

    def run(self) -> None:
        try:
            # Neo4j's own limit is for when this process is killed.
            with self.database.reading(self.seconds + GRACE_SECONDS, min(1000, self.most_rows + 1)) as transaction:
                if self.check_plan:
                    summary = transaction.run(
                        f"EXPLAIN\n{_unexplained(self.cypher)}\n{self.tag}", self.parameters
                    ).consume()
                    guard.check_plan(summary.plan or {"operatorType": ""}, summary.query_type)
                with self._metered(transaction):
                    self._read(transaction.run(f"{self.cypher}\n{self.tag}", self.parameters))
        except Exception as failure:
            self.failure = failure
        self.finished.set()

    def is_running_as(self, listed: str) -> bool:
        """The embedded database lists only the start of a long query, without the tag at its end."""
        return self.tag in listed or (listed.endswith("...") and self.cypher.startswith(listed[:1000]))

    def _read(self, result: neo4j.Result) -> None:
        answer = self.answer
        answer.columns = list(result.keys())
        for record in result:
            if answer.cut or len(answer.rows) == self.most_rows:
                answer.cut = answer.cut or "rows"
                # Leaving the transaction makes the server run through the rest, until it is told to stop.
                self.finished.set()
                return
            answer.rows.append(list(record))
        summary = result.consume()
        answer.plan = (summary.plan or summary.profile or {}).get("args", {}).get("string-representation")

    @contextmanager
    def _metered(self, transaction: neo4j.Transaction) -> Iterator[None]:
        """The driver has no limit on a row's size, and would decode one huge list until memory runs out."""
        inbox = transaction._connection.inbox
        socket = inbox._socket
        inbox._socket = _Meter(socket, max(LEAST_BYTES, BYTES_PER_ROW * self.most_rows), self.answer)
        try:
            yield
        finally:
            inbox._socket = socket


@dataclass
class _Meter:
    socket: Any
    bytes_left: int
    answer: Answer

    def recv_into(self, buffer: memoryview, size: int) -> int:
        self.bytes_left -= (received := self.socket.recv_into(buffer, size))
        if self.bytes_left < 0:
            self.answer.cut = self.answer.cut or "size"
            raise OSError("too much data")
        return int(received)


def _unexplained(cypher: str) -> str:
    first = cypher.split(maxsplit=1)[0]
    return cypher.replace(first, " " * len(first), 1) if first.upper() in ("EXPLAIN", "PROFILE") else cypher


def _stop(reader: _Reader) -> None:
    """Closing the connection would stop nothing. A query that ignores TERMINATE costs the embedded server a restart."""
    database = reader.database
    address = embedded.running(database.root) if isinstance(database, EmbeddedDatabase) else None
    stopped = threading.Event()
    threading.Thread(target=_terminate, args=(reader, stopped), daemon=True).start()
    if not stopped.wait(GRACE_SECONDS) and address and isinstance(database, EmbeddedDatabase):
        embedded.kill(address)
        embedded.ensure(database.root)


def _terminate(reader: _Reader, stopped: threading.Event) -> None:
    """Tries again and again, since the query may not have reached the server yet."""
    deadline = time.monotonic() + GRACE_SECONDS
    while time.monotonic() < deadline:
        with suppress(UserError):
            for id_, query in reader.database.read("SHOW TRANSACTIONS YIELD transactionId, currentQuery"):
                if reader.is_running_as(query or ""):
                    reader.database.read("TERMINATE TRANSACTION $id", id=id_)
        reader.join(0.2)
        if not reader.is_alive():
            stopped.set()
            return
