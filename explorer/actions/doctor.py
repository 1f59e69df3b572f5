"""A check-up of the installation, the workspace and the database."""

import platform
import shutil
from dataclasses import dataclass
from importlib import metadata

from explorer.actions import graph
from explorer.actions.access import owner_only
from explorer.data import store, workspace
from explorer.errors import EXPECTED_ERRORS
from explorer.runs import store as runs

LIBRARIES = ("streamlit", "torch", "neo4j", "arcadedb-embedded", "umap-learn", "pandas", "plotly", "pyvis")
LEAST_FREE_BYTES = 200e6


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


@owner_only
def examine(dataset: str | None = None) -> list[Check]:
    system = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    checks = [Check("versions", True, ", ".join([_version("reelgraph"), system, *map(_version, LIBRARIES)])), _device()]
    try:
        checks += _workspace()
        health = graph.health(store.find(dataset))
        checks.append(Check("database", health.ok, health.message))
    except EXPECTED_ERRORS as error:
        checks.append(Check("workspace", False, str(error)))
    return checks


def _version(package: str) -> str:
    return f"{package} {next((found.version for found in metadata.distributions(name=package)), 'not installed')}"


def _device() -> Check:
    import torch

    cards = [f"cuda:{number} ({torch.cuda.get_device_name(number)})" for number in range(torch.cuda.device_count())]
    return Check(
        "device", True, ", ".join([f"cpu ({torch.get_num_threads()} threads)", *(cards or ["no CUDA device"])])
    )


def _workspace() -> list[Check]:
    home = workspace.home()
    free = shutil.disk_usage(home).free
    checks = [
        Check("workspace", free > LEAST_FREE_BYTES, f"{home}, format {workspace.FORMAT}, {free / 1e9:.1f} GB free")
    ]
    for info in store.list_datasets():
        problems = runs.damaged(info)
        try:
            store.load(info)
        except EXPECTED_ERRORS as error:
            problems.insert(0, str(error))
        detail = " ".join(problems) or f"{info.summary}; runs: {len(runs.list_runs(info))}"
        checks.append(Check(f"dataset {info.name}", not problems, detail))
    return checks + [Check("dataset", False, problem) for problem in store.damaged()]
