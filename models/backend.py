"""Torch, imported on first use, so that a model's settings can be read and checked without it."""

import importlib
import os
from typing import TYPE_CHECKING, Any

from models.errors import ModelError

__all__ = ["functional", "resolve_device", "torch"]

TORCH_DEFAULTS = {
    # On Linux, huge pages make torch's large tensors quicker to allocate and to look up in.
    "THP_MEM_ALLOC_ENABLE": "1",
    # By default a thread spins for milliseconds while it waits for the others. When another program has one of the
    # cores, that keeps the awaited thread off the other, and training slows more than tenfold.
    "GOMP_SPINCOUNT": "1000",
}
os.environ.update({name: value for name, value in TORCH_DEFAULTS.items() if name not in os.environ})


class _OnFirstUse:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        value = getattr(importlib.import_module(self._module), name)
        setattr(self, name, value)
        return value


if TYPE_CHECKING:
    import torch
    from torch.nn import functional
else:
    torch = _OnFirstUse("torch")
    functional = _OnFirstUse("torch.nn.functional")


def resolve_device(name: str) -> "torch.device":
    """`auto` is the first CUDA device if there is one, else the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, number = name.partition(":")
    if name != "cpu" and not (kind == "cuda" and (number.isdigit() or name == "cuda")):
        raise ModelError(f"Unknown device '{name}'. Use cpu, cuda, cuda:N or auto.")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise ModelError(f"This machine has no usable device '{name}'. Use cpu.")
    return torch.device(name)
