"""What the reader has chosen. It follows them from page to page, and the address bar reproduces it.

Shared names: `node` (the selected node's key), `user` (a user id), `run` (a run id) and `dataset` (its name).
"""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import streamlit as st

# For a widget whose value survives a page switch and is written to the address.
KEPT: dict[str, Any] = {"persist_state": "session", "bind": "query-params"}

SHARED = ("node", "user", "run")


def recall(name: str, default: str | None = None) -> str | None:
    """The choice made in this tab, else the one in the address, else `default`."""
    chosen = _chosen()
    value = chosen[name] if name in chosen else st.query_params.get(name)
    remember(name, value)
    return default if value is None else value


def remember(name: str, value: str | None) -> None:
    _chosen()[name] = value
    # Each write to the address is a message to the browser and a history entry, so write only changes.
    if value is None:
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != value:
        st.query_params[name] = value


def choose(
    widget: Callable[..., object],
    label: str,
    name: str,
    options: Mapping[str, str],
    default: str | None = None,
    **more: Any,
) -> str:
    """A selectbox, radio or the like, over values with their labels. The address holds the value, not the label."""
    value = next(each for each in (recall(name), default, *options) if each is not None and each in options)
    # The browser knows an option by its label, so a widget whose option was renamed would lose it.
    renamed = st.session_state.get(f"labels of {name}", options).get(value, options[value]) != options[value]
    st.session_state[f"labels of {name}"] = options
    binding = showing(f"choice-{name}", value, lambda chosen: remember(name, chosen), anew=renamed)
    widget(label, list(options), format_func=options.get, **binding, **more)
    return value


def showing(name: str, value: object, on_change: Callable[[Any], object], *, anew: bool = False) -> dict[str, Any]:
    """The key and callback for a widget that shows a value kept elsewhere, and reports the reader's changes.

    When the value changes from elsewhere, the widget is replaced and the old one is no longer heard. A page that
    follows a job keeps sending the state that it last saw, which Streamlit takes for the reader changing it back.
    """
    state = st.session_state
    generations = state.setdefault("generations", {})
    if state.get(f"{name}-{generations.setdefault(name, 0)}", value) != value or anew:
        generations[name] += 1
    generation = generations[name]
    key = f"{name}-{generation}"
    if key not in state:
        state[key] = value

    def changed() -> None:
        if generations[name] == generation:
            on_change(state[key])

    return {"key": key, "on_change": changed}


def go(page: str, **choices: str | None) -> NoReturn:
    """Opens a page, such as "Paths", with these choices made."""
    _chosen().update(choices)
    st.switch_page(script_of(page))


def switch_dataset(name: str) -> None:
    """Forgets every choice, since they all named things in the previous dataset."""
    st.query_params.clear()
    st.session_state.clear()
    remember("dataset", name)


def script_of(page: str) -> str:
    return "streamlit_app.py" if page == "Home" else f"pages/{page}.py"


def _chosen() -> dict[str, str | None]:
    if "chosen" not in st.session_state:
        # The page that a link opens may not ask for these, but the next one will.
        st.session_state["chosen"] = {name: st.query_params[name] for name in SHARED if name in st.query_params}
    chosen: dict[str, str | None] = st.session_state["chosen"]
    return chosen
