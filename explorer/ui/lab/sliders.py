"""Controls for any model, made from its declared settings."""

import json
from collections.abc import Iterable
from typing import Any

import streamlit as st

from explorer.actions import runs
from explorer.data.store import DatasetInfo
from explorer.errors import EXPECTED_ERRORS
from explorer.runs.run import LARGEST_SEED, Request
from explorer.runs.training import DEFAULT_RECOMMENDER
from explorer.ui import selection
from explorer.ui.run_choice import run_labels
from explorer.ui.selection import KEPT
from explorer.ui.text import plain
from models.evaluation.splits import PROTOCOLS
from models.registry import MODELS, ModelInfo, model_info
from models.settings import SettingInfo

AUTO = "auto"


def choose_model(info: DatasetInfo, models: Iterable[ModelInfo] = MODELS.values()) -> str:
    usable = {about.name: about.title for about in models if info.counts["facts" if about.is_embedding else "ratings"]}
    return selection.choose(st.selectbox, "Model", "model", usable, DEFAULT_RECOMMENDER)


def settings_of(model: str) -> dict[str, Any]:
    """Where this reader left the model's sliders."""
    try:
        return Request.of(model, dict(json.loads(selection.recall(model) or "{}"))).settings
    except (*EXPECTED_ERRORS, ValueError, TypeError):
        st.toast("The settings in this address cannot be used, so these are the defaults.")
        selection.remember(model, None)
        return Request.of(model).settings


def set_sliders(model: str, settings: dict[str, Any]) -> None:
    changed = Request.of(model, settings).changed_settings()
    selection.remember(model, json.dumps(changed, separators=(",", ":")) if changed else None)


def current_request(model: str) -> Request:
    """The request that the Train page's controls stand at."""
    protocol = selection.recall("protocol") or "random"
    protocol = protocol if protocol in _protocols(model) else "random"
    state = st.session_state
    return Request.of(model, settings_of(model), protocol, state.get("seed", 0), state.get("device", "cpu"))


def sliders(info: DatasetInfo, model: str) -> Request:
    declared, values = model_info(model).settings, settings_of(model)
    presets = {name: declared.parse(preset=name).model_dump() for name in ("default", *declared.presets)}
    if len(presets) > 1:
        preset = next((name for name, settings in presets.items() if settings == values), None)
        binding = selection.showing("preset", preset, lambda name: set_sliders(model, presets[name or "default"]))
        st.pills("Preset", presets, label_visibility="collapsed", **binding)
    for setting in declared.describe():
        if setting.main:
            _control(info, model, setting, values)
    with (more := st.expander("More settings", key="more-settings", on_change="rerun")):
        for setting in declared.describe():
            if more.open and not setting.main:
                _control(info, model, setting, values)
    with st.expander("Split, seed and device"):
        protocols = _protocols(model)
        st.caption(
            protocols[selection.choose(st.selectbox, "Protocol", "protocol", {name: name for name in protocols})]
        )
        st.number_input("Seed", 0, LARGEST_SEED, key="seed", help="Decides the split and the training.", **KEPT)
        st.selectbox("Device", ["cpu", "cuda"], key="device", help="cuda needs an NVIDIA GPU.", **KEPT)
    return current_request(model)


def label_of(name: str) -> str:
    return {"dim": "Dimensions"}.get(name, name.replace("_", " ").capitalize())


def stops(setting: SettingInfo, *also: Any) -> list[Any]:
    """Round values across a number's range: even steps, or on a log scale if it is declared so."""
    assert setting.low is not None and setting.high is not None
    low, high = setting.low, setting.high
    if setting.log and setting.kind == "int":
        grid: list[float] = [
            *(m * 2**e for e in range(21) for m in (1, 3)),
            *(m * 10**e for e in range(7) for m in (1, 2, 5)),
        ]
    elif setting.log:
        grid = [float(f"{m}e{e}") for e in range(-9, 9) for m in (1, 1.5, 2, 3, 5, 7)]
    else:
        step = next(s for e in range(-3, 7) for m in (1, 2.5, 5) if (high - low) / (s := m * 10.0**e) <= 50)
        step = max(round(step), 1) if setting.kind == "int" else step
        grid = [round(low + step * count, 6) for count in range(int((high - low) / step) + 1)]
    cast = int if setting.kind == "int" else float
    return sorted({cast(value) for value in (*grid, low, high, *also) if value is not None and low <= value <= high})


def number_text(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}"


def _control(info: DatasetInfo, model: str, setting: SettingInfo, values: dict[str, Any]) -> None:
    value = values[setting.name]
    common: dict[str, Any] = {"help": plain(setting.help)} | selection.showing(
        f"setting-{model}-{setting.name}",
        AUTO if value is None else value,
        lambda moved: set_sliders(model, settings_of(model) | {setting.name: moved}),
    )
    label, auto = label_of(setting.name), [AUTO] * setting.optional
    if setting.kind == "bool":
        st.toggle(label, **common)
    elif setting.kind == "choice":
        st.selectbox(label, setting.choices, **common)
    elif setting.name == "embedding":
        labels = run_labels(info, [run for run in runs.list_runs(info) if run.request.is_embedding])
        st.selectbox(
            label, dict.fromkeys([AUTO, *labels, value or AUTO]), format_func=lambda id_: labels.get(id_, id_), **common
        )
    elif setting.kind == "text":
        st.text_input(label, **common)
    elif setting.name == "liked_from":
        near = {info.liked_from * share for share in (0.25, 0.5, 0.75, 0.875, 1, 1.125, 1.25)} | {
            value or info.liked_from
        }
        st.select_slider(
            label,
            [AUTO, *sorted(each for each in near if each <= (setting.high or 0))] + [value] * (value == 0),
            format_func=number_text,
            **common,
        )
    else:
        st.select_slider(label, [*auto, *stops(setting, value, setting.default)], format_func=number_text, **common)


def _protocols(model: str) -> dict[str, str]:
    if model_info(model).is_embedding:
        return {
            "random": "Facts split 8:1:1, and then trained again on all.",
            "none": "All facts. Nothing is measured.",
        }
    return PROTOCOLS
