"""What is asked of a training run, and the record that it leaves."""

import shlex
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from explorer.errors import UserError
from models.registry import MODELS, model_info
from models.settings import Settings, suggest

LARGEST_SEED = 2**32 - 1


class Request(BaseModel):
    """With a dataset version, this decides a run's result. Make one with `of`, which checks it."""

    model_config = ConfigDict(frozen=True)

    model: str
    settings: dict[str, Any]
    """Every setting, defaults included, so that a later change of a default does not change what was run."""
    protocol: str = "random"
    seed: int = 0
    device: str = "cpu"

    @classmethod
    def of(
        cls,
        model: str,
        settings: Mapping[str, Any] | None = None,
        protocol: str = "random",
        seed: int = 0,
        device: str = "cpu",
    ) -> Self:
        from models.evaluation.splits import PROTOCOLS

        about = model_info(model)
        if protocol not in PROTOCOLS:
            raise UserError(f"Unknown protocol '{protocol}'. {suggest(protocol, PROTOCOLS)}")
        if about.is_embedding and protocol == "paper":
            protocol = "random"
        if about.is_embedding and protocol not in ("random", "none"):
            raise UserError(f"{model} splits facts, not ratings. Its protocol is random (8:1:1) or none.")
        if not 0 <= seed <= LARGEST_SEED:
            raise UserError(f"The seed must be a whole number from 0 to {LARGEST_SEED}.")
        parsed = about.settings.parse(settings).model_dump()
        return cls(model=model, settings=parsed, protocol=protocol, seed=seed, device=device)

    @property
    def is_embedding(self) -> bool:
        return MODELS[self.model].is_embedding

    @property
    def main_metric(self) -> str:
        return "mrr" if self.is_embedding else "ndcg@10"

    def parsed_settings(self) -> Settings:
        return model_info(self.model).settings.parse(self.settings)

    def changed_settings(self) -> dict[str, Any]:
        defaults = model_info(self.model).settings().model_dump()
        return {name: value for name, value in self.settings.items() if defaults.get(name) != value}

    def but(self, settings: Mapping[str, Any], protocol: str | None = None) -> Self:
        return self.of(self.model, {**self.settings, **settings}, protocol or self.protocol, self.seed, self.device)

    def command(self, dataset: str) -> str:
        settings = [word for name, value in self.changed_settings().items() for word in ("--set", f"{name}={value}")]
        options = [word for name, value in self._options().items() for word in (f"--{name}", str(value))]
        return shlex.join(["reelgraph", "train", self.model, f"--dataset={dataset}", *settings, *options])

    def python(self, dataset: str) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._options().items())
        return (
            "from explorer.actions import training\nfrom explorer.data import store\n\n"
            f"run = training.train(store.find({dataset!r}), {self.model!r}, {self.changed_settings()!r}{options})"
        )

    def _options(self) -> dict[str, Any]:
        return self.model_dump(exclude={"model", "settings"}, exclude_defaults=True)


class Run(BaseModel):
    """`metrics`, `intervals` and `counts` each hold `valid` and `test`."""

    model_config = ConfigDict(frozen=True)

    id: str
    request: Request
    version: str
    created: float
    metrics: dict[str, dict[str, float]]
    intervals: dict[str, dict[str, tuple[float, float]]]
    counts: dict[str, dict[str, int]]
    seconds: dict[str, float]
    curve: list[dict[str, Any]]
    kept_epoch: int | None
    notes: list[str]
    checksums: dict[str, int] = {}
    breakdowns: dict[str, list[dict[str, Any]]] = {}
    """Test accuracy by `relation`, or by user `activity` and item `popularity`."""
    baseline: float | None = None
    """What `popular` scores on the curve's sample of validation users."""
    embedding: str | None = None
    """The run whose vectors this one holds a copy of."""
    has_vectors: bool = False
    stopped: bool = False
    refit_of: str | None = None
    """The run that was trained again on all ratings to make this one, and whose metrics these are."""
    name: str = ""

    @property
    def title(self) -> str:
        return self.name or f"{MODELS[self.request.model].title} {self.id[-4:]}" + (" (refit)" if self.refit_of else "")

    @property
    def split(self) -> tuple[str, str, int, bool]:
        """Runs can be compared only if this is the same."""
        return self.version, self.request.protocol, self.request.seed, self.request.is_embedding

    @property
    def can_be_refitted(self) -> bool:
        return not (self.request.is_embedding or self.request.protocol == "none" or self.refit_of)

    def score(self, part: str = "valid") -> float | None:
        return self.metrics[part].get(self.request.main_metric)
