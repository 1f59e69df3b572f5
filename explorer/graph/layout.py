"""Where nodes go on the canvas. A node is placed once, clear of every label, and then stays where it is."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from explorer.data.links import Link

Point = tuple[float, float]

FONT_SIZE = 14
LABEL_WIDTH = 112
"""The canvas wraps labels at this width."""
LARGEST_RADIUS = 20
_GAP = 8
_UNIT = np.array([116.0, 100.0])
"""The room that one node takes. Labels are wider than they are tall."""
_STEPS = 60
_LARGEST_RING = 22


def place(labels: Mapping[str, str], links: Sequence[Link], placed: Mapping[str, Point]) -> dict[str, Point]:
    """Positions for the keys of `labels` that are not yet `placed`, near the nodes that they are linked to."""
    old, new = [key for key in labels if key in placed], [key for key in labels if key not in placed]
    if not new:
        return {}
    keys = old + new
    row = {key: number for number, key in enumerate(keys)}
    joined = np.zeros((len(keys), len(keys)), np.float32)
    for link in links:
        if link.head != link.tail and link.head in row and link.tail in row:
            joined[row[link.head], row[link.tail]] = joined[row[link.tail], row[link.head]] = 1
    fixed = np.array([placed[key] for key in old], float).reshape(-1, 2) / _UNIT
    points = _relaxed(_first_guess(fixed @ np.array([1, 1j]), joined), joined, len(old))
    wanted = np.column_stack([points.real, points.imag]) * _UNIT
    wanted[: len(old)] = fixed * _UNIT
    boxes = np.array([label_box(labels[key]) for key in keys])
    best_connected_first = len(old) + np.argsort(-joined[len(old) :].sum(axis=1), kind="stable")
    free = _apart(wanted, boxes, len(old), best_connected_first)
    return {key: (float(free[row[key], 0]), float(free[row[key], 1])) for key in new}


def in_columns(labels: Mapping[str, str], paths: Sequence[Sequence[str]]) -> dict[str, Point]:
    """Paths from left to right, with their ends lined up. A lone long path winds down in rows."""
    if len(paths) == 1 and len(paths[0]) > 5:
        rows = [divmod(step, 5 if len(paths[0]) > 8 else 4) for step in range(len(paths[0]))]
        last = max(column for _, column in rows)
        points = [(200.0 * (last - column if row % 2 else column), 170.0 * row) for row, column in rows]
        return dict(zip(paths[0], points, strict=True))
    depth: dict[str, int] = {}
    for path in paths:
        for step, key in enumerate(path):
            depth[key] = max(depth.get(key, 0), len(path) - 1 - step)
    columns = defaultdict(list)
    for key, steps_left in depth.items():
        columns[steps_left].append(key)
    positions = {}
    for steps_left, keys in columns.items():
        pitch = max(bottom - top for _, top, bottom in (label_box(labels[key]) for key in keys))
        for number, key in enumerate(keys):
            positions[key] = (-200.0 * steps_left, (number - (len(keys) - 1) / 2) * pitch)
    return positions


def ring(count: int) -> list[Point]:
    """Points round the origin, far enough out for the links to carry their names."""
    angles = (math.pi * (1 + 2 * number / count) for number in range(count))
    radius = max(150, 24 * count)
    return [(1.6 * radius * math.cos(angle), (0.6 if count < 4 else 1) * radius * math.sin(angle)) for angle in angles]


def label_box(label: str) -> tuple[float, float, float]:
    """Half the width, the top and the bottom of a node with its label below it. Errs on the large side."""
    lines, used = 1, 0.0
    for word in label.split():
        width = FONT_SIZE * sum(map(_width_in_ems, word))
        if used and used + 4 + width > LABEL_WIDTH:
            lines, used = lines + 1, 0.0
        used += width + 4 * bool(used)
        if used > LABEL_WIDTH:
            lines += math.ceil(used / LABEL_WIDTH) - 1
    half_width = max((LABEL_WIDTH if lines > 1 else used) / 2, LARGEST_RADIUS)
    return half_width + _GAP / 2, -LARGEST_RADIUS, LARGEST_RADIUS + lines * FONT_SIZE + _GAP


def _width_in_ems(character: str) -> float:
    if character in "MWmw@%" or unicodedata.east_asian_width(character) in "WF":
        return 1.1
    return 0.72 if character.isupper() or not character.isascii() else 0.54


def _first_guess(fixed: np.ndarray, joined: np.ndarray) -> np.ndarray:
    """Points are complex numbers. Each new one starts beside its neighbours, or beside the drawing if it has none."""
    points = np.zeros(len(joined), np.complex64)
    points[: len(fixed)] = fixed
    known = np.arange(len(joined)) < len(fixed)
    degree = joined.sum(axis=1)
    islands = 0
    while not known.all():
        neighbours = joined @ known
        wave = np.flatnonzero(~known & (neighbours > 0))
        if len(wave):
            # In order around the circle, so that nodes which were added together lie together.
            around = np.exp(2j * np.pi * (np.arange(len(wave)) + 0.3) / len(wave))
            points[wave] = joined[wave] @ (points * known) / neighbours[wave] + 1.5 * around
        else:
            wave = np.array([np.argmax(np.where(known, -1, degree))])
            islands += bool(known.any())
            start = fixed.real.max() + 2 + 1j * fixed.imag.mean() if len(fixed) else 0
            points[wave] = start + 2 * math.sqrt(islands) * np.exp(2.4j * islands)
        known[wave] = True
    return points


def _relaxed(points: np.ndarray, joined: np.ndarray, first_new: int) -> np.ndarray:
    """Links pull and near nodes push. A few leaves form a ring. A hub's links are slack, to leave room for a disc."""
    degree = np.maximum(joined.sum(axis=1), 1)
    most, least = np.maximum.outer(degree[first_new:], degree), np.minimum.outer(degree[first_new:], degree)
    in_ring = (least <= 2) & (most <= _LARGEST_RING)
    springs = joined[first_new:] * np.where(in_ring, 2.5, 2.2 / np.sqrt(most)).astype(np.float32)
    slack = springs * np.where(in_ring, np.clip(most / 6.5, 1.4, 2.6), 0.8 * (most <= _LARGEST_RING)).astype(np.float32)
    x, y = points.real.copy(), points.imag.copy()
    for reach in np.geomspace(0.8 + math.sqrt(len(springs)) / 12, 0.03, _STEPS):
        across, down = x[first_new:, None] - x, y[first_new:, None] - y
        squared = across * across + down * down + np.float32(0.01)
        push = ((squared < 4) / squared + slack) / np.sqrt(squared) - springs
        force = np.einsum("ij,ij->i", push, across) + 1j * np.einsum("ij,ij->i", push, down)
        move = force * reach / np.maximum(abs(force), 1)
        x[first_new:] += move.real
        y[first_new:] += move.imag
    return x + 1j * y


def _apart(wanted: np.ndarray, boxes: np.ndarray, first_new: int, order: np.ndarray) -> np.ndarray:
    """Moves each new node along a spiral to the first spot where its box meets no other."""
    points, taken = wanted.copy(), np.arange(len(wanted)) < first_new
    for node in order:
        others, other_boxes = points[taken], boxes[taken]
        half_width, top, bottom = boxes[node]
        for first_turn in range(0, 1_000_000, 48):
            turns = np.arange(first_turn, first_turn + 48)
            offsets = turns[:, None] ** 0.85 * 3 * np.column_stack([np.cos(2.4 * turns), np.sin(2.4 * turns)])
            spots = np.round(wanted[node] + offsets)
            beside = abs(spots[:, :1] - others[:, 0]) >= half_width + other_boxes[:, 0]
            below = spots[:, 1:] + top >= others[:, 1] + other_boxes[:, 2]
            above = spots[:, 1:] + bottom <= others[:, 1] + other_boxes[:, 1]
            clear = (beside | below | above).all(axis=1)
            if clear.any():
                break
        points[node], taken[node] = spots[clear.argmax()], True
    return points
