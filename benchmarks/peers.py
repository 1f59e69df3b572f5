"""Environments for the libraries that the benchmarks compare with. They live in .cache/ and share our torch."""

import hashlib
import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from typing import Any

from filelock import FileLock

from benchmarks.common import CACHE, ROOT
from models.backend import TORCH_DEFAULTS


def peer_python(name: str) -> Path:
    """The Python of an environment made from benchmarks/requirements/NAME.txt, installed on first use.

    The file pins what the peer adds to our packages or needs in another version. Ours come after those on its path.
    """
    requirements, folder = ROOT / "benchmarks" / "requirements" / f"{name}.txt", CACHE / "peers" / name
    places = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    python, stamp = Path(places["scripts"]) / "python", folder / "installed"
    wanted = hashlib.sha256(requirements.read_bytes()).hexdigest()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not stamp.exists() or stamp.read_text() != wanted:
            venv.create(folder, clear=True, with_pip=True)
            (Path(places["purelib"]) / "ours.pth").write_text(sysconfig.get_path("purelib") + "\n", encoding="utf-8")
            subprocess.run([python, "-m", "pip", "install", "-q", "-r", requirements], check=True, stdout=sys.stderr)
            stamp.write_text(wanted)
    return python


def run_peer(name: str, module: str, *arguments: object) -> Any:
    """Runs a module of this repository in a peer's environment, and reads the last line that it prints as JSON."""
    command = [peer_python(name), "-m", module, *map(str, arguments)]
    # PyKEEN trains faster without our defaults for torch, and RecBole with them. Each gets what suits it.
    unset = TORCH_DEFAULTS if name == "pykeen" else {}
    environment = {variable: value for variable, value in os.environ.items() if variable not in unset}
    printed = subprocess.run(command, cwd=ROOT, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(printed.splitlines()[-1])
