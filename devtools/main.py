"""The commands of `./dev`."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn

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
from devtools.process import Command, DevError, say


def _become(command: Command, env: Mapping[str, str]) -> NoReturn:
    os.execvpe(command[0], list(map(str, command)), env)


def _become_module(module: str, folder: Path, arguments: list[str]) -> NoReturn:
    """Runs a Python module that lies in `folder` and imports the package."""
    build.refresh_all()
    search_path = os.pathsep.join([str(PACKAGE.parent), str(folder)])
    environment = toolchain.environment() | {"PYTHONPATH": search_path}
    _become(["python", "-P", "-m", module, *arguments], environment)


def _demo(_: list[str]) -> int:
    """demo: set everything up, then compile an example and run it encrypted"""
    return demo.main()


def _serve(arguments: list[str]) -> int:
    """serve [ARGS...]: serve three examples, with a page that calls them from a browser"""
    web.refresh()
    _become_module("devtools.serve_demo", ROOT, arguments)


def _test(arguments: list[str]) -> int:
    """test [STEP...]: run every check, or those named"""
    return checks.main(arguments)


def _bench(arguments: list[str]) -> int:
    """bench [NAME...]: time the benchmarks beside the peers"""
    _become_module("benchmarks.harness", ROOT, arguments)


def _load(arguments: list[str]) -> int:
    """load [ARGS...]: compare a server's throughput under many users with the executor's"""
    _become_module("benchmarks.load", ROOT, arguments)


def _noise(arguments: list[str]) -> int:
    """noise [STEP]: measure the kernel's noise and failures, against the compiler's model"""
    _become_module("devtools.noise", ROOT, arguments)


def _wheel(arguments: list[str]) -> int:
    """wheel [FOLDER]: build the wheel, or after --client the client's, by default into dist/"""
    project = ROOT / "clients" / "python" if "--client" in arguments else ROOT
    arguments = [argument for argument in arguments if argument != "--client"]
    if len(arguments) > 1 or any(argument.startswith("-") for argument in arguments):
        say("usage: ./dev wheel [--client] [FOLDER]")
        return 2
    folder = Path(arguments[0]).resolve() if arguments else ROOT / "dist"
    os.chdir(project)
    _become(["hatchling", "build", "-t", "wheel", "-d", folder], toolchain.environment())


def _web(_: list[str]) -> int:
    """web: build the JavaScript package and the page into clients/web/dist"""
    web.refresh()
    return 0


def _arm(arguments: list[str]) -> int:
    """arm [ARGS...]: run `cargo test` for 64-bit Arm, under QEMU"""
    return 0 if arm.test(arguments) else 1


def _scytale(arguments: list[str]) -> int:
    """scytale ARGS...: build what is stale, then run the scytale command"""
    build.refresh_all()
    if arguments[:1] == ["serve"]:
        web.refresh()
    _become([*toolchain.SCYTALE, *arguments], toolchain.environment())


def _opt(arguments: list[str]) -> int:
    """opt ARGS...: likewise scytale-opt"""
    build.COMPILER.refresh()
    _become([PACKAGE / "bin" / "scytale-opt", *arguments], toolchain.environment())


def _translate(arguments: list[str]) -> int:
    """translate ARGS...: likewise scytale-translate"""
    build.COMPILER.refresh()
    _become([PACKAGE / "bin" / "scytale-translate", *arguments], toolchain.environment())


def _bazel(arguments: list[str]) -> int:
    """bazel ARGS...: run Bazel"""
    if not Path.cwd().is_relative_to(ROOT):
        os.chdir(ROOT)
    _become(bazel.command(arguments), bazel.environment())


def _cargo(arguments: list[str]) -> int:
    """cargo ARGS...: run Cargo in the runtime's workspace"""
    return cargo.call(arguments)


def _pytest(arguments: list[str]) -> int:
    """pytest ARGS...: build what is stale, then run pytest"""
    build.refresh_all()
    _become(["pytest", *arguments], cargo.environment())


def _fuzz(arguments: list[str]) -> int:
    """fuzz ARGS...: compare random programs with upstream MLIR's execution"""
    _become_module("fuzz", ROOT / "tests" / "python", arguments)


def _cliffs(arguments: list[str]) -> int:
    """cliffs ARGS...: count the rotations of an element as programs grow"""
    _become_module("cliffs", ROOT / "tests" / "python", arguments)


def _tidy(arguments: list[str]) -> int:
    """tidy [TARGETS...]: run clang-tidy on the sources of some Bazel targets"""
    return 0 if clang_tidy.check(arguments or ["//..."]) else 1


def _compdb(_: list[str]) -> int:
    """compdb: write compile_commands.json, for clangd"""
    clang_tidy.write_compile_commands()
    return 0


def _reference(_: list[str]) -> int:
    """reference: generate docs/internals/ir from TableGen"""
    reference.write()
    return 0


def _site(_: list[str]) -> int:
    """site: build the manual into dist/site"""
    return 0 if checks.build_site() else 1


def _exec(arguments: list[str]) -> int:
    """exec COMMAND...: run any command with the toolchain on PATH, building nothing"""
    _become(arguments or ["sh"], cargo.environment())


def _format(_: list[str]) -> int:
    """format: format every source file"""
    return 0 if formatting.fix_all() else 1


def _pin(_: list[str]) -> int:
    """pin: solve for the toolchain again and rewrite its pins"""
    toolchain.repin()
    return 0


COMMANDS: dict[str, Callable[[list[str]], int]] = {
    command.__name__.lstrip("_"): command
    for command in (
        _demo,
        _serve,
        _test,
        _bench,
        _load,
        _noise,
        _wheel,
        _web,
        _arm,
        _scytale,
        _opt,
        _translate,
        _pytest,
        _fuzz,
        _cliffs,
        _bazel,
        _cargo,
        _exec,
        _format,
        _tidy,
        _compdb,
        _reference,
        _site,
        _pin,
    )
}


def _usage() -> str:
    rows = (str(command.__doc__).split(": ", 1) for command in COMMANDS.values())
    return "usage:\n" + "\n".join(f"  ./dev {call:20}{meaning}" for call, meaning in rows)


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"], ["help"]):
        print(_usage())
        return 0
    if not arguments or arguments[0] not in COMMANDS:
        if arguments:
            say(f"unknown command {arguments[0]!r}")
        print(_usage(), file=sys.stderr)
        return 2
    call = str(COMMANDS[arguments[0]].__doc__).partition(": ")[0]
    if arguments[1:] and " " not in call:
        say(f"{call} takes no arguments")
        return 2
    try:
        if arguments[0] != "pin":
            toolchain.set_up()
        return COMMANDS[arguments[0]](arguments[1:])
    except (DevError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        say("interrupted")
        return 130
