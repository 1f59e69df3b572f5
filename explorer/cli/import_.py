"""`reelgraph import`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from explorer.cli.common import JsonOption, out, print_json, progress_bar
from explorer.errors import UserError

if TYPE_CHECKING:
    from explorer.data.store import DatasetInfo


def _file(what: str) -> Any:
    return typer.Option(metavar="FILE", help=what, show_default=False)


def import_(
    source: Annotated[
        str, typer.Argument(help="A zip, folder, table or pack; or ml-1m, ml-100k, ml-latest-small or neo4j.")
    ],
    name: Annotated[str | None, typer.Option(help="The dataset's name. Default: the source's.")] = None,
    items: Annotated[Path | None, _file("A catalogue: id, title, year, genres, authors and so on.")] = None,
    users: Annotated[Path | None, _file("Users with attributes such as age and occupation.")] = None,
    credits: Annotated[Path | None, _file("Item, role and name on each row, or Kaggle's TMDb credits.")] = None,
    facts: Annotated[Path | None, _file("Head, relation and tail on each row.")] = None,
    links: Annotated[Path | None, _file("IMDb and TMDb ids, as in MovieLens's links.csv.")] = None,
    map_: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="[TABLE.]FIELD=COLUMN",
            help="Choose a column, as in ratings.user=Customer; for neo4j, items=Movie.",
        ),
    ] = None,
    noun: Annotated[str | None, typer.Option(help="What an item is called, such as film or book.")] = None,
    liked_from: Annotated[float | None, typer.Option(help="The lowest rating that means liked.")] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="The decimal mark, if in doubt.")] = None,
    dates: Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="Day or month first, if in doubt.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace the dataset of that name.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Import ratings, a catalogue, credits or facts as a dataset."""
    if source == "neo4j" and not Path(source).exists():
        from explorer.actions.neo4j import import_neo4j

        with progress_bar() as progress:
            info = import_neo4j(name, replace, _chosen_columns(map_ or []).get("ratings", {}), progress)
        print_report(info, as_json)
        return
    from explorer.actions import datasets
    from explorer.data.sources import Source

    tables = {"items": items, "users": users, "credits": credits, "facts": facts, "links": links}
    files = Source(
        path=Path(source),
        tables={role: path for role, path in tables.items() if path},
        columns=_chosen_columns(map_ or []),
        noun=noun,
        liked_from=liked_from,
        decimal=decimal,
        dates=dates,
    )
    with progress_bar() as progress:
        info = datasets.import_dataset(files, name, replace=replace, progress=progress)
    print_report(info, as_json)


def print_report(info: "DatasetInfo", as_json: bool) -> None:
    from explorer.data import store

    report = store.report_of(info)
    if as_json:
        totals = {action: report.total(action) for action in ("skipped", "merged")}
        about = {"dataset": info.name, "version": info.version, "liked_from": info.liked_from}
        print_json({**about, **info.counts, **totals, "kinds": info.kind_counts, "report": report.model_dump()})
        return
    for file in report.read:
        used = ", ".join(field if field == column else f"{field} = {column}" for field, column in file.columns.items())
        unused = f"; not used: {', '.join(file.unused)}" if file.unused else ""
        out.print(f"Read {file.rows:,} rows of {file.role} from {file.file} ({used}{unused}).")
    for finding in report.findings:
        out.print(f"{finding.action.capitalize()} {finding.count:,}: {finding.reason} ({finding.where()}).")
    for note in report.notes:
        out.print(note)
    out.print(f"“{info.name}” has {info.summary}.")


def _chosen_columns(entries: list[str]) -> dict[str, dict[str, str]]:
    chosen: dict[str, dict[str, str]] = {}
    for entry in entries:
        if not (parsed := re.fullmatch(r"(?:(\w+)\.)?(\w+)=(.*)", entry)):
            raise UserError(f"--map takes TABLE.FIELD=COLUMN, such as ratings.user=Customer, not “{entry}”.")
        chosen.setdefault(parsed[1] or "ratings", {})[parsed[2]] = parsed[3].strip()
    return chosen
