"""A dataset's graph, ready to be queried: in the right database, and loaded in the background when it has to be."""

import hashlib
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from filelock import FileLock

from explorer.data import store
from explorer.data.dataset import Dataset
from explorer.data.links import LinkIndex, link_index
from explorer.data.report import Progress, quietly
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.graph import embedded, loading, marker
from explorer.graph.client import Database, EmbeddedDatabase, Login, QueryFailed, Unreachable
from explorer.graph.marker import Marker
from explorer.graph.origin import origin_of
from explorer.graph.patterns import Patterns

RESTARTS_PER_LOAD = 3
# Only Cypher needs the ratings in the embedded database. More than this would keep a core busy for minutes.
MOST_RATINGS_UNASKED = 2_000_000


@dataclass(frozen=True)
class Graph:
    info: DatasetInfo
    database: Database = field(compare=False)
    patterns: Patterns = field(compare=False)
    live: bool = False
    """Someone else's database, which is only read, and may have moved on from its snapshot."""
    state: tuple[str, float] = field(init=False)
    """Equal graphs give equal answers, so they can be cached. A live one equals no other."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "state", (self.database.identity, time.perf_counter() if self.live else 0))

    @cached_property
    def dataset(self) -> Dataset:
        return store.load(self.info)

    @cached_property
    def index(self) -> LinkIndex:
        return link_index(self.dataset)

    def read(self, cypher: str, **parameters: Any) -> list[list[Any]]:
        if self.database.embedded and self.database.incarnation() not in _checked:
            _wait_for(self, quietly, ratings=False)
        try:
            rows = self.database.read(cypher, **parameters)
        except QueryFailed as failure:
            if not isinstance(self.database, EmbeddedDatabase) or not failure.of_storage:
                raise
            with _lock(self.database):
                embedded.drop(self.database.root, self.database.name)
            _wait_for(self, quietly, ratings=False)
            rows = self.database.read(cypher, **parameters)
        self.confirm()
        return rows

    def confirm(self) -> None:
        """A Neo4j database holds one dataset at a time, and another visitor may have had it swapped meanwhile."""
        if not self.database.embedded and not self.live and not holds(peek(self.database), self.info):
            raise UserError(f"Something else was loaded into {self.database.title} meanwhile. Try again.")


def locate(info: DatasetInfo) -> Graph:
    """Says which database serves the dataset, without touching it."""
    origin = origin_of(info)
    login = origin.login() if origin else Login.from_environment()
    if origin and login and not info.additions:
        return Graph(info, Database(login), Patterns(info.ontology, origin.spellings, frozenset(origin.numbered)), True)
    database = Database(login) if login and not origin else EmbeddedDatabase(embedded.folder(), info.id)
    return Graph(info, database, Patterns(info.ontology))


def open_graph(info: DatasetInfo, report: Progress = quietly, *, ratings: bool = False) -> Graph:
    """Waits for the nodes and facts, and for the ratings too if asked."""
    graph = locate(info)
    if not graph.live:
        _wait_for(graph, report, ratings)
    return graph


def warm(info: DatasetInfo) -> None:
    """Starts loading, and returns at once. Whoever opens the graph is told of any failure."""
    graph = locate(info)
    last = _loaders.get(graph.database.identity)
    ratings = not graph.database.embedded or info.counts["ratings"] <= MOST_RATINGS_UNASKED
    if not graph.live and not (last and last.info == info and (last.finished if ratings else last.has_facts.is_set())):
        _loader_for(graph, ratings=ratings, may_evict=False)


def _wait_for(graph: Graph, report: Progress, ratings: bool) -> None:
    loader = None
    while True:
        if loader is None or not loader.is_alive() or loader.has_facts.is_set():
            found = peek(graph.database) if graph.database.incarnation() in _checked else None
            if found and holds(found, graph.info) and (found.complete or not ratings):
                return
            if loader and loader.failure:
                raise loader.failure
        loader = _loader_for(graph, ratings=ratings, may_evict=True)
        if ratings or loader.info != graph.info or loader.has_facts.is_set():
            loader.join(0.2)
        else:
            loader.has_facts.wait(0.2)
        report(*loader.progress)


def peek(database: Database) -> Marker | None:
    try:
        return marker.read(database)
    except QueryFailed:
        if database.embedded:
            # Missing or damaged. Either way it is made anew.
            return None
        raise


def holds(found: Marker | None, info: DatasetInfo) -> bool:
    return found is not None and (found.dataset, found.version) == (info.id, info.version)


def _is_whole(database: Database, found: Marker) -> bool:
    try:
        return min(marker.surplus(database, found)) >= 0
    except QueryFailed:
        if database.embedded:
            return False
        raise


def _lock(database: Database) -> FileLock:
    name = hashlib.sha256(database.identity.encode()).hexdigest()[:16]
    embedded.folder().mkdir(mode=0o700, exist_ok=True)
    return FileLock(embedded.folder() / f"{name}.lock", poll_interval=0.005)


class _Loader(threading.Thread):
    """Loads in a thread, so that a page that reruns does not interrupt it. Any process may take over from another."""

    def __init__(self, graph: Graph, ratings: bool, may_evict: bool) -> None:
        super().__init__(daemon=True, name="graph loader")
        self.info, self.database, self.lock = graph.info, graph.database, _lock(graph.database)
        self.ratings, self.may_evict = ratings, may_evict
        self.progress: tuple[str, float | None] = ("Starting the graph database", None)
        self.has_facts = threading.Event()
        self.finished = False
        self.failure: Exception | None = None

    def run(self) -> None:
        try:
            for _ in range(RESTARTS_PER_LOAD if self.database.embedded else 0):
                with suppress(Unreachable, QueryFailed):
                    return self._load()
            self._load()
        except Exception as failure:
            self.failure = failure

    def _load(self) -> None:
        with self.lock:
            found = peek(self.database)
            if found and found.dataset != self.info.id and not (self.may_evict or self.database.embedded):
                return
            if found and self.database.incarnation() not in _checked and not _is_whole(self.database, found):
                found = replace(found, version="")
            if not holds(found, self.info):
                loading.load_facts(self.database, self.info, found, self._report)
            _checked.add(self.database.incarnation())
        self.has_facts.set()
        while self.ratings:
            with self.lock:
                found = peek(self.database)
                if found is None or not holds(found, self.info):
                    return
                if found.complete:
                    self.finished = True
                    return
                self._report("Loading the ratings", found.ratings_done / max(1, found.ratings_total))
                loading.load_some_ratings(self.database, self.info, found)
            # Lets an addition, or another process, have the lock.
            time.sleep(0.01)

    def _report(self, message: str, fraction: float | None) -> None:
        self.progress = (message, fraction)


_loaders: dict[str, _Loader] = {}
_starting = threading.Lock()
# The databases whose counts this process has compared with their marker.
_checked: set[str] = set()


def _loader_for(graph: Graph, *, ratings: bool, may_evict: bool) -> _Loader:
    with _starting:
        loader = _loaders.get(graph.database.identity)
        if loader and loader.is_alive() and loader.info == graph.info:
            loader.ratings |= ratings
        elif not loader or not loader.is_alive() or loader.has_facts.is_set():
            loader = _loaders[graph.database.identity] = _Loader(graph, ratings, may_evict)
            loader.start()
        return loader
