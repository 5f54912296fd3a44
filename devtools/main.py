"""The commands of `./dev`."""

import os
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple, NoReturn

from devtools import (
    arm,
    bazel,
    build,
    cargo,
    checks,
    clang_tidy,
    demo,
    formatting,
    reference,
    toolchain,
    web,
)
from devtools.paths import PACKAGE, ROOT
from devtools.process import Command, exiting_on_failure, say


def _become(command: Command, env: Mapping[str, str]) -> NoReturn:
    os.execvpe(command[0], list(map(str, command)), env)


def _module(name: str, folder: Path = ROOT) -> Callable[[list[str]], NoReturn]:
    """A command that is a Python module, which lies in `folder` and imports the package."""

    def run(arguments: list[str]) -> NoReturn:
        build.refresh_all()
        search_path = os.pathsep.join([str(PACKAGE.parent), str(folder)])
        environment = toolchain.environment() | {"PYTHONPATH": search_path}
        _become(["python", "-P", "-m", name, *arguments], environment)

    return run


def _tool(name: str, arguments: list[str]) -> NoReturn:
    build.COMPILER.refresh()
    _become([PACKAGE / "bin" / name, *arguments], toolchain.environment())


def _serve(arguments: list[str]) -> NoReturn:
    web.refresh()
    _module("devtools.serve_demo")(arguments)


def _wheel(arguments: list[str]) -> NoReturn:
    project = ROOT / "clients" / "python" if "--client" in arguments else ROOT
    arguments = [argument for argument in arguments if argument != "--client"]
    if len(arguments) > 1 or any(argument.startswith("-") for argument in arguments):
        say("usage: ./dev wheel [--client] [FOLDER]")
        sys.exit(2)
    folder = Path(arguments[0]).resolve() if arguments else ROOT / "dist"
    os.chdir(project)
    _become(["hatchling", "build", "-t", "wheel", "-d", folder], toolchain.environment())


def _scytale(arguments: list[str]) -> NoReturn:
    build.refresh_all()
    if arguments[:1] == ["serve"]:
        web.refresh()
    _become([*toolchain.SCYTALE, *arguments], toolchain.environment())


def _bazel(arguments: list[str]) -> NoReturn:
    if not Path.cwd().is_relative_to(ROOT):
        os.chdir(ROOT)
    _become(bazel.command(arguments), bazel.environment())


def _pytest(arguments: list[str]) -> NoReturn:
    build.refresh_all()
    _become(["pytest", *arguments], cargo.environment())


class _Command(NamedTuple):
    takes: str
    """Its arguments, for the usage. If there are any, `run` is given their list."""
    meaning: str
    run: Callable[..., bool | None]
    """False is a failure."""


_TESTS = ROOT / "tests" / "python"
COMMANDS = {
    "demo": _Command("", "set everything up, compile an example and run it encrypted", demo.main),
    "serve": _Command("[ARGS...]", "serve three examples, with a page that calls them", _serve),
    "test": _Command("[STEP...]", "run every check, or those named", checks.main),
    "bench": _Command("[NAME...]", "time Scytale beside its peers", _module("benchmarks.harness")),
    "load": _Command("[ARGS...]", "time a server under many users", _module("benchmarks.load")),
    "noise": _Command("[STEP]", "hold the noise model to the kernel", _module("devtools.noise")),
    "wheel": _Command("[FOLDER]", "build the wheel, or with --client the client's", _wheel),
    "web": _Command("", "build the JavaScript package and the page", web.refresh),
    "arm": _Command("[ARGS...]", "run `cargo test` for 64-bit Arm, under QEMU", arm.test),
    "scytale": _Command("ARGS...", "build what is stale, then run the scytale command", _scytale),
    "opt": _Command("ARGS...", "likewise scytale-opt", partial(_tool, "scytale-opt")),
    "translate": _Command(
        "ARGS...", "likewise scytale-translate", partial(_tool, "scytale-translate")
    ),
    "pytest": _Command("ARGS...", "likewise pytest", _pytest),
    "fuzz": _Command("ARGS...", "compare random programs with MLIR's", _module("fuzz", _TESTS)),
    "cliffs": _Command("ARGS...", "count rotations as programs grow", _module("cliffs", _TESTS)),
    "bazel": _Command("ARGS...", "run Bazel", _bazel),
    "cargo": _Command(
        "ARGS...", "run Cargo in the runtime's workspace", lambda given: sys.exit(cargo.call(given))
    ),
    "exec": _Command(
        "COMMAND...",
        "run any command with the toolchain on PATH, building nothing",
        lambda given: _become(given or ["sh"], cargo.environment()),
    ),
    "format": _Command("", "format every source file", formatting.fix_all),
    "tidy": _Command("[TARGETS...]", "run clang-tidy on some Bazel targets", clang_tidy.check),
    "compdb": _Command("", "write compile_commands.json", clang_tidy.write_compile_commands),
    "reference": _Command("", "generate docs/internals/ir from TableGen", reference.write),
    "site": _Command("", "build the manual into dist/site", checks.build_site),
    "pin": _Command("", "solve for the toolchain again and rewrite its pins", toolchain.repin),
}


def _usage() -> str:
    lines = (f"  ./dev {f'{name} {x.takes}':20}{x.meaning}" for name, x in COMMANDS.items())
    return "\n".join(["usage:", *lines])


def main(arguments: list[str]) -> int:
    name, *rest = arguments or [""]
    if name in ("-h", "--help", "help"):
        print(_usage())
        return 0
    if name not in COMMANDS:
        if name:
            say(f"unknown command {name!r}")
        print(_usage(), file=sys.stderr)
        return 2
    command = COMMANDS[name]
    if rest and not command.takes:
        say(f"{name} takes no arguments")
        return 2
    with exiting_on_failure():
        if name != "pin":
            toolchain.set_up()
        return int((command.run(rest) if command.takes else command.run()) is False)
