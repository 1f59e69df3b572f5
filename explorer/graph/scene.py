"""What one reader has on the canvas, and what each gesture does to it."""

from collections import Counter, deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from explorer.data import store
from explorer.data.dataset import split_key
from explorer.data.links import link_index
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.graph import browsing, layout
from explorer.graph.browsing import Group
from explorer.graph.layout import Point
from explorer.graph.opening import Graph

MOST_NODES = 600
PAGE = 20
UNDO_STEPS = 50


@dataclass(frozen=True)
class Filters:
    """They apply to items. One that lacks a year or ratings fails a filter on it."""

    years: tuple[int, int] | None = None
    categories: tuple[tuple[str, ...], ...] = ()
    """An item has to be linked to one key of each tuple."""
    least_rating: float | None = None


@lru_cache(maxsize=32)
def passing(info: DatasetInfo, filters: Filters) -> np.ndarray:
    """For each row of the dataset's index, whether the filters let it through."""
    index = link_index(store.load(info))
    passes = np.ones(len(index.keys), bool)
    if filters.years:
        passes &= (index.years >= filters.years[0]) & (index.years <= filters.years[1])
    if filters.least_rating is not None:
        passes &= index.mean_rating >= filters.least_rating
    for keys in filter(None, filters.categories):
        members = [index.row_of[link.far_end(key)] for key in keys for link in index.facts_of(key)]
        passes &= np.bincount(members, minlength=len(passes)) > 0
    passes[info.counts["items"] :] = True
    return passes


