"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import sys

import pytest

from explorer.__main__ import main
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def commands(page, language):
    lines = (line for block in blocks(page, language) for line in block.splitlines())
    return [shlex.split(line, comments=True) for line in lines if line.startswith("reelgraph ")]


def printed_by(command, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", command)
    with pytest.raises(SystemExit) as ended:
        main()
    printed = capsys.readouterr()
    assert (bool(ended.value.code), bool(printed.out)) == (False, True), f"{command}: {printed.err}"
    return printed.out


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[] if page.name == "commands.md" else [pytest.mark.long])
        for page in PAGES
        if commands(page, "bash") or blocks(page, "python")
    ],
)
def test_the_commands_and_the_python_run(page, home, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "benchmarks" / "settings", "benchmarks/settings")
    for command in commands(page, "bash"):
        printed_by(command, monkeypatch, capsys)
    for program in blocks(page, "python"):
        exec(program, {})
        assert capsys.readouterr().out


def test_commands_that_need_your_own_files_or_servers_name_real_options(monkeypatch, capsys):
    shown = [command for page in PAGES for command in commands(page, "text")]
    assert shown
    for command in shown:
        known = re.findall(r"--[\w-]+", printed_by([*command[:2], "--help"], monkeypatch, capsys))
        assert {word for word in command if word.startswith("--")} <= set(known)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if heading:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}
