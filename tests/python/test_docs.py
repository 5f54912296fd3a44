"""The snippets and links of the README and the docs are true.

docs/internals/development.md says what is done with each kind of snippet.
"""

import os
import re
import shlex
import socket
import subprocess
import textwrap
from contextlib import ExitStack

import pytest

from conftest import COMMAND, ROOT
from devtools import web
from devtools.main import COMMANDS

PAGES = [
    ROOT / "README.md",
    *sorted((ROOT / "docs").glob("*/*.md")),
    *ROOT.glob("examples/**/*.md"),
]
SNIPPET = re.compile(r"(?ms)^ *```(\w*)(?: file=(\S+))?\n(.*?)^ *```$")
# Those of cli.md are run by test_crate.py, and the rest by Cargo, as doctests.
RUST_SOURCES = "".join(file.read_text() for file in ROOT.glob("backends/tfhe_rs/*/src/lib.rs"))

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


class Reader:
    """Follows one page from top to bottom, in an empty folder beside the checkout's samples."""

    def __init__(self, page, folder, any_info):
        self.page = page
        self.folder = folder
        self.any_info = any_info
        self.variables = {"__name__": "__main__"}
        self.scripts = 0
        self.servers = ExitStack()

    def console(self, session):
        steps = re.findall(r"(?ms)^\$ (.*?(?<!\\))\n(.*?)(?=^\$ |\Z)", session)
        assert session.startswith("$ ")
        for command, shown in steps:
            if command.endswith(" &"):
                self.start_server(shlex.split(command)[1:-1], shown)
                continue
            script = f'scytale() {{ {shlex.join(COMMAND)} "$@"; }}\n{command}'
            done = subprocess.run(
                ["bash", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            )
            pattern = ".*".join(map(re.escape, shown.split("...")))
            if self.any_info and "scytale info " in command:
                pattern = ".+"
            assert re.fullmatch(pattern, done.stdout, re.DOTALL), f"$ {command}\n{done.stdout}"
            assert (done.returncode != 0) == ("error: " in shown), command

    def start_server(self, arguments, shown):
        server = subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True)
        self.servers.enter_context(server)
        self.servers.callback(server.kill)
        assert server.stdout.readline() == shown

    def python(self, code):
        # The Python frontend reads a function's source from its file.
        self.scripts += 1
        script = self.folder / f"snippet_{self.scripts}.py"
        script.write_text(code)
        exec(compile(code, script, "exec"), self.variables)

    def mlir(self, module):
        subprocess.run(["scytale-opt", "-o", os.devnull], input=module, text=True, check=True)

    def js(self, code):
        web.refresh()
        (self.folder / "node_modules").mkdir(exist_ok=True)
        if not (package := self.folder / "node_modules" / "scytale-client").exists():
            package.symlink_to(web.DIST.parent)
        command = ["node", "--input-type=module"]
        subprocess.run(command, input=code, text=True, env=web.environment(), check=True)

    def rust(self, _):
        assert self.page.name == "cli.md" or f'/{self.page.relative_to(ROOT)}")]' in RUST_SOURCES

    def sh(self, script):
        """These install or test the project, so a test cannot run them."""
        for line in script.splitlines():
            assert not re.match(r"(\./dev )?scytale ", line), "show it in a console snippet"
            assert set(re.findall(r"\./dev (\w+)", line)) <= COMMANDS.keys()


def follow(page, checkout, folder, monkeypatch, skipping=(), any_info=False):
    for name in ("benchmarks", "dev", "examples", "params"):
        (folder / name).symlink_to(checkout / name)
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    reader = Reader(page, folder, any_info)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        on_free_port = re.sub(r"(?<=1:|t )8700\b", str(probe.getsockname()[1]), page.read_text())
    with reader.servers:
        for language, file, indented in SNIPPET.findall(on_free_port):
            text = textwrap.dedent(indented)
            if file:
                (folder / file).write_text(text)
            elif language not in ("", "json", "text", *skipping):
                getattr(reader, language)(text)


@each_page
def test_snippets(page, tmp_path, monkeypatch):
    follow(page, ROOT, tmp_path, monkeypatch)


@each_page
def test_links(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
