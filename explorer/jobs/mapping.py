"""The jobs of the maps lane."""

from typing import Any

import numpy as np

from explorer.jobs.reporter import Reporter
from explorer.jobs.training import dataset_of
from explorer.maps import geometry, layout, pictures


def warm_up() -> None:
    layout.umap_layout(geometry.directions(np.random.default_rng(0).normal(size=(60, 8))), 2, 15, 0.1)


def project(reporter: Reporter, version: str, view: dict[str, Any]) -> dict[str, Any]:
    reporter("laying out the points", 0.5)
    pictures.project(dataset_of(reporter, version), pictures.View(**view))
    return {}
