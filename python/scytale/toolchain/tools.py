"""Runs scytale-opt and scytale-translate, and contains their failures."""

import contextlib
import os
import re
import resource
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from scytale.support import leftovers
from scytale.support.errors import CompileError, ScytaleError, reporting
from scytale.toolchain import diagnostics

YOSYS_LAUNCHER = Path(__file__).with_name("run_yosys.py")
_TOOLS = Path(__file__).parents[1] / "bin"
_MEMORY_VARIABLE = "SCYTALE_COMPILER_MEMORY_MB"
_DEFAULT_MEMORY_MB = 8192
_OUT_OF_MEMORY = re.compile(
    r"out of memory|Allocation failed|bad_alloc|MemoryError|failed to map segment"
    r"|Cannot allocate memory|pthread_create failed"
)


class Scratch:
    """A temporary folder in which the tools read, write and leave all their files."""

    def __init__(self) -> None:
        self._cleanup = contextlib.ExitStack()
        self.folder = self._cleanup.enter_context(leftovers.temporary_folder())
        self._user_paths: dict[str, str] = {}
        self.warnings = ""
        """Those of the last tool that `run` ran."""

    def __enter__(self) -> "Scratch":
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def add(self, name: str, text: str, original: Path) -> None:
        """Puts in a copy of a user's file. Diagnostics will name the original."""
        with reporting("writing a temporary file"):
            (self.folder / name).write_text(text, encoding="utf-8")
        self._user_paths[name] = str(original)

    def run(self, tool: str, arguments: Sequence[str], stdin: bytes = b"") -> bytes:
        """Returns the tool's output, and passes its warnings on to stderr."""
        defaults = {
            "SCYTALE_PYTHON": sys.executable,
            "SCYTALE_YOSYS_LAUNCHER": str(YOSYS_LAUNCHER),
            "SCYTALE_YOSYS_PLUGIN": str(_TOOLS / "scytale.so"),
        }
        environment = defaults | os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
        with reporting(f"running {tool}"):
            done = self.execute([_TOOLS / tool, *arguments], self.folder, environment, stdin)
        log = done.stderr.decode(errors="replace")
        messages = diagnostics.tidy(log, self._user_paths)
        if done.returncode == 0:
            self.warnings = messages
            if messages:
                print(messages, file=sys.stderr)
            return done.stdout
        refused = done.returncode == 1 and "error: " in log
        if refused and not _OUT_OF_MEMORY.search(messages.partition("\n")[0]):
            raise CompileError(messages)
        raise ScytaleError(describe_death(tool, done.returncode, log))

    def execute(
        self,
        command: Sequence[str | Path],
        cwd: Path | None = None,
        environment: Mapping[str, str] = os.environ,
        stdin: bytes = b"",
    ) -> subprocess.CompletedProcess[bytes]:
        """Runs any program under the memory limit, with its temporary files in this folder."""
        memory_mb = _memory_limit_mb()
        with subprocess.Popen(
            command,
            cwd=cwd,
            env={**environment, "TMPDIR": str(self.folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            try:
                _limit(process.pid, memory_mb)
                stdout, stderr = process.communicate(stdin)
            finally:
                # The whole group, so that Yosys and ABC do not outlive an interrupted run.
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode != 0:
            with reporting(f"the temporary folder {self.folder.parent}"):
                leftovers.check_room(self.folder)
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def identity() -> list[tuple[str, int, int]]:
    """Changes whenever the tools do."""
    statuses = {tool.name: tool.stat() for tool in sorted(_TOOLS.glob("*"))}
    return [(name, status.st_size, status.st_mtime_ns) for name, status in statuses.items()]


def _memory_limit_mb() -> int:
    chosen = os.environ.get(_MEMORY_VARIABLE)
    if not chosen:
        return _DEFAULT_MEMORY_MB
    if not re.fullmatch("[1-9][0-9]{0,8}", chosen):
        raise ScytaleError(f"{_MEMORY_VARIABLE} must be a number of megabytes, not {chosen!r}")
    return int(chosen)


def _limit(pid: int, memory_mb: int) -> None:
    """Caps a process that has just started, and those that it will start."""
    with contextlib.suppress(ProcessLookupError):
        resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > memory_mb << 20:
            resource.prlimit(pid, resource.RLIMIT_DATA, (memory_mb << 20, hard))


def describe_death(tool: str, status: int, log: str) -> str:
    if _OUT_OF_MEMORY.search(log):
        return (
            f"the compiler ran out of memory (its limit is {_memory_limit_mb():,} MB); "
            f"make the program smaller, or raise {_MEMORY_VARIABLE}"
        )
    if status == -signal.SIGKILL:
        return "the compiler was killed, perhaps because the machine ran out of memory"
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    first_line = log.partition("\n")[0]
    detail = "" if not first_line or "PLEASE submit" in first_line else f": {first_line[:400]}"
    return (
        f"the compiler failed on this program, which is a bug in Scytale ({tool}: {cause}{detail})"
    )
