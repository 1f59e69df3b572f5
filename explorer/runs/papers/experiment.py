"""One fit behind a figure of a table, and the result that it leaves in the dataset's folder."""

import hashlib
import json
import math
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from explorer.data import workspace
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from models.registry import model_info

QUICK_SHARE = 0.2  # of the epochs

# For an embedding: the paper's graph with each fact's inverse in the same part or split apart, or all facts unsplit.
Data = Literal["together", "apart", "none", "paper", "random", "cold-items"]


class Experiment(BaseModel):
    """With a dataset version, this decides a result. Make one with `of`."""

    model_config = ConfigDict(frozen=True)

    model: str
    settings: dict[str, Any]
    data: Data
    seed: int = 0
    curve: bool = False
    """Whether MAP@100 is also measured along the way."""
    embedding: "Experiment | None" = None

    @classmethod
    def of(cls, model: str, data: Data, quick: bool, curve: bool = False, **values: Any) -> Self:
        about = model_info(model)
        settings = about.settings.parse(values)
        needed = None if about.is_embedding else about.load().embedding_needed(settings)
        embedding = cls.of(needed[0], "none", quick, **needed[1].model_dump()) if needed else None
        chosen = settings.model_dump()
        if quick and "epochs" in chosen:
            chosen["epochs"] = math.ceil(chosen["epochs"] * QUICK_SHARE)
        return cls(model=model, settings=chosen, data=data, curve=curve, embedding=embedding)

    def with_seed(self, seed: int) -> Self:
        return self.model_copy(update={"seed": seed, "embedding": self.embedding and self.embedding.with_seed(seed)})

    @property
    def id(self) -> str:
        digest = hashlib.sha256(json.dumps(self.model_dump(), sort_keys=True).encode()).hexdigest()
        return f"{self.model}-{digest[:16]}"

    def path(self, info: DatasetInfo, suffix: str) -> Path:
        return info.folder / "papers" / info.version / f"{self.id}.{suffix}"

    def metrics(self, info: DatasetInfo) -> dict[str, float] | None:
        """None until it has run. A damaged result counts as none, and so is made again."""
        try:
            return dict(workspace.read_json(self.path(info, "json"))["metrics"])
        except (FileNotFoundError, KeyError, UserError):
            return None
