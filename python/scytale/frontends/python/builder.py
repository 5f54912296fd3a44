"""Writes MLIR as text."""

import itertools
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from scytale.frontends.python.refusal import Location, TooLarge
from scytale.frontends.python.types import BOOL, INT64, Exact, IntegerType

MAX_OPS = 400_000


class Lines(list[str]):
    """The ops of a region."""

    can_fail = False
    """Whether it holds a check or a bounded loop, and so is needed even if it yields nothing."""


def quote(text: str) -> str:
    """A string literal, in which only harmless characters stand for themselves."""
    escaped = re.sub(
        rb'[^ -~]|["\\]', lambda found: b"\\%02X" % found[0][0], text.encode(errors="replace")
    )
    return f'"{escaped.decode()}"'


def spell(type: IntegerType, shape: Sequence[int] = (), *, with_sign: bool = False) -> str:
    sign = ("s" if type.signed else "u") if with_sign and not type.boolean else ""
    element = f"{sign}i{type.width}"
    return f"tensor<{'x'.join(map(str, shape))}x{element}>" if shape else element


def _literal(value: int, width: int) -> str:
    pattern = value % (1 << width)
    return str(pattern) if width <= 64 else hex(pattern)


class Builder:
    """Appends ops to the body of one function, each with the current location."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.lines = Lines()
        self.work = 0
        """The ops written, with those in loops counted once for each round."""
        self.files: dict[str, str] = {}
        """The name that the locations use for each source file."""
        self._numbers = itertools.count()
        self._constants: dict[str, str] = {}
        self._locations: dict[Location, str] = {}
        self._ops = 0

    def fresh(self) -> str:
        return f"%{next(self._numbers)}"

    def emit(self, op: str) -> str:
        """Appends an op of one result."""
        name = self.fresh()
        self.append(f"{name} = {op}")
        return name

    def append(self, op: str) -> None:
        self.work += 1
        self._ops += 1
        if self._ops > MAX_OPS:
            raise TooLarge(f"the function unrolls to more than {MAX_OPS:,} operations")
        self.lines.append(f"{op} {self.here()}")

    def here(self) -> str:
        alias = self._locations.setdefault(self.location, f"#at{len(self._locations)}")
        return f"loc({alias})"

    def constant(self, value: int, type: IntegerType) -> str:
        return self._hoist(f"arith.constant {_literal(value, type.width)} : {spell(type)}")

    def truth(self, value: bool) -> str:
        return self.constant(value, BOOL)

    def table(self, values: Exact, type: IntegerType) -> str:
        literals = np.asarray(np.frompyfunc(_literal, 2, 1)(values, type.width))
        distinct = set(literals.flat)
        text = distinct.pop() if len(distinct) == 1 else str(literals.tolist()).replace("'", "")
        return self._hoist(f"arith.constant dense<{text}> : {spell(type, values.shape)}")

    def zero(self, type: IntegerType, shape: Sequence[int]) -> str:
        if not shape:
            return self.constant(0, type)
        return self._hoist(f"arith.constant dense<0> : {spell(type, shape)}")

    def _hoist(self, op: str) -> str:
        if op not in self._constants:
            self._constants[op] = self.fresh()
        return self._constants[op]

    @contextmanager
    def region(self, lines: Lines | None = None) -> Iterator[Lines]:
        """Diverts ops to a new region, or to the end of an earlier one."""
        outer, self.lines = self.lines, Lines() if lines is None else lines
        try:
            yield self.lines
        finally:
            self.lines = outer

    def terminate(self, op: str, values: Sequence[str], types: Sequence[str]) -> None:
        self.append(f"{op} {', '.join(values)} : {', '.join(types)}" if values else op)

    def check(self, condition: str, kind: str, message: str) -> None:
        self.append(f"cf.assert {condition}, {quote(message)} {{scytale.check = {quote(kind)}}}")
        self.lines.can_fail = True

    def inline(self, lines: Lines) -> None:
        self.lines.extend(lines)
        self.lines.can_fail |= lines.can_fail

    def when(
        self, condition: str, lines: Lines, values: Sequence[str] = (), types: Sequence[str] = ()
    ) -> list[str]:
        """Runs a region only if a condition holds. Otherwise its values mean nothing."""
        with self.region(lines):
            self.terminate("scf.yield", values, types)
        with self.region() as otherwise:
            self.terminate("scf.yield", [self.emit(f"ub.poison : {x}") for x in types], types)
        return self.branch(condition, [lines, otherwise], types)

    def branch(self, condition: str, sides: Sequence[Lines], types: Sequence[str]) -> list[str]:
        opening = f"scf.if {condition} -> ({', '.join(types)}) {{"
        return self._nest(types, [(opening, sides[0]), ("} else {", sides[1])])

    def counted_loop(
        self,
        counter: str,
        count: str,
        carried: Sequence[tuple[str, str]],
        types: Sequence[str],
        body: Lines,
    ) -> list[str]:
        """`carried` pairs each block argument with its first value."""
        zero, one = (self.constant(n, INT64) for n in (0, 1))
        carries = f"iter_args({_bindings(carried)}) -> ({', '.join(types)}) " if carried else ""
        opening = f"scf.for {counter} = {zero} to {count} step {one} {carries}: i64 {{"
        return self._nest(types, [(opening, body)])

    def open_loop(
        self,
        carried: Sequence[tuple[str, str]],
        types: Sequence[str],
        body: Lines,
        max_iter: int | None,
    ) -> list[str]:
        """A loop that goes on while its first carried value is true."""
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
        # The ranges of Python ints rely on the bound, so it must hold for a public exit too.
        body.can_fail = True
        return self._nest(types, parts, f" attributes {{max_iter = {max_iter}, scytale.strict}}")

    def _nest(
        self, types: Sequence[str], parts: list[tuple[str, Lines]], end: str = ""
    ) -> list[str]:
        can_fail = any(lines.can_fail for _, lines in parts)
        if not types and not can_fail:
            return []
        self.lines.can_fail |= can_fail
        name = self.fresh()
        for number, (opening, lines) in enumerate(parts):
            self.lines.append(
                opening if number or not types else f"{name}:{len(types)} = {opening}"
            )
            self.lines.extend(f"  {line}" for line in lines)
        self.append("}" + end)
        return [f"{name}#{number}" for number in range(len(types))]

    def finish(self, heading: str) -> str:
        constants = [f"{name} = {op} {self.here()}" for op, name in self._constants.items()]
        aliases = [
            f"{alias} = loc({quote(self._name_file(at.file))}:{at.line}:{at.offset + 1})"
            for at, alias in self._locations.items()
        ]
        body = [f"  {line}" for line in constants + self.lines]
        return "\n".join([*aliases, f"{heading} {{", *body, f"}} {self.here()}", ""])

    def _name_file(self, path: str) -> str:
        # Without its folder, a program is the same wherever it is compiled.
        if path not in self.files:
            name = os.fsencode(os.path.basename(path)).decode(errors="replace")
            while name in self.files.values():
                name = f"_{name}"
            self.files[path] = name
        return self.files[path]


def _bindings(pairs: Sequence[tuple[str, str]]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in pairs)
