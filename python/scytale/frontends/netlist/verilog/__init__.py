"""Reads Verilog and SystemVerilog as a simulator would, with Yosys, which is made for synthesis.

`source` edits the text where the two differ, and `review` refuses what no edit can mend. Yosys has
two readers. Its own is lenient, and knows part of SystemVerilog. The other, slang, knows nearly all
of it and is strict. A design goes to the second if the first fails, or would misread it.
"""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from scytale.frontends.netlist import yosys_json
from scytale.frontends.netlist.netlist import Message, Netlist
from scytale.frontends.netlist.verilog import (
    defines,
    memory_files,
    slang_ports,
    statements,
    warnings,
)
from scytale.frontends.netlist.verilog.review import Review, review
from scytale.frontends.netlist.verilog.source import Source
from scytale.frontends.netlist.yosys import Report, Run, Yosys, own_command
from scytale.frontends.position import Position
from scytale.support.errors import CompileError, abridge
from scytale.toolchain.tools import Scratch

# Yosys's own reader goes on without what a hierarchical name refers to.
_HIERARCHICAL_NAME = re.compile(r"Identifier `\\\S+\.\S+' is implicitly declared")
_SIMULATION_CODE = (
    "code that is only for simulation counts here; --define SYNTHESIS=1 leaves it out"
)
_MAX_DEPTH = 10_000
_LOST_Z = "high-impedance state (Z) will be treated as undefined"


class Reader(NamedTuple):
    name: Literal["verilog", "slang"]
    all_system_verilog: bool = False


OWN, SLANG = Reader("verilog"), Reader("slang")
READERS = (OWN, Reader("verilog", all_system_verilog=True), SLANG)


def read(
    paths: Sequence[Path],
    top: str | None,
    define: Mapping[str, str],
    include: Sequence[str | Path] = (),
) -> Netlist:
    settings = {name: defines.parse(name, str(text)) for name, text in define.items()}
    folders = list(map(Path, include))
    with Scratch() as scratch:
        yosys = Yosys(scratch)
        source = Source(yosys, paths, top, settings, folders, with_checks=True)
        try:
            if source.statements.failures:
                with suppress(CompileError):
                    return _Reading(yosys, source, settings).netlist()
                # The fault may lie in what only a check needs, such as `$past`.
                source = Source(yosys, paths, top, settings, folders, with_checks=False)
            return _Reading(yosys, source, settings).netlist()
        except CompileError as error:
            if "SYNTHESIS" in settings or not source.has_simulation_code:
                raise
            raise CompileError(f"{error}\n{paths[0]}: note: {_SIMULATION_CODE}") from None


