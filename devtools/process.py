"""Running commands, and taking turns with other runs of `./dev`."""

import fcntl
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from devtools.paths import ROOT

Command = Sequence[str | Path]


class DevError(Exception):
    """A failure that is reported in one line."""


def say(message: str) -> None:
    print(f"dev: {message}", file=sys.stderr, flush=True)


@contextmanager
def exiting_on_failure(*others: type[Exception]) -> Iterator[None]:
    """Ends a command that fails or is interrupted with one line, and no traceback."""
    failures: tuple[type[Exception], ...] = (DevError, OSError, *others)
    try:
        yield
    except failures as error:
        say(str(error))
        sys.exit(1)
    except KeyboardInterrupt:
        say("interrupted")
        sys.exit(130)


def succeeds(
    command: Command, env: Mapping[str, str] | None, cwd: Path = ROOT, stdout: TextIO | None = None
) -> bool:
    return subprocess.call(command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=stdout) == 0


def run(
    command: Command, purpose: str, env: Mapping[str, str] | None = None, cwd: Path = ROOT
) -> None:
    """Runs a step of a build, which leaves stdin and stdout to the tool being built."""
    if not succeeds(command, env, cwd, sys.stderr):
        raise DevError(f"{purpose} failed")


def output_of(command: Command, purpose: str, env: Mapping[str, str] | None = None) -> str:
    done = subprocess.run(
        command, env=env, cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode != 0:
        sys.stderr.write(done.stderr)
        raise DevError(f"{purpose} failed")
    return done.stdout


def core_count() -> int:
    return len(os.sched_getaffinity(0))


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Holds the lock of `path`. The kernel drops it if this process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(path.name + ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another run to finish with {path}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
