from typing import Annotated

import typer

from explorer.cli import training_options as options
from explorer.cli.common import DatasetOption, JsonOption, out, print_json, print_table, progress_bar
from explorer.errors import UserError


def sweep(
    model: options.ModelArgument,
    ranges: Annotated[
        list[str] | None,
        typer.Option("--range", metavar="KEY=LOW:HIGH", help="A setting to vary. Default: the model's main ones."),
    ] = None,
    trials: Annotated[int, typer.Option(help="The budget. Trials that an earlier call finished count.")] = 20,
    prune: Annotated[bool, typer.Option(help="End a trial early when it is below the median.")] = True,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on.")] = None,
    assignments: options.SetOption = None,
    file: options.FileOption = None,
    protocol: options.ProtocolOption = "random",
    seed: options.SeedOption = 0,
    device: options.DeviceOption = "cpu",
    dataset: DatasetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search for the best settings on validation data. The same command resumes an interrupted sweep."""
    from explorer.actions import sweeps
    from explorer.data import store
    from explorer.runs.run import Request
    from explorer.runs.training import Watcher

    info, fixed = store.find(dataset), options.settings_from(file, assignments)
    request = Request.of(model, fixed, protocol, seed, device)
    given = {name: _ends(text) for name, text in options.pairs(ranges, "--range", "dim=16:128").items()}
    usual = {name: ends for name, ends in sweeps.usual_ranges(model).items() if name not in fixed}
    with progress_bar() as show:
        done = sweeps.run(info, sweeps.plan(info, request, given or usual, trials, prune), Watcher(show), scheduler)
    if done.best is None:
        raise UserError(f"No trial ran to its end. {done.trials[-1].message}")
    command = request.but(done.best.settings).command(info.name)
    if as_json:
        found = done.model_dump(mode="json", include={"ranges", "trials"})
        print_json({"sweep": done.id, "best": done.best.model_dump(), "command": command, **found})
        return
    rows = (
        [
            number,
            trial.state,
            trial.score and f"{trial.score:.4f}",
            *(f"{trial.settings[name]:.4g}" for name in done.ranges),
        ]
        for number, trial in enumerate(done.trials, start=1)
    )
    print_table(["trial", "state", request.main_metric, *done.ranges], rows)
    out.print(f"To train the best: {command}")


def _ends(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(":"))
    except ValueError:
        raise UserError(f"A range is two numbers with a colon between them, such as 16:128, not '{text}'.") from None
    return low, high