@dataclass
class Scene:
    positions: dict[str, Point] = field(default_factory=dict)
    """Of every node in the scene, also one that a filter hides."""
    openers: dict[str, str] = field(default_factory=dict)
    """For a node that an expansion brought, the node that was expanded."""
    pinned: set[str] = field(default_factory=set)
    hidden_kinds: set[str] = field(default_factory=set)
    selected: str | None = None
    filters: Filters = Filters()
    history: deque[dict[str, Any]] = field(default_factory=lambda: deque(maxlen=UNDO_STEPS))

    def state(self) -> dict[str, Any]:
        """As JSON, for undoing and saving."""
        return {
            "positions": dict(self.positions),
            "openers": dict(self.openers),
            "pinned": sorted(self.pinned),
            "hidden_kinds": sorted(self.hidden_kinds),
            "selected": self.selected,
        }

    def open(self, state: dict[str, Any]) -> None:
        self._checkpoint()
        try:
            self._restore(state)
        except (KeyError, TypeError, ValueError, AttributeError):
            self.undo()
            raise UserError("That saved scene is damaged. Delete it.") from None

    def undo(self) -> None:
        if self.history:
            self._restore(self.history.pop())

    def focus(self, graph: Graph, key: str, *, keep: bool = False) -> None:
        """Selects a node and shows its neighbourhood. A new node starts a new drawing, unless `keep`."""
        self._checkpoint()
        if key not in self.positions and not keep:
            self._remove(set(self.positions) - self.pinned)
        self.selected = key
        self.hidden_kinds.discard(split_key(key)[0])
        arriving = [] if key in self.openers.values() else self._next_page(graph, key, None)
        self._add(graph, [key, *arriving], around=key)
        self.openers |= {far: key for far in arriving if far in self.positions and far != key}

    def show(self, graph: Graph, keys: Collection[str]) -> None:
        """A new drawing of just these nodes, beside any that are pinned."""
        self.clear()
        self._add(graph, keys)
        self.selected = next((key for key in keys if key in self.positions), None)

    def expand(self, graph: Graph, key: str, group: Group | None = None) -> None:
        """Adds the next page of one group of neighbours, or by default the best of each group of facts."""
        if key not in self.positions:
            return
        if arriving := self._next_page(graph, key, group):
            self._checkpoint()
            self._add(graph, arriving, around=key)
            self.openers |= {far: key for far in arriving if far in self.positions}
            self.hidden_kinds -= {split_key(far)[0] for far in arriving} if group else set()
        self.selected = key

    def waiting(self, graph: Graph, group: Group) -> np.ndarray:
        """The keys in a group that pass the filters and are not yet in the scene."""
        rows = graph.index.row_of
        fresh = passing(graph.info, self.filters)[group.rows]
        fresh &= ~np.isin(group.rows, [rows[key] for key in self.positions if key in rows])
        unknown = np.flatnonzero(group.rows < 0)
        fresh[unknown] = [key not in self.positions for key in group.keys[unknown]]
        return group.keys[fresh]

    def opened_from(self, key: str) -> set[str]:
        """What collapsing would remove: all that came from this node, and from those in turn, unless pinned."""
        found: set[str] = set()
        level = {key}
        while level:
            level = {far for far, opener in self.openers.items() if opener in level} - found - self.pinned - {key}
            found |= level
        return found

    def collapse(self, key: str) -> None:
        self._checkpoint()
        self._remove(self.opened_from(key))

    def hide(self, key: str) -> None:
        if key in self.positions:
            self._checkpoint()
            self._remove({key})

    def toggle_pin(self, key: str) -> None:
        self._checkpoint()
        self.pinned ^= {key}

    def toggle_kind(self, kind: str) -> None:
        self._checkpoint()
        self.hidden_kinds ^= {kind}

    def move(self, positions: dict[str, Point]) -> None:
        self._checkpoint()
        self.positions |= {key: point for key, point in positions.items() if key in self.positions}

    def clear(self) -> None:
        self._checkpoint()
        self._remove(set(self.positions) - self.pinned)
        self.hidden_kinds = set()

    def tidy(self, graph: Graph) -> None:
        """Lays everything out anew, round the pinned nodes."""
        self._checkpoint()
        keys = list(self.positions)
        self.positions = {key: self.positions[key] for key in keys if key in self.pinned}
        self._add(graph, keys)

    def prune(self, graph: Graph) -> dict[str, str]:
        """Drops the nodes that the data no longer has, and returns the names of the others."""
        labels = browsing.labels(graph, self.positions)
        self._remove(self.positions.keys() - labels.keys())
        return labels

    def visible(self, graph: Graph) -> tuple[dict[str, str], Counter[str]]:
        """The names of the nodes to draw, and how many the legend hides of each kind."""
        passes, rows = passing(graph.info, self.filters), graph.index.row_of
        labels, hidden = {}, Counter[str]()
        for key, label in self.prune(graph).items():
            if key not in self.pinned and (kind := split_key(key)[0]) in self.hidden_kinds:
                hidden[kind] += 1
            elif key in self.pinned or key == self.selected or key not in rows or passes[rows[key]]:
                labels[key] = label
        return labels, hidden

    def _next_page(self, graph: Graph, key: str, group: Group | None) -> list[str]:
        groups = [group] if group else browsing.groups(graph, key)
        groups = [other for other in groups if other.type != graph.info.ontology.rating_type] or groups
        in_turn = zip_longest(*(self.waiting(graph, other)[:PAGE] for other in groups))
        chosen = set(islice(dict.fromkeys(far for turn in in_turn for far in turn if far is not None), PAGE))
        # Group by group, so that like lies beside like.
        return list(
            dict.fromkeys(far for other in groups for far in self.waiting(graph, other)[:PAGE] if far in chosen)
        )

    def _add(self, graph: Graph, keys: Iterable[str], around: str | None = None) -> None:
        keys = list(dict.fromkeys([*self.positions, *keys]))
        if len(keys) > MOST_NODES <= len(self.positions):
            raise UserError(f"The canvas holds {MOST_NODES} nodes. Collapse or hide some, or clear it.")
        labels = browsing.labels(graph, keys[:MOST_NODES])
        # What an expansion brings gathers round the node that was expanded, whatever else it is linked to.
        links = [
            link for link in browsing.links_among(graph, frozenset(labels)) if around in (None, link.head, link.tail)
        ]
        self.positions |= layout.place(labels, links, self.positions)

    def _remove(self, keys: set[str]) -> None:
        self.positions = {key: point for key, point in self.positions.items() if key not in keys}
        self.openers = {far: opener for far, opener in self.openers.items() if not {far, opener} & keys}
        self.pinned -= keys
        if self.selected in keys:
            self.selected = None

    def _checkpoint(self) -> None:
        self.history.append(self.state())

    def _restore(self, state: dict[str, Any]) -> None:
        self.positions = {key: (float(x), float(y)) for key, (x, y) in state["positions"].items()}
        self.openers, self.selected = dict(state["openers"]), state["selected"]
        self.pinned, self.hidden_kinds = set(state["pinned"]), set(state["hidden_kinds"])
