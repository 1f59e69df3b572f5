from typing import Annotated

import typer

from explorer.cli.common import DatasetOption, JsonOption, out, print_json, print_table, progress_bar
from explorer.cli.training_options import DeviceOption


def reproduce(
    tables: Annotated[
        list[str] | None,
        typer.Argument(help="Tables 2 and 4 to 8, figures 11, 12 and 15, or graph, in order of running. Default: all."),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="A fifth of the epochs, fewer sizes and one seed.")] = False,
    seeds: Annotated[int | None, typer.Option(min=1, max=20, help="How many seeds. Default: 3, or 1 if quick.")] = None,
    jobs: Annotated[int, typer.Option(min=1, max=256, help="Experiments to run at once, each in a process.")] = 1,
    show: Annotated[bool, typer.Option("--show", help="Print what has been measured, and run nothing.")] = False,
    device: DeviceOption = "cpu",
    dataset: DatasetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run the paper's experiments again and print our figures beside its own. The same command resumes."""
    from explorer.actions import papers
    from explorer.data import store

    info, study = store.find(dataset), papers.Study(tables or (), quick, seeds)
    if not show:
        with progress_bar() as report:
            papers.reproduce(info, study, report, device, jobs)
    results = study.results(info)
    if as_json:
        about = {"dataset": info.name, "quick": quick, "seeds": study.n_seeds, "missing": len(study.missing(info))}
        print_json(about | {"tables": [each.as_json() for each in results]})
        return
    out.print(f"Ours are on {info.name}{', in quick mode' * quick}. The paper's are on MovieLens 1M.")
    for each in results:
        out.print("", each.table.title, f"{each.table.measure}. {each.table.about}".removeprefix(". "), sep="\n")
        columns = each.as_text()
        print_table(list(columns), zip(*columns.values(), strict=True))
