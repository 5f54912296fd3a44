"""The MLIR writer, with this frontend's types and its limit on size."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scytale.frontends.mlir_writer import Region, Writer, shaped, tensor_of
from scytale.frontends.position import Position
from scytale.frontends.python.model.integers import BOOL, IntegerType
from scytale.frontends.python.model.refusal import TooLarge

MAX_OPS = 400_000


def spell(type: IntegerType, shape: Sequence[int] = (), *, with_sign: bool = False) -> str:
    sign = ("s" if type.signed else "u") if with_sign and not type.boolean else ""
    return shaped(f"{sign}i{type.width}", shape)


def _literal(value: int, width: int) -> str:
    pattern = value % (1 << width)
    return str(pattern) if width <= 64 else hex(pattern)


def _packed(values: NDArray[Any], width: int) -> bytes:
    """The elements as MLIR stores them: each in whole bytes, lowest first, or one bit for an i1."""
    if width == 1:
        return np.packbits(values.astype(bool), bitorder="little").tobytes()
    size, mask = (width + 7) // 8, (1 << width) - 1
    if width > 64:
        return b"".join((x & mask).to_bytes(size, "little") for x in values.flat)
    if width == 8 * values.itemsize:
        return values.astype(values.dtype.newbyteorder("<"), copy=False).tobytes()
    words = values.ravel().astype("<u8") & np.uint64(mask)
    return bytes(words.astype("<u8", copy=False).view(np.uint8).reshape(-1, 8)[:, :size].data)


class Builder(Writer):
    def __init__(self, position: Position) -> None:
        super().__init__(position)
        self.work = 0
        """The ops written, with those in loops counted once for each round."""
        self.branches = 0
        self._ops = 0
        self._deferred: dict[str, Callable[[], Region]] = {}
        self._unwanted: set[str] = set()

    def append(self, op: str) -> None:
        self.work += 1
        self._ops += 1
        if self._ops > MAX_OPS:
            raise TooLarge(f"the function unrolls to more than {MAX_OPS:,} operations")
        super().append(op)

    def branch(self, condition: str, sides: Sequence[Region], types: Sequence[str]) -> list[str]:
        self.branches += 1
        return super().branch(condition, sides, types)

    def defer(self, type: str, write: Callable[[], str], alias: str = "tensor.cast") -> str:
        """Names a tensor now. The ops that make it go here, but are only written at the end."""
        name, position = self.fresh(), self.position

        def expand() -> Region:
            with self.at(position), self.region() as lines:
                if name not in self._unwanted:
                    self.append(f"{name} = {alias} {write()} : {type} to {type}")
            return lines

        # The bare name holds their place among the lines.
        self._deferred[name] = expand
        self.lines.append(name)
        return name

    def on_demand(self, type: IntegerType, shape: Sequence[int], write: Callable[[], str]) -> str:
        """Like `defer`, for a scalar too. Nothing is written unless `demand` is given its name."""
        name = self.defer(spell(type, shape), write, "tensor.cast" if shape else "arith.bitcast")
        self._unwanted.add(name)
        return name

    def demand(self, name: str) -> str:
        self._unwanted.discard(name)
        return name

    def finish(self, name: str, arguments: Sequence[str], results: Sequence[str]) -> str:
        lines = Region()
        for line in self.lines:
            expand = self._deferred.get(line.lstrip())
            lines += [line.partition("%")[0] + new for new in expand()] if expand else [line]
        self.lines = lines
        return super().finish(name, arguments, results)

    def constant(self, value: int, type: IntegerType) -> str:
        return self.hoist(f"arith.constant {_literal(value, type.width)} : {spell(type)}")

    def truth(self, value: bool) -> str:
        return self.constant(value, BOOL)

    def table(self, values: NDArray[Any], type: IntegerType) -> str:
        """A constant tensor, from an array of the type's `storage`."""
        first = values.flat[0]
        if (values == first).all():
            text = _literal(int(first), type.width)
        else:
            text = f'"0x{_packed(values, type.width).hex()}"'
        return self.hoist(f"arith.constant dense<{text}> : {spell(type, values.shape)}")

    def splat(self, value: int, type: IntegerType, shape: Sequence[int]) -> str:
        """A constant tensor, even for no axes."""
        literal = _literal(value, type.width)
        return self.hoist(f"arith.constant dense<{literal}> : {tensor_of(spell(type), shape)}")

    def zero(self, type: IntegerType, shape: Sequence[int]) -> str:
        return self.splat(0, type, shape) if shape else self.constant(0, type)

    def when(
        self, condition: str, lines: Region, values: Sequence[str] = (), types: Sequence[str] = ()
    ) -> list[str]:
        """Runs a region only if a condition holds. Otherwise its values mean nothing."""
        with self.region(lines):
            self.terminate("scf.yield", values, types)
        with self.region() as otherwise:
            self.terminate("scf.yield", [self.emit(f"ub.poison : {x}") for x in types], types)
        return self.branch(condition, [lines, otherwise], types)
