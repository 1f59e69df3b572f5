"""Reelgraph's own browser components. Each is a script and a style sheet of one name in `assets`."""

import importlib.util
from functools import cache
from pathlib import Path

import jinja2
import streamlit as st
from streamlit.components.v1 import declare_component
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


def library_file(package: str, path: str) -> Path:
    """A script that a Python package ships, found without importing the package."""
    spec = importlib.util.find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent / path


@st.cache_resource(show_spinner=False)
def library_url(package: str, path: str) -> str:
    """Has Streamlit serve such a script as a file, which the browser fetches once instead of with every drawing."""
    file = library_file(package, path)
    return f"component/{declare_component(package, path=file.parent).name}/{file.name}"
