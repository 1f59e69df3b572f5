"""`reelgraph query`."""

from typing import Annotated

import typer

from explorer.cli.common import DatasetOption, JsonOption, err, out, print_json, print_table, progress_bar
from explorer.errors import UserError


def query(
    cypher: Annotated[str, typer.Argument(help="A read-only Cypher query.")],
    parameters: Annotated[str, typer.Option(metavar="JSON", help='Such as {"title": "Top Gun"}.')] = "{}",
    limit: Annotated[int, typer.Option(help="The most rows to read.")] = 10_000,
    timeout: Annotated[float, typer.Option(help="The most seconds that it may run.")] = 15,
    dataset: DatasetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a read-only Cypher query."""
    from explorer.actions import console
    from explorer.data import store
    from explorer.graph.console import cell_text, parse_parameters

    values = parse_parameters(parameters)
    with progress_bar() as progress:
        result = console.query(store.find(dataset), cypher, values, most_rows=limit, seconds=timeout, progress=progress)
    if result.notice and not result.rows:
        raise UserError(result.notice)
    if as_json:
        print_json({"columns": result.columns, "rows": result.rows, "cut": result.cut, "plan": result.plan})
    else:
        print_table(result.columns, ([cell_text(cell) for cell in row] for row in result.rows))
        if result.plan:
            out.print(result.plan)
    if result.notice:
        err.print(result.notice)
