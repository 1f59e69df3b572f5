"""Reelgraph's own browser components. Each is a script and a style sheet of one name in `assets`."""

from functools import cache
from pathlib import Path

import jinja2
import streamlit as st
from streamlit.components.v2.types import ComponentRenderer


@cache
def asset(name: str) -> str:
    return (Path(__file__).with_name("assets") / name).read_text(encoding="utf-8")


@cache
def template(name: str) -> jinja2.Template:
    return jinja2.Template(asset(name), autoescape=True)


@cache
def component(name: str) -> ComponentRenderer:
    return st.components.v2.component(name, js=asset(f"{name}.js"), css=asset(f"{name}.css"), isolate_styles=False)
