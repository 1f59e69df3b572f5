"""Neighbours, PCA, alignment and faithfulness, all by cosine: two vectors are close when they point the same way."""

import numpy as np
from scipy.linalg import orthogonal_procrustes

BLOCK_CELLS = 4_000_000
FAITHFULNESS_NEIGHBOURS = 10
FAITHFULNESS_SAMPLE = 300


def directions(vectors: np.ndarray) -> np.ndarray:
    vectors = np.asarray(vectors, np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def nearest(units: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The exact `count` nearest rows to each row, itself first, and their cosine distances."""
    rows, similarities = [], []
    step = max(1, BLOCK_CELLS // len(units))
    for start in range(0, len(units), step):
        block = units[start : start + step] @ units.T
        own = np.arange(len(block))
        block[own, own + start] = 2
        found, values = _largest(block, count)
        rows.append(found)
        similarities.append(values)
    return np.concatenate(rows), np.maximum(1 - np.concatenate(similarities), 0)


def _largest(block: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    found = np.argpartition(block, -count, axis=1)[:, -count:]
    values = np.take_along_axis(block, found, axis=1)
    order = np.argsort(-values, axis=1)
    return np.take_along_axis(found, order, axis=1), np.take_along_axis(values, order, axis=1)


def pca(units: np.ndarray, dimensions: int) -> np.ndarray:
    centred = units - units.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :dimensions]
    return np.pad(centred @ axes, ((0, 0), (0, dimensions - axes.shape[1])))


def standardised(points: np.ndarray) -> np.ndarray:
    """Centred, with a mean squared radius of 1, so that every map fills the same frame."""
    centred = points - points.mean(axis=0)
    return centred / max(float(np.sqrt((centred**2).sum(axis=1).mean())), 1e-6)


def turned_to_match(points: np.ndarray, rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Rotates or mirrors the whole picture so that `points[rows]` lie as near to `targets` as they can."""
    return points @ orthogonal_procrustes(standardised(points[rows]), standardised(targets))[0]


def faithfulness(units: np.ndarray, points: np.ndarray, sample: int = FAITHFULNESS_SAMPLE) -> float | None:
    """Trustworthiness (Venna and Kaski): 1 if every point is drawn among its true neighbours, 0.5 by chance."""
    size, count = len(units), FAITHFULNESS_NEIGHBOURS
    if size <= 2 * count:
        return None
    rows = np.random.default_rng(0).permutation(size)[:sample]
    excess = 0
    for row in rows:
        gaps = ((points - points[row]) ** 2).sum(axis=1)
        similarity = units @ units[row]
        gaps[row], similarity[row] = np.inf, -np.inf
        shown = np.argpartition(gaps, count)[:count]
        true_ranks = 1 + np.count_nonzero(similarity > similarity[shown, None], axis=1)
        excess += int(np.maximum(true_ranks - count, 0).sum())
    return 1 - 2 * excess / (len(rows) * count * (2 * size - 3 * count - 1))
