"""Cards, lists, bars and curves are HTML, made and escaped here by the macros that reports use too."""

from functools import cache
from typing import Any

from explorer.ui.components import component, template


@cache
def macros() -> Any:
    return template("markup.html").module


def show_markup(html: str, key: str) -> None:
    component("markup")(key=key, data={"html": str(html)}, on_chosen_change=lambda: None)
