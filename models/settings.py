"""How a model declares its settings. Sliders, `--set`, checks, sweeps and the reference all read the declaration."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from models.errors import ModelError

Kind = Literal["int", "float", "bool", "choice", "text"]
GraphMode = Literal["real", "shuffled", "none"]
_KINDS: dict[type, Kind] = {int: "int", float: "float", bool: "bool", str: "text"}


def setting(
    default: Any,
    help: str,
    low: float | None = None,
    high: float | None = None,
    *,
    log: bool = False,
    main: bool = False,
    sweep: tuple[float, float] | None = None,
) -> Any:
    """Declare a setting. `main` ones are shown first; `sweep` is the range that a search tries by default."""
    extra: dict[str, Any] = {"low": low, "high": high, "log": log, "main": main, "sweep": sweep}
    return Field(default, description=help, ge=low, le=high, json_schema_extra=extra)


@dataclass(frozen=True)
class SettingInfo:
    name: str
    kind: Kind
    default: Any
    help: str
    choices: tuple[str, ...]
    optional: bool  # may be None, which the help line explains
    low: float | None
    high: float | None
    log: bool
    main: bool
    sweep: tuple[float, float] | None

    @property
    def allowed(self) -> str:
        """The values it takes, in words."""
        if self.kind in ("int", "float"):
            return f"a {'whole ' if self.kind == 'int' else ''}number from {self.low:.10g} to {self.high:.10g}"
        return {"bool": "true or false", "text": "text"}.get(self.kind, "one of " + ", ".join(self.choices))


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
    presets: ClassVar[dict[str, dict[str, Any]]] = {}

    @classmethod
    def describe(cls) -> list[SettingInfo]:
        """Every setting, the main ones first."""
        return sorted((cls._describe(name) for name in cls.model_fields), key=lambda info: not info.main)

    @classmethod
    def parse(cls, values: Mapping[str, Any] | None = None, preset: str | None = None) -> Self:
        """Settings from typed or string values laid over a preset, which `values` may also name as `preset`."""
        given = dict(values or {})
        preset = given.pop("preset", preset)
        if preset not in (None, "default", *cls.presets):
            raise ModelError(f"Unknown preset '{preset}'. {suggest(str(preset), ['default', *cls.presets])}")
        for name, value in given.items():
            if name not in cls.model_fields:
                raise ModelError(f"Unknown setting '{name}'. {suggest(name, cls.model_fields)}")
            if cls._describe(name).optional and str(value).lower() in ("", "none", "auto"):
                given[name] = None
        try:
            return cls(**{**cls.presets.get(preset or "", {}), **given})
        except ValidationError as error:
            first = error.errors()[0]
            info = cls._describe(str(first["loc"][0]))
            raise ModelError(f"{info.name} must be {info.allowed}, not {first['input']}.") from None

    @classmethod
    def _describe(cls, name: str) -> SettingInfo:
        field = cls.model_fields[name]
        options = get_args(field.annotation)
        is_choice = get_origin(field.annotation) is Literal
        kind = "choice" if is_choice else _KINDS[options[0] if options else field.annotation]  # type: ignore[index]
        extra: Any = field.json_schema_extra
        choices = options if is_choice else ()
        return SettingInfo(name, kind, field.default, field.description or "", choices, type(None) in options, **extra)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence with the nearest known name, or with all of them."""
    known = list(known)
    nearest = difflib.get_close_matches(name.lower(), known, n=1)
    if nearest:
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(known)}." if known else "There are none to choose from."


# Settings that several models share have one name, range and meaning.


def dim(default: int) -> Any:
    return setting(default, "Length of each learned vector.", 2, 1024, log=True, main=True, sweep=(16, 256))


def epochs(default: int) -> Any:
    return setting(default, "Passes over the training data.", 1, 2000, log=True, main=True)


def learning_rate(default: float) -> Any:
    sweep = (default / 5, default * 5)
    return setting(default, "Size of each training step.", 1e-5, 10, log=True, main=True, sweep=sweep)


def batch_size(unit: str) -> Any:
    return setting(None, f"{unit} in each training step. Unset, it grows with the data.", 1, 1_000_000, log=True)


def negatives(default: int, help: str, low: int = 1, high: int = 256) -> Any:
    return setting(default, help, low, high, log=low > 0)


def liked_from() -> Any:
    return setting(None, "Lowest rating that trains as liked. Unset, the dataset's own threshold.", 0, 100)


def graph() -> Any:
    return setting("real", "The real graph, or a control: its facts dealt to the wrong items, or no graph.")


def optimizer() -> Any:
    return setting("adam", "Adam with a falling rate, Adam at a fixed rate, or plain SGD on the summed loss.")


Optimizer = Literal["adam", "adam-fixed", "sgd"]


class GradientSettings(Settings):
    """What the training loop reads."""

    epochs: int = epochs(20)
    learning_rate: float = learning_rate(0.01)
    optimizer: Optimizer = optimizer()


class VectorSettings(Settings):
    """For recommenders that build on an embedding of the graph."""

    dim: int = dim(64)
    graph: GraphMode = graph()
    embedding: str | None = setting(None, "Run id of the embedding to use. Unset, one is reused or trained.")
    embedding_model: Literal["transe", "transe-improved"] = setting(
        "transe", "The embedding to train if none is named."
    )
