"""Compiles Haskell to SystemVerilog with Clash, and reads that."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from scytale.frontends.netlist import clash_ports, yosys, yosys_json
from scytale.frontends.netlist.netlist import Message, Netlist, Port
from scytale.frontends.position import Position
from scytale.support import files
from scytale.support.errors import CompileError, ScytaleError, abridge, reporting
from scytale.toolchain.tools import Scratch, describe_death

_DEBIAN_PACKAGES = (
    "haskell-clash-ghc-utils haskell-clash-lib-utils libghc-clash-prelude-dev libghc-clash-ghc-dev"
)
_VARIABLE = "SCYTALE_CLASH"
_FLAGS = ("-fclash-spec-limit=100", "-fclash-inline-limit=100", "-fdiagnostics-color=never", "-w")
_MAX_ERROR_LINES = 25
_FUNCTION = re.compile(r"[a-z_][\w']*")
_HEADER = re.compile(r"(?m)^module\s+([\w.']+)")
_ERROR = re.compile(r"(?m)^.*error:")
_RECURSION = re.compile(r"following recursive components: ([^\s\[]+)")
_UNIQUE = re.compile(r"\[\d{15,}\]")
_ORIGIN = re.compile(r"// (.+\.l?hs):\(?(\d+)[:,].*\n.*?([\w$]+)(?: =.*)?;")
# The alternatives without a group are comments, strings and characters.
_RAISES = re.compile(
    r"""--.*|\{-[\s\S]*?-\}|"(?:[^"\\]|\\[\s\S])*"|'"'|(?<![\w'])(?P<call>error|assert)(?=\s*["($])"""
)
_ASSIGNED = re.compile(r"(?:assign )?([\w$]+)\S* <?= ")


def read(paths: Sequence[Path], entry: str | None) -> Netlist:
    """The first file has the function. Clash finds the modules that it imports."""
    if entry is not None and not _FUNCTION.fullmatch(entry):
        raise ScytaleError(f"--entry: {abridge(entry)!r} is not the name of a Haskell function")
    with Scratch() as scratch:
        clash = _Clash(scratch, paths, entry)
        # Only the SystemVerilog tells a vector from a tuple, and its tables are read far faster.
        top, sources = clash.translate("systemverilog", "*.sv")
        text = files.read_text(next(path for path in sources if path.stem == top["name"]))
        try:
            netlist = _elaborate(clash, top["name"], sources, ["slang"])
        except CompileError:
            netlist = _read_plain_verilog(clash)
    netlist.warnings += clash.warnings
    by_name = {port.name: port for port in netlist.ports}
    described = [(by_name[port["name"]], port) for port in top["ports_flat"] if port["width"]]
    netlist.name = entry or "topEntity"
    netlist.clocks = [port.bits[0] for port, description in described if description["is_clock"]]
    ports = [_typed(*pair) for pair in described]
    netlist.ports = clash_ports.regroup(ports, text, clash.parameters)
    return netlist


def _read_plain_verilog(clash: "_Clash") -> Netlist:
    top, sources = clash.translate("verilog", "*.v")
    try:
        return _elaborate(clash, top["name"], sources, ["slang", "verilog"])
    except CompileError as error:
        cause = str(error).partition("\n")[0].partition("error: ")[2]
        raise clash.place.error(f"cannot compile what Clash made of this: {cause}") from None


def _elaborate(
    clash: "_Clash", top: str, sources: Sequence[Path], readers: Sequence[str]
) -> Netlist:
    """Clash writes for synthesis, so its Verilog is read as it is, without warnings."""
    origins = {source.name: clash.origins(source) for source in sources}
    paths = [str(source) for source in sources]
    commands = {
        "slang": yosys.slang_command(top, "-Wnone", *paths),
        "verilog": yosys.own_command(*paths),
    }
    with Scratch() as scratch:
        tool = yosys.Yosys(scratch, lambda file, line: origins.get(Path(file).name, {}).get(line))
        for reader in readers:
            if not (run := tool.elaborate([commands[reader]], top, clash.place, {})).errors:
                return yosys_json.read_module(run.module, top, cache(tool.locate), clash.place)
    raise clash.place.error(run.errors[0].text)


def _typed(port: Port, description: Any) -> Port:
    return replace(port, kind="si" if "signed" in description["type_name"].split() else "ui")


class _Clash:
    def __init__(self, scratch: Scratch, paths: Sequence[Path], entry: str | None) -> None:
        self._scratch, self._paths, self._entry = scratch, paths, entry
        texts = [files.read_text(path) for path in paths]
        self._roots = [_import_root(*source) for source in zip(paths, texts, strict=True)]
        self.warnings = [x for source in zip(paths, texts, strict=True) for x in _errors(*source)]
        function = re.escape(entry or "topEntity")
        equation = re.search(rf"(?m)^{function}(?![\w'])(?!\s*::)([^=|]*)", texts[0])
        self.place = Position(
            paths[0], texts[0].count("\n", 0, equation.start() if equation else 0) + 1
        )
        self.parameters = re.findall(r"\([^()]*\)|\S+", equation[1]) if equation else []
        """The patterns on the left of the function's equation."""
        program = shutil.which(os.environ.get(_VARIABLE) or "clash")
        if program is None:
            raise ScytaleError(
                f"{paths[0]}: compiling Haskell needs Clash, and there is no `clash` on PATH. "
                f"On Debian, install it with `sudo apt-get install {_DEBIAN_PACKAGES}`; "
                f"elsewhere see https://clash-lang.org. {_VARIABLE} can name the program."
            )
        self._program = os.path.abspath(program)

    def translate(self, language: str, pattern: str) -> tuple[Any, list[Path]]:
        """The top module's name and ports, and the design's files that match."""
        source, output = self._paths[0], self._scratch.folder / language
        command: list[str | Path] = [self._program, f"--{language}", *_FLAGS]
        command += ["-outputdir", self._scratch.folder / "objects", "-fclash-hdldir", output]
        roots = (os.path.relpath(root, source.resolve().parent) for root in self._roots)
        command += [f"-i{root}" for root in dict.fromkeys(roots) if root != "."]
        command += ["-main-is", self._entry] if self._entry else []
        # GHC takes a file by its extension, in lower case.
        command += ["-x", "hs", f"./{source.resolve().name}"]
        with reporting("running Clash"):
            environment = os.environ | {"LC_ALL": "C.UTF-8"}
            done = self._scratch.execute(command, source.resolve().parent, environment)
        if done.returncode != 0:
            raise self._explain(done.returncode, done.stderr.decode(errors="replace"))
        made = {x.parent.name: x for x in sorted(output.glob("*/clash-manifest.json"))}
        functions = {name.rpartition(".")[2]: manifest for name, manifest in made.items()}
        wanted = self._entry or (next(iter(functions)) if len(functions) == 1 else "topEntity")
        if wanted not in functions:
            choices = f"; choose one with --entry: {', '.join(functions)}" if functions else ""
            raise self.place.error(f"there is no function named {wanted}{choices}")
        manifest = json.loads(files.read_text(functions[wanted]))
        folders = [functions[wanted].parent]
        folders += [output / name for name in manifest["dependencies"]["transitive"]]
        found = [file for folder in folders for file in sorted(folder.glob(pattern))]
        # A package must be read before its users.
        found.sort(key=lambda file: not file.stem.endswith("_types"))
        return manifest["top_component"], found

    def _explain(self, status: int, log: str) -> ScytaleError:
        """Passes on what GHC or Clash said, with the user's own paths and always with a line."""
        if status < 0 or not log.strip():
            return ScytaleError(describe_death("Clash", status, log))
        source = self._paths[0]
        if recursion := _RECURSION.search(log):
            return self.place.error(
                f"{recursion[1]} is recursive, and Clash cannot unroll it; "
                "fold over a Vec of fixed length instead"
            )
        log = _UNIQUE.sub("", log.partition("CallStack (from HasCallStack)")[0])
        first = _ERROR.search(log)
        lines = [line for line in log[first.start() if first else 0 :].splitlines() if line.strip()]
        if len(lines) > _MAX_ERROR_LINES:
            lines[_MAX_ERROR_LINES:] = ["..."]
        text = "\n".join(abridge(line, 200) for line in lines)
        text = re.sub(r"(?m)^(\S.*?\.(?i:l?hs)):\(?(\d+)[:,](\d+)\S*:", self._position, text)
        if re.match(r".*:\d+:\d+: error", text):
            return CompileError(text)
        text = text.removeprefix("<no location info>: error:").replace(
            f"./{source.name}", str(source)
        )
        detail = text.lstrip("\n")
        return CompileError(f"{self.place}: error: Clash cannot compile this:\n{detail}")

    def _position(self, found: re.Match[str]) -> str:
        return f"{self._user_path(found[1])}:{found[2]}:{found[3]}:"

    def _user_path(self, name: str) -> Path:
        source = self._paths[0]
        is_source = Path(name) == Path(source.resolve().name)
        return source if is_source else Path(os.path.normpath(source.parent / name))

    def origins(self, generated: Path) -> dict[int, Position]:
        """For some lines of a generated file, the Haskell that Clash says their wire came from."""
        text = files.read_text(generated)
        wires = {
            wire: Position(path, int(line))
            for name, line, wire in _ORIGIN.findall(text)
            if (path := self._user_path(name)).is_file()
        }
        assigned = (_ASSIGNED.match(line.lstrip()) for line in text.split("\n"))
        return {n: wires[x[1]] for n, x in enumerate(assigned, start=1) if x and x[1] in wires}


def _errors(path: Path, text: str) -> Iterator[Message]:
    """Clash makes the same x of `error` as of the unused half of a `Nothing`."""
    for found in filter(lambda x: x["call"], _RAISES.finditer(text)):
        place = Position(path, text.count("\n", 0, found.start()) + 1)
        yield Message(place, f"`{found[0]}` is not checked: where it is reached, it is any value")


def _import_root(path: Path, text: str) -> Path:
    """The module `A.B` is in `ROOT/A/B.hs`."""
    header = _HEADER.search(text)
    parents = path.resolve().parents
    return parents[min(header[1].count(".") if header else 0, len(parents) - 1)]
