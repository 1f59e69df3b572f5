"""Posters that enrichment has stored beside a dataset. Reading one never touches the network."""

from pathlib import Path

from explorer.data import layers, store
from explorer.data.store import DatasetInfo


def poster(info: DatasetInfo, item_id: str) -> bytes | None:
    """A JPEG or a PNG, or None if the item has none."""
    try:
        return poster_path(info, item_id).read_bytes() if (info.folder / "posters").is_dir() else None
    except (FileNotFoundError, KeyError):
        return None


def poster_path(info: DatasetInfo, item_id: str) -> Path:
    # The title is part of the name, since an id can mean another film once the dataset has been replaced.
    dataset = store.load(info)
    return info.folder / "posters" / layers.digest(item_id, dataset.nodes.at[dataset.item_key(item_id), "label"])
