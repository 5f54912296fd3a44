import subprocess
import sys
from pathlib import Path

import pytest

from scytale import Runner

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "scytale"]

SUBTRACT = """\
func.func @subtract(%a: i8 {secret.secret}, %b: i8 {secret.secret}) -> i8 {
  %difference = arith.subi %a, %b : i8
  return %difference : i8
}
"""


class Shell:
    """Runs the `scytale` command in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, contents):
        (self.folder / name).write_bytes(
            contents.encode() if isinstance(contents, str) else contents
        )
        return name

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def run(self, *arguments, **options):
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **options)

    def succeeds(self, *arguments, **options):
        """Returns stdout, and checks that stderr, which is no terminal, stays empty."""
        done = self.run(*arguments, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def fails(self, *arguments, status=1, **options):
        """Returns stderr, and checks what holds for every error."""
        before = self.files()
        done = self.run(*arguments, **options)
        assert (done.returncode, done.stdout) == (status, ""), done.stderr
        assert "Traceback" not in done.stderr
        assert "bug in Scytale" not in done.stderr
        assert len(done.stderr) < 1500
        assert self.files() == before
        return done.stderr


@pytest.fixture(scope="session", autouse=True)
def _private_program_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCYTALE_PROGRAM_CACHE", str(tmp_path_factory.mktemp("programs")))
        yield


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


@pytest.fixture(scope="session")
def subtract_program(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("subtract"))
    shell.succeeds("compile", shell.write("subtract.mlir", SUBTRACT), "-o", "subtract.scy")
    return shell.folder / "subtract.scy"


@pytest.fixture(scope="session")
def encrypted():
    """Gives a program the one encrypted runner of its parameter set."""
    runners = {}

    def runner_for(program):
        key = program.parameters.content_hash
        if key not in runners:
            runners[key] = Runner(program.parameters)
        return runners[key]

    return runner_for
