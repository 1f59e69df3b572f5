"""Cards, lists, bars and curves are HTML, made and escaped here by the macros that reports use too."""

from functools import cache
from typing import Any

import jinja2

from explorer.ui.components import asset, component


@cache
def macros() -> Any:
    return jinja2.Template(asset("markup.html"), autoescape=True).module


def show_markup(html: str, key: str) -> None:
    component("markup")(key=key, data={"html": str(html)}, on_chosen_change=lambda: None)
