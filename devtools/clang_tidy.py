"""clang-tidy over Bazel's compile commands, skipping files that have passed as they are."""

import hashlib
import json
import shlex
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from devtools import bazel, toolchain
from devtools.paths import CACHE, LINTER, LINTER_PINS, ROOT
from devtools.process import core_count, output_of, run, say

_PASSED = CACHE / f"passed-{LINTER.name}"
_CONFIGURATION = ROOT / ".clang-tidy"


@dataclass(frozen=True)
class Unit:
    """One source file, and how Bazel compiles it from its execution root."""

    file: str
    compiler: str
    flags: tuple[str, ...]

    def key(self) -> str:
        """A hash of everything that decides the verdict. The flags name the toolchain."""
        command = [self.compiler, *self.flags, "-M", self.file]
        rule = subprocess.run(
            command, cwd=bazel.EXECUTION_ROOT, capture_output=True, text=True, check=False
        ).stdout
        included = set(shlex.split(rule.replace("\\\n", " "))[1:])
        digest = hashlib.sha256(_CONFIGURATION.read_bytes() + repr(self).encode())
        for name in sorted(included | {self.file}):
            if not name.startswith("/"):
                digest.update(name.encode() + (bazel.EXECUTION_ROOT / name).read_bytes())
        return digest.hexdigest()

    def passes(self) -> bool:
        verdict = _PASSED / self.key()
        if verdict.exists():
            return True
        tidy = [str(LINTER / "bin" / "clang-tidy"), "--quiet", f"--config-file={_CONFIGURATION}"]
        command = [*tidy, self.file, "--", *self.flags]
        done = subprocess.run(command, cwd=bazel.EXECUTION_ROOT, capture_output=True, text=True)
        if done.returncode != 0:
            findings = done.stdout or done.stderr
            print(findings.replace(f"{bazel.EXECUTION_ROOT}/", ""), end="", flush=True)
            return False
        _PASSED.mkdir(exist_ok=True)
        verdict.touch()
        return True


def check(patterns: Sequence[str] = ()) -> bool:
    toolchain.set_up_extra(LINTER_PINS, LINTER)
    units = _units(patterns or ["//..."])
    say(f"clang-tidy on {len(units)} files, except those that have passed as they are")
    pool = ThreadPoolExecutor(core_count())
    try:
        verdicts = list(pool.map(Unit.passes, units))
    finally:
        pool.shutdown(cancel_futures=True)
    return all(verdicts)


def write_compile_commands() -> None:
    commands = [
        {
            "directory": str(bazel.EXECUTION_ROOT),
            "file": str(ROOT / unit.file),
            "arguments": [unit.compiler, *unit.flags, "-c", unit.file],
        }
        for unit in _units(["//..."])
    ]
    (ROOT / "compile_commands.json").write_text(json.dumps(commands, indent=1))


def _units(patterns: Sequence[str]) -> list[Unit]:
    env = bazel.environment()
    headers = ["build", "--output_groups=compilation_prerequisites_INTERNAL_", *patterns]
    run(bazel.command(headers), "generating headers", env)
    query = ["aquery", "--output=jsonproto", f"mnemonic(CppCompile, {' + '.join(patterns)})"]
    actions = json.loads(output_of(bazel.command(query), "listing compile commands", env))
    units = (_unit(action["arguments"]) for action in actions.get("actions", []))
    return list({unit.file: unit for unit in units}.values())


def _unit(arguments: list[str]) -> Unit:
    compiler, *flags = arguments
    flags.remove("-MD")
    # Without the precompiled header, a file that fails to include what it uses is caught.
    operands = {}
    for option in ("-MF", "-o", "-c", "-include-pch"):
        if option in flags:
            position = flags.index(option)
            operands[option] = flags[position + 1]
            del flags[position : position + 2]
    return Unit(operands["-c"], compiler, tuple(flags))
