"""`reelgraph enrich`."""

import os
import sys
from dataclasses import asdict
from typing import Annotated, Literal

import typer

from explorer.cli.common import DatasetOption, JsonOption, err, out, print_json, print_table, progress_bar
from explorer.errors import UserError

MISSES_SHOWN = 30


def enrich(
    service: Annotated[
        Literal["wikidata", "tmdb"], typer.Option("--from", help="TMDb needs your key, in TMDB_API_KEY or typed in.")
    ] = "wikidata",
    extras: Annotated[bool, typer.Option("--extras", help="Also fetch studios and countries.")] = False,
    accept_terms: Annotated[
        bool, typer.Option("--accept-terms", help="Accept TMDb's terms without being asked.")
    ] = False,
    dataset: DatasetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give films the directors, writers and cast that they lack. TMDb also has posters."""
    from explorer.actions import enrichment
    from explorer.data import store

    info = store.find(dataset)
    key = _tmdb_key(accept_terms) if service == "tmdb" else None
    with progress_bar() as progress:
        outcome = enrichment.enrich(info, service, key=key, extras=extras, progress=progress)
    if as_json:
        print_json({"dataset": info.name, **asdict(outcome)})
        return
    if outcome.misses:
        print_table(["id", "title", "reason"], [list(miss.values()) for miss in outcome.misses[:MISSES_SHOWN]])
    if outcome.unmatched > MISSES_SHOWN:
        out.print(f"--json lists the other {outcome.unmatched - MISSES_SHOWN:,}.")
    for note in outcome.notes:
        out.print(note)
    out.print(f"Films matched: {outcome.matched:,}. Unmatched: {outcome.unmatched:,}. Facts added: {outcome.facts:,}.")


def _tmdb_key(accepted: bool) -> str | None:
    from explorer.data.services import tmdb

    can_ask = sys.stdin.isatty()
    if not accepted and not can_ask:
        raise UserError(f"{tmdb.TERMS} To go on, add --accept-terms.")
    err.print(tmdb.TERMS)
    if not accepted:
        typer.confirm("Does your use keep to these terms?", abort=True, err=True)
    key = os.environ.get(tmdb.KEY_VARIABLE)
    return key if key or not can_ask else str(typer.prompt("TMDb key", hide_input=True, err=True))
