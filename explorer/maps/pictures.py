"""A space flattened to two or three dimensions: PCA at once, and UMAP from the cache once the worker has made it."""

import io
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from explorer.data import workspace
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.maps import geometry, layout
from explorer.maps.spaces import Space, space_of
from explorer.runs import store

MAPS_KEPT = 60
ANCHORS = 3


@dataclass(frozen=True)
class View:
    run: str
    everything: bool = False
    dimensions: int = 2
    neighbours: int = 15
    min_distance: float = 0.1


@dataclass(frozen=True, eq=False)
class Picture:
    space: Space
    rows: np.ndarray
    """The rows of the space that are drawn."""
    points: np.ndarray
    method: str
    faithfulness: float | None
    final: bool
    """False while UMAP could still make a better one."""

    @property
    def nodes(self) -> np.ndarray:
        return self.space.nodes[self.rows]

    @property
    def left_out(self) -> int:
        """How many nodes a map of this size has no room for."""
        everything = self.nodes.max() >= len(self.space.dataset.items)
        return (
            len(self.space.nodes) if everything else int((self.space.nodes < len(self.space.dataset.items)).sum())
        ) - len(self.rows)

    def places_of(self, keys: Iterable[str]) -> list[int]:
        """Where those of these nodes that are drawn stand in `points`."""
        rows = self.space.keys.get_indexer(list(keys))
        return np.flatnonzero(np.isin(self.rows, rows)).tolist()

    def place(self, vectors: np.ndarray) -> np.ndarray:
        """Where vectors that are not on the map belong: among their nearest that are."""
        return _among_nearest(geometry.directions(vectors), self.space.units[self.rows], self.points)


def picture_of(info: DatasetInfo, view: View) -> Picture:
    path = _path(info, view)
    return _picture(info, view, path.stat().st_mtime_ns if path.exists() else None)


def project(info: DatasetInfo, view: View) -> None:
    """Makes the view's UMAP and caches it."""
    space, rows = _points_of(info, view)
    rows = rows[space.trained[rows]]
    if not layout.can_lay_out(space.units[rows]):
        return
    points = layout.umap_layout(space.units[rows], view.dimensions, view.neighbours, view.min_distance)
    points = _matching_the_last(info, space.keys[rows], geometry.standardised(points))
    frame = pd.DataFrame(points.astype(np.float32), index=space.keys[rows]).rename(columns=str)
    frame.attrs = {"format": workspace.FORMAT, "faithfulness": geometry.faithfulness(space.units[rows], points)}
    workspace.write_bytes(_path(info, view), frame.to_parquet())
    for old in _cached(info, "*")[:-MAPS_KEPT]:
        old.unlink(missing_ok=True)


@lru_cache(maxsize=8)
def _picture(info: DatasetInfo, view: View, cached_at: int | None) -> Picture:
    space, rows = _points_of(info, view)
    units = space.units[rows]
    stored = _read(_path(info, view)) if cached_at else None
    if stored is not None and (known := (found := stored.index.get_indexer(space.keys[rows])) >= 0).any():
        points = stored.to_numpy()[found]
        points[~known] = _among_nearest(units[~known], units[known], points[known])
        return Picture(space, rows, points, "UMAP", stored.attrs["faithfulness"], final=True)
    points = _matching_the_last(info, space.keys[rows], geometry.standardised(geometry.pca(units, view.dimensions)))
    final = not layout.can_lay_out(units[space.trained[rows]])
    return Picture(space, rows, points, "PCA", geometry.faithfulness(units, points), final)


def _points_of(info: DatasetInfo, view: View) -> tuple[Space, np.ndarray]:
    space = space_of(info, store.find(info, view.run))
    rows = space.rows_to_map(view.everything)
    if len(rows) < 2:
        raise UserError(f"There are too few points for a map: this run has a vector for {len(rows)} of them.")
    return space, rows


def _among_nearest(units: np.ndarray, placed_units: np.ndarray, placed: np.ndarray) -> np.ndarray:
    nearest = [np.argsort(-(placed_units @ unit))[:ANCHORS] for unit in units]
    return np.array([np.median(placed[rows], axis=0) for rows in nearest]).reshape(len(units), placed.shape[1])


def _matching_the_last(info: DatasetInfo, keys: pd.Index, points: np.ndarray) -> np.ndarray:
    """So that the picture does not jump from one run to the next."""
    earlier = _cached(info, f"{points.shape[1]}d-*")
    last = _read(earlier[-1]) if earlier else None
    if last is None:
        return points
    found = last.index.get_indexer(keys)
    shared = np.flatnonzero(found >= 0)
    return geometry.turned_to_match(points, shared, last.to_numpy()[found[shared]]) if len(shared) > 2 else points


def _path(info: DatasetInfo, view: View) -> Path:
    settings = asdict(view)
    return info.folder / "maps" / f"{settings.pop('dimensions')}d-{'-'.join(map(str, settings.values()))}.parquet"


def _cached(info: DatasetInfo, pattern: str) -> list[Path]:
    return sorted((info.folder / "maps").glob(f"{pattern}.parquet"), key=lambda path: path.stat().st_mtime_ns)


def _read(path: Path) -> pd.DataFrame | None:
    """None for a map that is damaged, which is then made again."""
    try:
        return pd.read_parquet(io.BytesIO(path.read_bytes()))
    except (OSError, ValueError):
        return None
