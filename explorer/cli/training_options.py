"""The options that `train` and `sweep` share."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from explorer.errors import UserError

ModelArgument = Annotated[str, typer.Argument(help="A model's name, such as kg-bpr or transe.")]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting, or preset=paper. Repeatable.")
]
FileOption = Annotated[Path | None, typer.Option("--settings", help="A TOML file of settings, which --set overrides.")]
ProtocolOption = Annotated[str, typer.Option(help="random, temporal, cold-items, cold-users, paper, recbole or none.")]
SeedOption = Annotated[int, typer.Option(help="Decides the split and the training.")]
DeviceOption = Annotated[str, typer.Option(help="cpu, cuda, cuda:N or auto.")]


def settings_from(file: Path | None, assignments: list[str] | None) -> dict[str, Any]:
    try:
        settings = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file else {}
    except ValueError as error:
        raise UserError(f"{file} is not a TOML file of settings: {error}") from error
    return settings | pairs(assignments, "--set", "dim=32")


def pairs(assignments: list[str] | None, option: str, example: str) -> dict[str, str]:
    found = {}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"{option} takes a name and a value, such as {example}, not '{assignment}'.")
        found[name.strip()] = value.strip()
    return found
