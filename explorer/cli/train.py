from explorer.cli import training_options as options
from explorer.cli.common import DatasetOption, JsonOption, err, out, print_json, print_table, progress_bar
from explorer.cli.runs import describe


def train(
    model: options.ModelArgument,
    assignments: options.SetOption = None,
    file: options.FileOption = None,
    protocol: options.ProtocolOption = "random",
    seed: options.SeedOption = 0,
    device: options.DeviceOption = "cpu",
    dataset: DatasetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train a model, measure it and store the run."""
    from explorer.actions import training
    from explorer.data import store

    settings, info = options.settings_from(file, assignments), store.find(dataset)
    with progress_bar() as show:
        watcher = training.Watcher(show)
        run = training.train(info, model, settings, protocol=protocol, seed=seed, device=device, watcher=watcher)
    for note in run.notes:
        err.print(note)
    if as_json:
        print_json(describe(run, info))
        return
    out.print(f"Stored {run.id}, trained in {run.seconds['train']:.1f} s.")
    valid, test = run.metrics["valid"], run.metrics["test"]
    rows = [
        [
            name,
            f"{valid[name]:.4f}" if name in valid else "",
            f"{value:.4f}",
            "{:.4f} to {:.4f}".format(*run.intervals["test"][name]) if name in run.intervals["test"] else "",
        ]
        for name, value in test.items()
        if not name.endswith(("@50", "@100"))
    ]
    if rows:
        print_table(["metric", "validation", "test", "95% interval"], rows)
        out.print(
            "Test: " + ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in run.counts["test"].items())
        )
