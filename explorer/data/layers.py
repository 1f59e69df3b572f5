"""A base or an addition on disk: five Parquet files in a folder that is named after their content and never changes."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from explorer.data import workspace
from explorer.data.dataset import Dataset, among
from explorer.data.ontology import Ontology
from explorer.errors import UserError

FRAMES = ("items", "users", "entities", "facts", "ratings")


def write_layer(parent: Path, layer: Dataset) -> str:
    """Stores the layer unless it is there already, and returns its name."""
    about = {"ontology": layer.ontology.model_dump(mode="json"), "liked_from": layer.liked_from}
    frames = {name: getattr(layer, name) for name in FRAMES}
    frames["ratings"] = layer.ratings.assign(user=layer.ratings["user"].cat.codes, item=layer.ratings["item"].cat.codes)
    contents = {f"{name}.parquet": _to_parquet(frame) for name, frame in frames.items()}
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    name = digest(repr(about), *checksums.values())
    folder = parent / name
    if folder.exists():
        try:
            read_layer(folder)
            return name
        except UserError:
            workspace.remove_folder(folder)
    with workspace.new_folder(folder) as partial:
        for file, content in contents.items():
            workspace.write_bytes(partial / file, content)
        workspace.write_json(partial / "layer.json", {**about, "sha256": checksums})
    return name


def read_layer(folder: Path) -> Dataset:
    try:
        about = workspace.read_json(folder / "layer.json")
        frames = {
            name: _from_parquet((folder / f"{name}.parquet").read_bytes(), about["sha256"][f"{name}.parquet"])
            for name in FRAMES
        }
        ratings = frames["ratings"]
        ratings["user"] = by_row(ratings["user"].to_numpy(), frames["users"])
        ratings["item"] = by_row(ratings["item"].to_numpy(), frames["items"])
        return Dataset(Ontology(**about["ontology"]), **frames, liked_from=about["liked_from"])
    except (FileNotFoundError, KeyError, ValueError) as error:
        raise UserError(f"The data in {folder} is damaged. Import it again, replacing this dataset.") from error


def stack(base: Dataset, addition: Dataset) -> Dataset:
    """The base with an addition on top. Every node and fact keeps its row, and a new rating replaces an old one."""
    items = _append(base.items, addition.items[~among(addition.items["id"], base.items["id"])])
    users = _append(base.users, addition.users[~among(addition.users["id"], base.users["id"])])
    ratings = base.ratings.assign(
        user=by_row(base.ratings["user"].cat.codes.to_numpy(), users),
        item=by_row(base.ratings["item"].cat.codes.to_numpy(), items),
    )
    if len(addition.ratings):
        new = _recoded(addition.ratings, users, items)
        replaced = pd.Series(pair_codes(ratings)).isin(pair_codes(new))
        ratings = pd.concat([ratings[~replaced] if replaced.any() else ratings, new], ignore_index=True)
    entities, facts = _append(base.entities, addition.entities), _append(base.facts, addition.facts)
    return Dataset(addition.ontology, items, users, entities, facts, ratings, addition.liked_from)


def by_row(rows: np.ndarray, nodes: pd.DataFrame) -> pd.Categorical:
    return pd.Categorical.from_codes(rows, categories=pd.Index(nodes["id"], dtype="str", name=None))


def pair_codes(ratings: pd.DataFrame) -> np.ndarray:
    """One number for each rating's user and item."""
    users, items = ratings["user"].cat, ratings["item"].cat
    codes: np.ndarray = users.codes.to_numpy(np.int64) * len(items.categories) + items.codes.to_numpy()
    return codes


def digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def _append(frame: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([frame, more], ignore_index=True) if len(more) else frame


def _recoded(ratings: pd.DataFrame, users: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    return ratings.assign(
        user=ratings["user"].cat.set_categories(pd.Index(users["id"])),
        item=ratings["item"].cat.set_categories(pd.Index(items["id"])),
    )


def _to_parquet(frame: pd.DataFrame) -> bytes:
    # Without pandas's own notes, the bytes depend on the content alone.
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata().combine_chunks()
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", use_dictionary=["kind", "relation", "value"])
    return bytes(sink.getvalue())


def _from_parquet(content: bytes, checksum: str) -> pd.DataFrame:
    if hashlib.sha256(content).hexdigest() != checksum:
        raise ValueError("wrong checksum")
    return pq.ParquetFile(pa.BufferReader(content)).read().to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
