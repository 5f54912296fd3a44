"""The MLIR writer, with this frontend's types and its limit on size."""

from collections.abc import Sequence

import numpy as np

from scytale.frontends.mlir_writer import Region, Writer, shaped
from scytale.frontends.position import Position
from scytale.frontends.python.model.integers import BOOL, Exact, IntegerType
from scytale.frontends.python.model.refusal import TooLarge

MAX_OPS = 400_000


def spell(type: IntegerType, shape: Sequence[int] = (), *, with_sign: bool = False) -> str:
    sign = ("s" if type.signed else "u") if with_sign and not type.boolean else ""
    return shaped(f"{sign}i{type.width}", shape)


def _literal(value: int, width: int) -> str:
    pattern = value % (1 << width)
    return str(pattern) if width <= 64 else hex(pattern)


class Builder(Writer):
    def __init__(self, position: Position) -> None:
        super().__init__(position)
        self.work = 0
        """The ops written, with those in loops counted once for each round."""
        self._ops = 0

    def append(self, op: str) -> None:
        self.work += 1
        self._ops += 1
        if self._ops > MAX_OPS:
            raise TooLarge(f"the function unrolls to more than {MAX_OPS:,} operations")
        super().append(op)

    def constant(self, value: int, type: IntegerType) -> str:
        return self.hoist(f"arith.constant {_literal(value, type.width)} : {spell(type)}")

    def truth(self, value: bool) -> str:
        return self.constant(value, BOOL)

    def table(self, values: Exact, type: IntegerType) -> str:
        literals = np.asarray(np.frompyfunc(_literal, 2, 1)(values, type.width))
        distinct = set(literals.flat)
        text = distinct.pop() if len(distinct) == 1 else str(literals.tolist()).replace("'", "")
        return self.hoist(f"arith.constant dense<{text}> : {spell(type, values.shape)}")

    def zero(self, type: IntegerType, shape: Sequence[int]) -> str:
        if not shape:
            return self.constant(0, type)
        return self.hoist(f"arith.constant dense<0> : {spell(type, shape)}")

    def when(
        self, condition: str, lines: Region, values: Sequence[str] = (), types: Sequence[str] = ()
    ) -> list[str]:
        """Runs a region only if a condition holds. Otherwise its values mean nothing."""
        with self.region(lines):
            self.terminate("scf.yield", values, types)
        with self.region() as otherwise:
            self.terminate("scf.yield", [self.emit(f"ub.poison : {x}") for x in types], types)
        return self.branch(condition, [lines, otherwise], types)
