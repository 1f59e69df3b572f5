from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from explorer.cli.common import DatasetOption, JsonOption, err, harmless, out, print_json, progress_bar
from explorer.errors import UserError

if TYPE_CHECKING:
    from explorer.data.store import DatasetInfo
    from explorer.recommend.cards import Card
    from explorer.recommend.lists import Options
    from explorer.runs.run import Run


def recommend(
    who: Annotated[list[str] | None, typer.Argument(metavar="[USER]", help="A user's id.")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="A list for every user.")] = False,
    like: Annotated[
        list[str] | None, typer.Option(metavar="TITLE...", help="A list for a guest who likes these titles or ids.")
    ] = None,
    run: Annotated[str | None, typer.Option(help="A run's id or name. Default: the starred, else the latest.")] = None,
    count: Annotated[int, typer.Option("-n", min=1, help="The length of a list.")] = 10,
    explain: Annotated[bool, typer.Option("--explain", help="Give each item's reason and paths.")] = False,
    among: Annotated[Path | None, typer.Option(help="A file of item ids to choose from.")] = None,
    output: Annotated[Path | None, typer.Option(help="With --all: write a .csv or .parquet file.")] = None,
    dataset: DatasetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Recommend items that a user has not rated."""
    from explorer.actions import recommending
    from explorer.data import store, workspace

    words = who or []
    if bool(like) + everyone + (0 if like else len(words)) != 1:
        raise UserError("Name one user, or give --all, or --like with titles.")
    if output and (explain or not everyone):
        raise UserError("--output goes with --all, and without --explain.")
    info = store.find(dataset)
    if like:
        profiles = [recommending.guest(info, [*like, *words])]
    else:
        users = [recommending.find(info, word, info.ontology.user.label) for word in words]
        profiles = [recommending.Profile(user) for user in users or store.load(info).users["id"]]
    options = recommending.Options(among=recommending.read_item_ids(info, among) if among else None)
    chosen = _run(info, run)
    if output:
        table = recommending.all_lists(info, chosen, count, options)
        workspace.write_bytes(output, recommending.as_file(table, output.suffix))
        print_json({"file": str(output), "rows": len(table)}) if as_json else out.print(f"Wrote {output}.")
        return
    if everyone and not explain:
        lists = _all_at_once(info, chosen, count, options)
    else:
        lists = {}
        with progress_bar() as show:
            for profile in profiles:
                show("Scoring", len(lists) / len(profiles))
                cards = recommending.recommend(info, chosen, profile, options, count, explain=explain or as_json).cards
                lists[profile.user] = [_entry(info, card) for card in cards]
    print_json([{"user": user, "items": items} for user, items in lists.items()]) if as_json else _print(lists, count)


def _run(info: "DatasetInfo", name: str | None) -> "Run":
    from explorer.actions import runs, training

    if found := runs.find(info, name) if name else runs.default_recommender(info):
        return found
    err.print(f"“{info.name}” has no recommender yet, so {training.DEFAULT_RECOMMENDER} is trained first.")
    with progress_bar() as show:
        return training.train(info, training.DEFAULT_RECOMMENDER, watcher=training.Watcher(show))


def _all_at_once(
    info: "DatasetInfo", run: "Run", count: int, options: "Options"
) -> dict[str | None, list[dict[str, Any]]]:
    from explorer.actions import recommending
    from explorer.data import store

    table = recommending.all_lists(info, run, count, options)
    lists: dict[str | None, list[dict[str, Any]]] = {user: [] for user in store.load(info).users["id"]}
    for user, item, title, score in zip(
        *(table[name].tolist() for name in ("user", "item", "title", "score")), strict=True
    ):
        lists[user].append({"id": item, "title": title, "score": score, "reason": None})
    return lists


def _entry(info: "DatasetInfo", card: "Card") -> dict[str, Any]:
    from dataclasses import asdict

    from explorer.data import store

    reason = card.reason and asdict(card.reason)
    if reason:
        nodes = store.load(info).nodes[["kind", "id", "name"]]
        reason["paths"] = [nodes.loc[path].to_dict("records") for path in reason["paths"]]
    return {"id": card.id, "title": card.title, "year": card.year, "score": card.score, "reason": reason}


def _print(lists: dict[str | None, list[dict[str, Any]]], count: int) -> None:
    lines = []
    for user, items in lists.items():
        lines.append("For a guest:" if user is None else f"For user {user}:")
        for number, item in enumerate(items, start=1):
            year = f" ({item['year']})" if item.get("year") else ""
            lines.append(f"{number:>4}. {item['title']}{year}  [id {item['id']}, score {item['score']:.3g}]")
            if reason := item["reason"]:
                lines.append(f"      {reason['text']}")
                lines += ["        " + " – ".join(node["name"] for node in path) for path in reason["paths"]]
        if len(items) < count:
            lines.append(f"      Only {len(items)} are left to choose from.")
    print(harmless("\n".join(lines)))
