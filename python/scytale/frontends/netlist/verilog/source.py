"""A design's text on its way to Yosys: preprocessed once, then edited for both readers."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from scytale.frontends.netlist.verilog import defines, modules, statements
from scytale.frontends.netlist.verilog.syntax_tree import POSITION, Tree
from scytale.frontends.netlist.verilog.tokens import Tokens
from scytale.frontends.netlist.yosys import Report, Run, Yosys, slang_command
from scytale.frontends.position import Position
from scytale.support.errors import reporting

_DUMP = re.compile(r"(?s)-- Verilog code after preprocessor --\n(.*)-- END OF DUMP --")
_TREE = re.compile(r'(?m)^\{\n  "name": "\$root"')
# A simulator takes these as they come, and slang would stop.
_LENIENT = ["index-oob", "range-oob", "range-width-oob"]


class Source:
    def __init__(
        self,
        yosys: Yosys,
        paths: Sequence[Path],
        top: str | None,
        settings: Mapping[str, defines.Setting],
        include: Sequence[Path],
        with_checks: bool,
    ) -> None:
        self._yosys, self._settings = yosys, settings
        self.with_checks = with_checks
        self.has_simulation_code = False
        self.paths = list({os.path.realpath(path): path for path in paths}.values())
        self.folders = [*(path.parent for path in self.paths), *include]
        """Where other files are looked for."""
        self.tokens = Tokens(self._preprocess(), yosys.original, "SYNTHESIS" in settings)
        yosys.locator = lambda _, row: self.tokens.place_of_row(row)
        self.top = modules.keep_top(self.tokens, top, Position(paths[0], 1))
        self.statements = statements.rewrite(self.tokens, with_checks)

    def _preprocess(self) -> str:
        """Neither `SYNTHESIS` nor `YOSYS` is defined, as in a simulator."""
        yosys = self._yosys
        folders = list(map(yosys.stand_in, self.folders))
        with reporting("writing a temporary file"):
            for original, folder in zip(self.folders, folders, strict=True):
                folder.symlink_to(original.absolute())
        copies = list(map(self._copy, self.paths, folders))
        flags = [f"-D{name}={setting.text}" for name, setting in self._settings.items()]
        flags += [f"-I{folder}" for folder in folders]
        # The parser runs next, and this stops it at once.
        lines = [") `undef YOSYS" if "YOSYS" not in self._settings else ")"]
        lines += [f'`include "{copy.name}"' for copy in copies]
        whole = yosys.write(yosys.folder / "all.v", "\n".join([*lines, ""]).encode())
        run = yosys.call("read_verilog", "-ppdump", "-nosynthesis", *flags, str(whole))
        if dump := _DUMP.search(run.log):
            return dump[1]
        # slang says where.
        yosys.locator = lambda file, line: Position(yosys.original(file), line)
        place, text = yosys.call("read_slang", "--single-unit", *flags, *map(str, copies)).errors[0]
        raise place.error(text) if place else Position(self.paths[0], 1).error(run.errors[0].text)

    def _copy(self, path: Path, folder: Path) -> Path:
        with reporting(path):
            text = path.read_text("utf-8-sig", errors="surrogateescape")
        self.has_simulation_code |= "SYNTHESIS" in text or "translate_off" in text

        def include_beside(found: re.Match[str]) -> str:
            if os.path.exists(found[1]) or not os.path.exists(path.parent / found[1]):
                return found[0]
            return f'`include "{folder.name}/{found[1]}"'

        # Yosys's preprocessor would swallow the directive, and what it does to the next file.
        text = text.replace("`resetall", "`default_nettype wire")
        data = f"{defines.INCLUDE.sub(include_beside, text)}\n".encode(errors="surrogateescape")
        return self._yosys.write(self._yosys.stand_in(path, ".v"), data)

    def is_system_verilog(self) -> list[bool]:
        return [path.suffix.lower() == ".sv" for path in self.paths]

    def write(self, prefixes: Mapping[int, str] = {}) -> list[str]:
        return [
            str(
                self._yosys.write(self._yosys.folder / f"scytale-design-{n}.v", x.encode("latin-1"))
            )
            for n, x in enumerate(self.tokens.files(prefixes))
        ]

    def slang_command(
        self, *flags: str, prefixes: Mapping[int, str] = {}, has_open_loop: bool = False
    ) -> list[str]:
        values = (f"-G{name}={setting.text}" for name, setting in self._settings.items())
        lenient = (f"-Wno-error={name}" for name in _LENIENT)
        arguments = [*values, *lenient, *flags, *self.write(prefixes)]
        return slang_command(self.top.identifier, *arguments, has_open_loop=has_open_loop)

    def parse(self) -> tuple[Tree | None, list[Report]]:
        """slang's syntax tree, which it makes even of a design with errors, and those errors."""
        marks = {at: f"(* {POSITION} = {at} *) " for at in self.statements.starts}
        flags = ["--dump-ast", "--ast-compilation-only", "--disable-instance-caching", "-Wnone"]
        runs = [self._yosys.call(*self.slang_command(*flags, prefixes=marks))]
        if runs[0].errors and not any(self.is_system_verilog()):
            # Plain Verilog may use SystemVerilog's keywords as names.
            flags.append("--std=1364-2005")
            runs.append(self._yosys.call(*self.slang_command(*flags, prefixes=marks)))
        run = min(runs, key=lambda run: len(run.errors))
        # Only Yosys's own reader knows its cells, such as `$_AND_`.
        return self._tree(run), [
            error for error in run.errors if error.place and "'$" not in error.text
        ]

    def _tree(self, run: Run) -> Tree | None:
        log = run.log.encode("latin-1").decode(errors="replace")
        if not (found := _TREE.search(log)):
            return None
        root = json.JSONDecoder(strict=False).raw_decode(log, found.start())[0]
        tops = [
            x
            for x in root["members"]
            if (x["kind"], x["name"]) == ("Instance", self.top.identifier)
        ]
        return Tree(root, tops[0], self.top.place, self.tokens.place) if tops else None
