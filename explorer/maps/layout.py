"""UMAP, given exact neighbours and a PCA start, with which it needs fewer epochs than it takes by default."""

import os
import warnings

import numpy as np
import platformdirs

from explorer.maps import geometry

FEWEST_POINTS = 10
EPOCHS = 120


def can_lay_out(units: np.ndarray) -> bool:
    """UMAP has nothing to work on when there are very few points, or hardly any that differ."""
    fingerprints = units @ np.random.default_rng(0).standard_normal(units.shape[1])
    return len(np.unique(fingerprints.round(5))) >= FEWEST_POINTS


def umap_layout(units: np.ndarray, dimensions: int, neighbours: int, min_distance: float) -> np.ndarray:
    # Compiling UMAP takes most of a minute, so the result is kept where an upgrade or a new workspace finds it.
    os.environ.setdefault("NUMBA_CACHE_DIR", str(platformdirs.user_cache_path("reelgraph", appauthor=False) / "numba"))
    import umap

    neighbours = min(neighbours, len(units) - 1)
    start = geometry.standardised(geometry.pca(units, dimensions))
    start += np.random.default_rng(0).normal(scale=1e-3, size=start.shape)
    reducer = umap.UMAP(
        n_components=dimensions,
        n_neighbors=neighbours,
        min_dist=min_distance,
        metric="cosine",
        n_epochs=EPOCHS,
        init=start.astype(np.float32),
        precomputed_knn=geometry.nearest(units, neighbours),
        force_approximation_algorithm=True,
        compatibility_layout=True,
        random_state=0,
        n_jobs=1,
    )
    with warnings.catch_warnings():
        # It warns that `transform` will not work without a search index, and nothing here transforms.
        warnings.filterwarnings("ignore", message=".*knn_search_index.*")
        return np.asarray(reducer.fit_transform(units))