class _Reading:
    def __init__(
        self, yosys: Yosys, source: Source, settings: Mapping[str, defines.Setting]
    ) -> None:
        self._yosys, self._source, self._settings = yosys, source, settings
        self._top = source.top
        with _deep_recursion(self._top.place):
            self._tree, self._complaints = source.parse()
            self._review = review(self._tree) if self._tree else Review()
        for case in self._review.cases & source.statements.items.keys():
            statements.keep_default(source.tokens, case, source.statements.items[case])
        if self._tree:
            statements.stop_time(source.tokens)
        self._review.warnings += memory_files.stage(
            self._review.loads, source.tokens, source.folders, yosys
        )

    def netlist(self) -> Netlist:
        source, top = self._source, self._top
        reader, run = self._elaborate()
        failures = dict(enumerate(source.statements.failures))
        unchecked = self._review.inexact_checks if source.with_checks else set(failures)
        netlist = yosys_json.read_module(
            run.module,
            top.name,
            cache(self._yosys.locate),
            top.place,
            {number: failure for number, failure in failures.items() if number not in unchecked},
            self._review.unknowns,
        )
        parameters = list(run.module.get("parameter_default_values", ()))
        if reader == SLANG and self._tree:
            parameters = slang_ports.restore(netlist, self._tree)
        defines.check_used(self._settings, top.name, top.place, parameters, source.paths)
        netlist.warnings += warnings.for_user(run.warnings, source.tokens, top.place)
        netlist.warnings += self._review.warnings
        warned = {str(warning.place) for warning in netlist.warnings}
        for place, text in self._complaints[:1]:
            if str(place) not in warned:
                netlist.warnings.append(
                    Message(place or top.place, f"not standard Verilog: {text}")
                )
        for place in [
            *source.statements.unchecked,
            *(failures[x].place for x in sorted(unchecked)),
        ]:
            netlist.warnings.append(
                Message(place, "a simulator would check this, and Scytale cannot")
            )
        return netlist

    def _elaborate(self) -> tuple[Reader, Run]:
        errors: dict[str, Report] = {}
        for reader in sorted(READERS, key=lambda x: self._review.has_local_table and x != SLANG):
            if reader.all_system_verilog and all(self._source.is_system_verilog()):
                continue
            run = self._run_slang() if reader == SLANG else self._run_own(reader)
            if not run.errors:
                return reader, run
            errors[reader.name] = _further(errors.get(reader.name), run.errors[0])
        raise self._explain(errors)

    def _run(self, commands: Sequence[Sequence[str]]) -> Run:
        parameters = {name: setting._asdict() for name, setting in self._settings.items()}
        top = self._top
        return self._yosys.elaborate(
            commands, top.identifier, top.place, parameters, any(self._review.unknowns)
        )

    def _run_own(self, reader: Reader) -> Run:
        misreadings = self._review.misreadings
        if misreadings.own:
            return _failed(misreadings.own[0])
        files = zip(self._source.write(), self._source.is_system_verilog(), strict=True)
        run = self._run(
            [own_command(*["-sv"] * (sv or reader.all_system_verilog), x) for x, sv in files]
        )
        for warning in run.warnings:
            if _HIERARCHICAL_NAME.match(warning.text):
                return _failed(warning)
        for name, misreading in misreadings.own_registers.items():
            if re.search(rf"\$mem2reg_\S*[\\.]{re.escape(name)}\$", run.log):
                return _failed(misreading)
        return run

    def _run_slang(self) -> Run:
        misreadings = self._review.misreadings
        if misreadings.slang:
            return _failed(misreadings.slang[0])
        flags = ["--no-proc", *["--no-implicit-memories"] * bool(misreadings.slang_memories)]
        flags += warnings.SLANG_FLAGS
        is_open = self._review.has_open_loop
        run = self._run([self._source.slang_command(*flags, has_open_loop=is_open)])
        for warning in run.warnings if self._review.tests_for_z else ():
            if warning.text.startswith(_LOST_Z):
                return _failed(warning)
        return run

    def _explain(self, errors: Mapping[str, Report]) -> CompileError:
        """Yosys's own reader takes much that is valid SystemVerilog for a syntax error."""
        own, strict = errors.get("verilog"), errors.get("slang")
        order = [own, strict]
        is_misread = self._review.misreadings.own and self._complaints
        if is_misread or (
            own and "syntax error" in own.text and any(self._source.is_system_verilog())
        ):
            order.reverse()
        first, *others = sorted(filter(None, order), key=lambda error: error.place is None)
        lines = [str((first.place or self._top.place).error(first.text))]
        lines += [
            f"{other.place}: note: Yosys's other reader says: {abridge(other.text, 400)}"
            for other in others
            if other.place
        ]
        return CompileError("\n".join(lines))


@contextmanager
def _deep_recursion(place: Position) -> Iterator[None]:
    """A sum of N terms is a tree N deep."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _MAX_DEPTH))
    try:
        yield
    except RecursionError:
        problem = "an expression nests thousands deep, or has as many terms; split it with wires"
        raise place.error(problem) from None
    finally:
        sys.setrecursionlimit(limit)


def _failed(reason: Message | Report) -> Run:
    return Run("", [Report(*reason)], [])


def _further(earlier: Report | None, later: Report) -> Report:
    """Of the errors as Verilog and as SystemVerilog, the one that read more of the file."""
    if earlier is None or "syntax error" not in earlier.text:
        return earlier or later
    if "syntax error" in later.text and earlier.place and later.place:
        return later if later.place > earlier.place else earlier
    return later
