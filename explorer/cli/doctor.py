from dataclasses import asdict

import typer

from explorer.cli.common import DatasetOption, JsonOption, print_json, print_table


def doctor(dataset: DatasetOption = None, as_json: JsonOption = False) -> None:
    """Report versions, the device, and the health of the database and the workspace."""
    from explorer.actions.doctor import examine

    checks = examine(dataset)
    healthy = all(check.ok for check in checks)
    if as_json:
        print_json({"ok": healthy, "checks": [asdict(check) for check in checks]})
    else:
        print_table(
            ["check", "state", ""], ([check.name, "ok" if check.ok else "PROBLEM", check.detail] for check in checks)
        )
    raise typer.Exit(0 if healthy else 1)
