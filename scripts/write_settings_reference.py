"""Writes docs/settings.md from the models' declarations: python scripts/write_settings_reference.py"""

from pathlib import Path

from models.registry import MODELS, ModelInfo

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
HEAD = """# Settings of every model

Pass a setting as `reelgraph train MODEL --set NAME=VALUE`, or move its slider on the Train page. A preset is a named
group of values: `--set preset=paper`. [Models](models.md) says what each model does.

`python scripts/write_settings_reference.py` writes this page from the declarations in `models/`.
"""


def shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "unset" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def section(about: ModelInfo) -> str:
    declared = about.settings
    lines = [
        f"## {about.name}",
        "",
        about.summary,
        "",
        "| Setting | Default | Allowed | Meaning |",
        "|---|---|---|---|",
    ]
    lines += [f"| `{it.name}` | {shown(it.default)} | {it.allowed} | {it.help} |" for it in declared.describe()]
    if declared.presets:
        lines += ["", "| Preset | Values |", "|---|---|"]
    for name, values in declared.presets.items():
        lines.append(f"| `{name}` | {', '.join(f'`{key}={shown(value)}`' for key, value in values.items())} |")
    return "\n".join(lines) + "\n"


def reference() -> str:
    return "\n".join([HEAD, *map(section, MODELS.values())])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
