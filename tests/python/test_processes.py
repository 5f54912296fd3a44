"""Terminals, signals and tools that die."""

import os
import pty
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest

from conftest import COMMAND, ROOT, SUBTRACT
from scytale import ScytaleError, compile_file, tools


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_terminal_shows_progress_and_ctrl_c_stops_the_evaluation(shell, subtract_program):
    inputs = shell.write("calls", "[1, 2]\n" * 100_000)
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    command = [*COMMAND, "run", subtract_program, "--inputs", inputs, "--report", "report.json"]
    with subprocess.Popen(command, cwd=shell.folder, stderr=terminal) as process:
        os.close(terminal)
        try:
            shown = b""
            while shown.count(b"evaluating") < 2:
                shown += os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == 130
        finally:
            process.kill()
    while b"scytale: interrupted" not in shown:
        shown += os.read(screen, 4096)
    os.close(screen)
    assert b"making keys" in shown
    assert b"Traceback" not in shown
    assert shell.files() == ["calls"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_while_compiling_leaves_no_process_and_no_file(tmp_path, number):
    work, pid_file = tmp_path / "work", tmp_path / "pid"
    work.mkdir()
    endless_yosys = script(tmp_path / "python", f'echo $$ > "{pid_file}"; exec sleep 600')
    env = os.environ | {"SCYTALE_PYTHON": endless_yosys, "TMPDIR": str(work)}
    command = [*COMMAND, "compile", ROOT / "benchmarks" / "multiply_8.mlir", "-o", "f.scy"]
    with subprocess.Popen(command, cwd=work, env=env, stderr=subprocess.PIPE) as process:
        eventually(lambda: pid_file.exists() and pid_file.read_text())
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 128 + number
    eventually(lambda: not is_running(int(pid_file.read_text())))
    assert list(work.iterdir()) == []


def test_closed_pipe_ends_the_run_quietly(shell, subtract_program):
    inputs = shell.write("calls", "[1, 2]\n" * 50_000)
    command = [*COMMAND, "run", subtract_program, "--inputs", inputs, "--simulate"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=shell.folder, **pipes) as process:
        assert process.stdout.readline() == b"-1\n"
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 1


def test_dead_yosys_is_reported(shell, tmp_path_factory):
    dying = script(tmp_path_factory.mktemp("yosys") / "python", "kill -SEGV $$")
    env = os.environ | {"SCYTALE_PYTHON": dying}
    assert "Yosys" in shell.fails("info", shell.write("f.mlir", SUBTRACT), env=env)


@pytest.mark.parametrize(
    ("death", "message"),
    [
        ("echo 'PLEASE submit a bug report' >&2; kill -SEGV $$", r"Segmentation fault\)$"),
        ("echo 'LLVM ERROR: out of memory' >&2; kill -ABRT $$", "ran out of memory"),
        ("kill -KILL $$", "was killed"),
        ("exit 3", "exit status 3"),
    ],
)
def test_dead_compiler_is_reported(tmp_path, monkeypatch, death, message):
    script(tmp_path / "scytale-opt", death)
    monkeypatch.setattr(tools, "_TOOLS", tmp_path)
    with pytest.raises(ScytaleError, match=message):
        compile_file(ROOT / "examples" / "auction.mlir")
