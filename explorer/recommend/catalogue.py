"""What lists need to know about items: their genres, their years, and how alike their facts are."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from explorer.data.dataset import Dataset
from explorer.data.links import per_dataset
from explorer.runs.arrays import arrays_of


@dataclass(frozen=True)
class Catalogue:
    """Rows are those of `Dataset.items`."""

    years: np.ndarray
    genre_names: list[str]
    genres: sparse.csr_array
    facts: sparse.csr_array
    """Each item's entities as a unit vector, so that a product of two rows is their cosine."""

    def genres_of(self, place: int) -> list[str]:
        columns = self.genres.indices[self.genres.indptr[place] : self.genres.indptr[place + 1]]
        return [self.genre_names[column] for column in columns]

    def in_any(self, names: tuple[str, ...]) -> np.ndarray:
        return self.genres @ np.isin(self.genre_names, names).astype(np.float32) > 0


@per_dataset
def catalogue_of(dataset: Dataset) -> Catalogue:
    facts = arrays_of(dataset).facts
    links = facts.links()

    def incidence(items: np.ndarray, columns: np.ndarray, width: int) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(items), np.float32), (items, columns)), (facts.n_items, width)).sign()

    of_genre = links.take(np.flatnonzero((links.relations == facts.genre_relation) & links.outgoing))
    entities, columns = np.unique(of_genre.entities, return_inverse=True)
    linked = incidence(links.items, links.entities, facts.n_entities)
    return Catalogue(
        years=dataset.items["year"].to_numpy(dtype=float, na_value=np.nan),
        genre_names=dataset.nodes["name"].iloc[entities].tolist(),
        genres=incidence(of_genre.items, columns, len(entities)),
        facts=sparse.diags_array(linked.sum(axis=1).clip(1) ** -0.5).tocsr() @ linked,
    )
