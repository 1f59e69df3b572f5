"""`reelgraph path`."""

from typing import Annotated

import typer

from explorer.cli.common import DatasetOption, JsonOption, err, out, print_json, progress_bar


def path(
    start: Annotated[str, typer.Argument(metavar="A", help="A name, an id, or a key such as Movie:1101.")],
    end: Annotated[str, typer.Argument(metavar="B")],
    all_: Annotated[bool, typer.Option("--all", help="Every shortest path, not only the best.")] = False,
    types: Annotated[
        list[str] | None, typer.Option("--type", help="Follow only these relationship types. Default: the credits.")
    ] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Go round this node.")] = None,
    max_length: Annotated[int, typer.Option(help="The most steps.")] = 12,
    dataset: DatasetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the shortest paths between two things."""
    from explorer.actions import graph
    from explorer.data import store
    from explorer.data.dataset import split_key

    with progress_bar() as progress:
        found = graph.find_paths(
            store.find(dataset),
            start,
            end,
            types=[type_.strip() for listed in types or () for type_ in listed.split(",")],
            excluded=exclude or (),
            max_length=max_length,
            limit=graph.MOST_PATHS if all_ else 1,
            progress=progress,
        )
    if as_json:
        paths = [
            [dict(zip(("kind", "id", "name"), (*split_key(key), found.names[key]), strict=True)) for key in keys]
            for keys in found.paths
        ]
        about = {"length": found.length, "total": found.total, "paths": paths}
        print_json(about | {"sentences": found.sentences(), "cypher": found.cypher})
    else:
        out.print("\n".join([found.summary(), *found.sentences()]))
    if all_ and found.total > len(found.paths):
        err.print(f"Only the best {len(found.paths):,} of {found.total:,} paths are listed.")
