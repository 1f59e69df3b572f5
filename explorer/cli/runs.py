from typing import TYPE_CHECKING, Any

from explorer.cli.common import DatasetOption, JsonOption, out, print_json, print_table

if TYPE_CHECKING:
    from explorer.data.store import DatasetInfo
    from explorer.runs.run import Run


def runs(dataset: DatasetOption = None, as_json: JsonOption = False) -> None:
    """List a dataset's stored runs, oldest first."""
    from explorer.actions.runs import list_runs, starred
    from explorer.data import store

    info = store.find(dataset)
    stored, star = list_runs(info), starred(info)
    if as_json:
        print_json([describe(run, info) | {"starred": run.id == star} for run in stored])
    elif not stored:
        out.print(f"“{info.name}” has no runs yet. Try: reelgraph train kg-bpr")
    else:
        rows = []
        for run in stored:
            scores = ("" if (score := run.score(part)) is None else f"{score:.4f}" for part in ("valid", "test"))
            marks = {"starred": run.id == star, "older data": run.version != info.version, "refit": run.refit_of}
            remarks = ", ".join(filter(None, [run.name, *(mark for mark, holds in marks.items() if holds)]))
            rows.append([run.id, run.request.protocol, run.request.seed, run.request.main_metric, *scores, remarks])
        print_table(["run", "protocol", "seed", "metric", "validation", "test", ""], rows)


def describe(run: "Run", info: "DatasetInfo") -> dict[str, Any]:
    details = run.model_dump(mode="json", exclude={"id", "request", "checksums"})
    about = {"dataset": info.name, "older_data": run.version != info.version}
    return {"run": run.id, **run.request.model_dump(mode="json"), **about, **details}
