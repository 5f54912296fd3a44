"""Writes one MLIR function as text. Values are their names, such as `%3`, and types are text."""

import itertools
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from scytale.frontends.position import Position


def quote(text: str) -> str:
    """A string literal, in which only harmless characters stand for themselves."""
    escaped = re.sub(
        rb'[^ -~]|["\\]', lambda found: b"\\%02X" % found[0][0], text.encode(errors="replace")
    )
    return f'"{escaped.decode()}"'


def tensor_of(element: str, shape: Sequence[int]) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def shaped(element: str, shape: Sequence[int]) -> str:
    """The type of a tensor, or for no axes, of its element."""
    return tensor_of(element, shape) if shape else element


class Operand(NamedTuple):
    """A tensor that a `linalg.generic` reads or writes."""

    name: str
    element: str
    shape: Sequence[int]
    indices: Sequence[str]
    """An affine expression for each axis, in which the loops' counters are `d0`, `d1` and so on."""
    argument: str
    """What the body calls its element."""


class Region(list[str]):
    """The lines of some ops."""

    can_fail = False
    """Whether it holds a check or a bounded loop, and so is needed even if it yields nothing."""


class Writer:
    """Appends ops to the current region, each at the current position."""

    def __init__(self, position: Position) -> None:
        self.position = position
        self.lines = Region()
        self.files: dict[str | Path, str] = {}
        """The name that the locations use for each source file. `finish` fills it in."""
        self._numbers = itertools.count()
        self._constants: dict[str, str] = {}
        self._aliases: dict[Position, str] = {}

    def fresh(self) -> str:
        return f"%{next(self._numbers)}"

    def append(self, op: str) -> None:
        self.lines.append(f"{op} {self.here()}")

    def emit(self, op: str, results: int = 1) -> str:
        """Appends an op and names its result. Several results are `NAME#0`, `NAME#1` and so on."""
        name = self.fresh()
        self.append(f"{name} = {op}" if results == 1 else f"{name}:{results} = {op}")
        return name

    def hoist(self, op: str) -> str:
        """Like `emit`, for an op with no operands, which is written once, at the function's top."""
        if op not in self._constants:
            self._constants[op] = self.fresh()
        return self._constants[op]

    def here(self) -> str:
        alias = self._aliases.setdefault(self.position, f"#at{len(self._aliases)}")
        return f"loc({alias})"

    @contextmanager
    def at(self, position: Position) -> Iterator[None]:
        outer, self.position = self.position, position
        try:
            yield
        finally:
            self.position = outer

    @contextmanager
    def region(self, lines: Region | None = None) -> Iterator[Region]:
        """Diverts ops to a new region, or to the end of an earlier one."""
        outer, self.lines = self.lines, Region() if lines is None else lines
        try:
            yield self.lines
        finally:
            self.lines = outer

    def inline(self, lines: Region) -> None:
        self.lines.extend(lines)
        self.lines.can_fail |= lines.can_fail

    def terminate(self, op: str, values: Sequence[str], types: Sequence[str]) -> None:
        self.append(f"{op} {', '.join(values)} : {', '.join(types)}" if values else op)

    def check(self, condition: str, kind: str, message: str, detail: str = "") -> None:
        """A client can read `message`, so whatever quotes the source goes in `detail`."""
        notes = f"scytale.check = {quote(kind)}"
        if detail:
            notes += f", scytale.detail = {quote(detail)}"
        self.append(f"cf.assert {condition}, {quote(message)} {{{notes}}}")
        self.lines.can_fail = True

    def branch(self, condition: str, sides: Sequence[Region], types: Sequence[str]) -> list[str]:
        """An `scf.if`. Like a loop's body, each side must have its `scf.yield`."""
        opening = f"scf.if {condition} -> ({', '.join(types)}) {{"
        return self._nest(types, [(opening, sides[0]), ("} else {", sides[1])])

    def counted_loop(
        self,
        counter: str,
        count: str,
        carried: Sequence[tuple[str, str]],
        types: Sequence[str],
        body: Region,
        counter_type: str = "i64",
        *,
        stays_rolled: bool = False,
    ) -> list[str]:
        """An `scf.for` from 0. `carried` pairs each block argument with its first value."""
        zero, one = (self.hoist(f"arith.constant {n} : {counter_type}") for n in (0, 1))
        carries = f"iter_args({_bindings(carried)}) -> ({', '.join(types)}) " if carried else ""
        opening = f"scf.for {counter} = {zero} to {count} step {one} {carries}: {counter_type} {{"
        return self._nest(types, [(opening, body)], " {scytale.unroll = 1}" * stays_rolled)

    def open_loop(
        self,
        carried: Sequence[tuple[str, str]],
        types: Sequence[str],
        body: Region,
        max_iter: int | None,
    ) -> list[str]:
        """An `scf.while` that goes on while its first carried value is true.

        It fails past `max_iter` rounds, whether its exit is secret or public.
        """
        tested = [self.fresh() for _ in carried]
        with self.region() as test:
            self.terminate(f"scf.condition({tested[0]})", tested, types)
        starts = [(name, start) for name, (_, start) in zip(tested, carried, strict=True)]
        listed = ", ".join(types)
        arguments = ", ".join(
            f"{name}: {type}" for (name, _), type in zip(carried, types, strict=True)
        )
        parts = [
            (f"scf.while ({_bindings(starts)}) : ({listed}) -> ({listed}) {{", test),
            (f"}} do {{ ^round({arguments}):", body),
        ]
        if max_iter is None:
            return self._nest(types, parts)
        body.can_fail = True
        return self._nest(types, parts, f" attributes {{max_iter = {max_iter}, scytale.strict}}")

    def generic(
        self,
        loops: int,
        reduced: Collection[int],
        inputs: Sequence[Operand],
        outputs: Sequence[Operand],
        body: Region,
    ) -> list[str]:
        """A `linalg.generic`, whose body must have its `linalg.yield`."""

        def types(operands: Sequence[Operand]) -> list[str]:
            return [tensor_of(x.element, x.shape) for x in operands]

        def listed(operands: Sequence[Operand]) -> str:
            return f"({', '.join(x.name for x in operands)} : {', '.join(types(operands))})"

        every = [*inputs, *outputs]
        counters = ", ".join(f"d{number}" for number in range(loops))
        maps = ", ".join(f"affine_map<({counters}) -> ({', '.join(x.indices)})>" for x in every)
        kinds = ", ".join('"reduction"' if n in reduced else '"parallel"' for n in range(loops))
        opening = (
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} "
            f"{f'ins{listed(inputs)} ' if inputs else ''}outs{listed(outputs)} "
            f"{{ ^element({', '.join(f'{x.argument}: {x.element}' for x in every)}):"
        )
        return self._nest(types(outputs), [(opening, body)], f" -> ({', '.join(types(outputs))})")

    def argument(self, value: str, type: str, name: str, *, secret: bool) -> str:
        """Declares an argument, for `finish`."""
        attributes = f"scytale.name = {quote(name)}" + ", secret.secret" * secret
        return f"{value}: {type} {{{attributes}}} {self.here()}"

    def finish(self, name: str, arguments: Sequence[str], results: Sequence[str]) -> str:
        """The whole function, whose `return` has been appended."""
        heading = f"func.func @{quote(name)}({', '.join(arguments)}) -> ({', '.join(results)}) {{"
        constants = [f"  {value} = {op} {self.here()}" for op, value in self._constants.items()]
        body, end = constants + [f"  {line}" for line in self.lines], f"}} {self.here()}"
        aliases = [
            f"{alias} = loc({quote(self._name_file(at.file))}:{at.line}:{at.column or 1})"
            for at, alias in self._aliases.items()
        ]
        return "\n".join([*aliases, heading, *body, end, ""])

    def _nest(
        self, types: Sequence[str], parts: list[tuple[str, Region]], attributes: str = ""
    ) -> list[str]:
        can_fail = any(lines.can_fail for _, lines in parts)
        if not types and not can_fail:
            return []
        self.lines.can_fail |= can_fail
        name = self.fresh()
        results = f"{name}:{len(types)} = " if types else ""
        for number, (opening, lines) in enumerate(parts):
            self.lines.append(opening if number else results + opening)
            self.lines.extend(f"  {line}" for line in lines)
        self.append("}" + attributes)
        return [f"{name}#{number}" for number in range(len(types))]

    def _name_file(self, path: str | Path) -> str:
        # Without its folder, a program is the same wherever it is compiled.
        if path not in self.files:
            name = os.fsencode(os.path.basename(path)).decode(errors="replace")
            while name in self.files.values():
                name = f"_{name}"
            self.files[path] = name
        return self.files[path]


def _bindings(pairs: Sequence[tuple[str, str]]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in pairs)
