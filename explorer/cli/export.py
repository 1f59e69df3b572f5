"""`reelgraph export`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from explorer.cli.common import DatasetOption, JsonOption, out, print_json
from explorer.errors import UserError

FORMATS: tuple[Any, ...] = ("owl", "csv", "triples")


def export(
    to: Annotated[
        Path | None, typer.Argument(help="A folder, or a pack's file. Default: named after the dataset.")
    ] = None,
    formats: Annotated[
        list[str] | None, typer.Option("--format", metavar="owl|csv|triples", help="Repeatable. Default: all three.")
    ] = None,
    instances: Annotated[bool, typer.Option("--instances", help="Put the nodes and facts in the OWL file.")] = False,
    seed: Annotated[int, typer.Option(min=0, help="For the 8:1:1 split of the triples.")] = 0,
    pack: Annotated[
        bool, typer.Option("--pack", help="One file with the dataset, its runs, maps and stories.")
    ] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite files that exist.")] = False,
    dataset: DatasetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the ontology and the graph for other tools, or pack a dataset for another machine."""
    from explorer.actions import exports
    from explorer.data import store

    if unknown := set(formats or ()) - set(FORMATS):
        raise UserError(f"There is no format “{min(unknown)}”. The formats are: {', '.join(FORMATS)}.")
    if pack and (formats or instances):
        raise UserError("A pack holds everything, so --pack takes neither --format nor --instances.")
    info = store.find(dataset)
    if pack:
        paths = [exports.write_pack(info, to or Path(), replace=replace)]
    else:
        folder = to or Path(f"{exports.file_stem(info)}-export")
        chosen = [name for name in FORMATS if not formats or name in formats]
        paths = exports.write_files(info, folder, chosen, instances=instances, seed=seed, replace=replace)
    if as_json:
        print_json({"dataset": info.name, "files": list(map(str, paths))})
    else:
        out.print("\n".join(map(str, paths)))
