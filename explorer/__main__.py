"""`reelgraph`: the app when called alone, and otherwise a command."""

from typing import Annotated

import typer

from explorer.cli.main import run


def launch(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="The app's port. Default: a free one.")] = None,
    share: Annotated[bool, typer.Option("--share", help="Let colleagues look, view-only, with a secret link.")] = False,
    address: Annotated[str | None, typer.Option(help="With --share: the one address to listen on.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in the browser.")] = True,
) -> None:
    """A visual explorer for knowledge-graph recommenders. Without a command, it opens the app."""
    if context.invoked_subcommand is None:
        if address and not share:
            raise typer.BadParameter("--address goes with --share. Otherwise the app listens on this machine only.")
        from explorer.ui import server

        if share:
            server.share(port, address, open_browser=browser)
        else:
            server.start(port, open_browser=browser)


def main() -> None:
    run(launch)


if __name__ == "__main__":
    main()
