"""The console sessions in the README and the docs are true."""

import re
import shlex

import pytest

from conftest import ROOT

PROMPT = "$ ./dev scytale "
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if PROMPT in page.read_text()], ids=lambda page: page.name
)
def test_sessions(shell, page):
    """`...` stands for any text."""
    for folder in ("benchmarks", "examples"):
        (shell.folder / folder).symlink_to(ROOT / folder)
    steps = re.findall(rf"(?ms)^{re.escape(PROMPT)}(.*?)\n(.*?)(?=^\$ |^```)", page.read_text())
    assert steps
    for command, shown in steps:
        done = shell.run(*shlex.split(command))
        pattern = ".*".join(map(re.escape, shown.split("...")))
        assert re.fullmatch(pattern, done.stdout + done.stderr, re.DOTALL), (command, done)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_python_example(monkeypatch):
    monkeypatch.chdir(ROOT)
    (example,) = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / "cli.md").read_text())
    assert "assert" in example
    exec(example, {})
