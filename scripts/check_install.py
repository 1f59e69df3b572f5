"""Installs Reelgraph from its wheel and from its git URL, and uses each in a folder with its own `models` and `pages`.

The new environments borrow this one's libraries, because torch alone can take gigabytes.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from tests.browser import driving  # noqa: E402


def output_of(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def install(source: str, folder: Path) -> str:
    venv.create(folder, with_pip=False)
    paths = sysconfig.get_paths("venv", vars={"base": str(folder), "platbase": str(folder)})
    python = shutil.which("python", path=paths["scripts"]) or ""
    output_of(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source)
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    location = output_of(python, "-P", "-c", "import explorer; print(explorer.__file__)")
    assert location.startswith(paths["purelib"]), location
    return shutil.which("reelgraph", path=paths["scripts"]) or ""


def use(command: str, folder: Path) -> None:
    for name in ("models", "pages", "explorer"):
        (folder / name).mkdir(parents=True)
        (folder / name / "__init__.py").write_text("raise RuntimeError('this belongs to the user')")
    os.environ["REELGRAPH_HOME"] = str(folder / "workspace")
    path = json.loads(output_of(command, "path", "Cuba Gooding Jr.", "Keanu Reeves", "--json", cwd=folder))
    assert path["length"] >= 2, path
    with subprocess.Popen([command, "--no-browser"], cwd=folder, stdout=subprocess.PIPE, text=True) as app:
        try:
            assert app.stdout
            url = next(line for line in app.stdout if line.startswith("http")).strip()
            with driving.chromium() as browser:
                tab = driving.new_tab(browser)
                tab.goto(f"{url}/Recommend")
                expect(tab.locator(".rg-card").first).to_be_visible()
                driving.open_page(tab, "Graph")
                expect(tab.locator("canvas").first).to_be_visible()
        finally:
            app.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        output_of(sys.executable, "-m", "build", "--wheel", "--outdir", scratch, ROOT)
        sources = {"wheel": str(next(Path(scratch).glob("*.whl"))), "git": f"git+{ROOT.as_uri()}"}
        for name, source in sources.items():
            use(install(source, Path(scratch, f"{name}-environment")), Path(scratch, f"{name}-project"))
            print(f"Installed from {name}: the command and the app work.")


if __name__ == "__main__":
    main()
