"""The one Bolt client, for the embedded database and for Neo4j."""

import logging
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import neo4j
from neo4j import exceptions

from explorer.errors import UserError
from explorer.graph import embedded
from explorer.graph.server import READER

CONNECT_SECONDS = 3
READ_SECONDS = 60
DRIVERS_KEPT = 12
_STORAGE_WORDS = re.compile(r"\b(page|bucket|corrupt\w*|record #\d+|file)\b", re.IGNORECASE)

# Without a handler, the driver's warnings would land on standard error beside our own one-line messages.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Unreachable(UserError):
    """The server is down, or refuses the login."""


class QueryFailed(UserError):
    """The server answered with an error."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code

    @property
    def of_storage(self) -> bool:
        """Whether the embedded database failed on its own files, and not on the query."""
        return self.code.endswith("DatabaseNotFound") or (
            ".DatabaseError." in self.code and bool(_STORAGE_WORDS.search(str(self)))
        )


@dataclass(frozen=True)
class Login:
    uri: str = field(repr=False)
    username: str = "neo4j"
    password: str = field(default="", repr=False)
    database: str | None = None

    @classmethod
    def from_environment(cls) -> "Login | None":
        """Streamlit copies its secrets into the environment, so they are found here too."""
        uri, username, database = (os.environ.get(f"NEO4J_{name}", "") for name in ("URI", "USERNAME", "DATABASE"))
        return cls.typed(uri, username, os.environ.get("NEO4J_PASSWORD", ""), database) if uri.strip() else None

    @classmethod
    def typed(cls, uri: str, username: str, password: str, database: str) -> "Login":
        uri = uri.strip()
        if "@" in uri:
            raise UserError("A Neo4j address holds no user or password. Give them separately.")
        if not uri or uri.lower().startswith(("http:", "https:")):
            raise UserError("A Neo4j address looks like bolt://localhost:7687 or neo4j+s://example.org.")
        uri = uri if "://" in uri else f"bolt://{uri}"
        return cls(uri, username.strip() or "neo4j", password, database.strip() or None)


class Database:
    """A database on a Neo4j server."""

    embedded = False
    connect_seconds = CONNECT_SECONDS

    def __init__(self, login: Login) -> None:
        self._login = login
        self.identity = f"{login.uri} {login.database}"
        self.title = f"Neo4j at {login.uri}"

    def login(self, *, write: bool) -> Login:
        return self._login

    def incarnation(self) -> str:
        """Differs after a restart that might have lost something."""
        return self.identity

    @contextmanager
    def session(self, *, write: bool = False, fetch_size: int = 5000) -> Iterator[neo4j.Session]:
        """Nothing in it is retried, because the driver's retries would freeze a page while the server is down."""
        login = self.login(write=write)
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        with self._errors_explained(login):
            driver = _driver(login, self.connect_seconds, self.embedded)
            with driver.session(database=login.database, default_access_mode=mode, fetch_size=fetch_size) as session:
                yield session

    @contextmanager
    def reading(self, seconds: float | None = READ_SECONDS, fetch_size: int = 5000) -> Iterator[neo4j.Transaction]:
        """A transaction in read mode, which is always rolled back."""
        with self.session(fetch_size=fetch_size) as session:
            transaction = session.begin_transaction(timeout=seconds)
            try:
                yield transaction
            finally:
                transaction.close()

    def read(self, cypher: str, **parameters: Any) -> list[list[Any]]:
        with self.reading() as transaction:
            return transaction.run(cypher, parameters).values()

    def write(self, cypher: str, **parameters: Any) -> list[list[Any]]:
        with self.session(write=True) as session:
            return session.run(cypher, parameters).values()

    @contextmanager
    def _errors_explained(self, login: Login) -> Iterator[None]:
        def without_password(text: object) -> str:
            return str(text).replace(login.password, "…") if login.password else str(text)

        # The driver's own errors are left out of the chain, so that no traceback can show the login.
        try:
            yield
        except exceptions.Neo4jError as error:
            code = error.code or ""
            if code.endswith(("Unauthorized", "AuthenticationRateLimit", "CredentialsExpired", "TokenExpired")):
                raise Unreachable(f"{self.title} refused the user name or password.") from None
            if code.endswith("DatabaseNotFound") and not self.embedded:
                raise Unreachable(f"{self.title} has no database called {login.database}.") from None
            raise QueryFailed(error.message or code, code) from None
        except exceptions.ConfigurationError as error:
            raise Unreachable(f"That Neo4j address cannot be used: {without_password(error)}") from None
        except (exceptions.DriverError, OSError, ValueError) as error:
            # The driver reports a host name that does not resolve as a ValueError.
            if isinstance(error, ValueError) and not isinstance(error.__cause__, OSError):
                raise
            raise Unreachable(f"{self.title} does not answer. Is it running, and is that its Bolt address?") from None


class EmbeddedDatabase(Database):
    """One dataset's database in the embedded server. Reads go through a user who can do nothing else."""

    embedded = True
    # It is known to be running, so a slow answer means a busy machine.
    connect_seconds = 30

    def __init__(self, root: Path, dataset_id: str) -> None:
        self.root, self.name = root, f"d{dataset_id}"
        self.identity = f"{root} {self.name}"
        self.title = "The embedded database"

    def login(self, *, write: bool) -> Login:
        address, user = embedded.ensure(self.root), "root" if write else READER
        return Login(f"bolt://127.0.0.1:{address.bolt_port}", user, address.passwords[user], self.name)

    def incarnation(self) -> str:
        return f"{self.identity} {embedded.running(self.root)}"

    def read(self, cypher: str, **parameters: Any) -> list[list[Any]]:
        # If the server has just died, the second try starts it again.
        with suppress(Unreachable):
            return super().read(cypher, **parameters)
        return super().read(cypher, **parameters)


_drivers: dict[tuple[str, str, str], neo4j.Driver] = {}
_drivers_lock = threading.Lock()


def _driver(login: Login, seconds: float, is_embedded: bool) -> neo4j.Driver:
    identity = (login.uri, login.username, login.password)
    with _drivers_lock:
        try:
            _drivers[identity] = (
                _drivers.pop(identity)
                if identity in _drivers
                else neo4j.GraphDatabase.driver(
                    login.uri,
                    auth=(login.username, login.password),
                    connection_timeout=seconds,
                    connection_acquisition_timeout=seconds,
                    # A pooled connection may date from before a restart. The embedded server gets a new driver then.
                    liveness_check_timeout=None if is_embedded else 0,
                    telemetry_disabled=True,
                )
            )
        except ValueError as error:
            raise exceptions.ConfigurationError(str(error)) from None
        if len(_drivers) > DRIVERS_KEPT:
            _drivers.pop(next(iter(_drivers))).close()
        return _drivers[identity]
