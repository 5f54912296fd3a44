"""Remembers how each integer was computed, to find the few bits on which a real number depends.

`np.exp(x / 8) * (x + 1)` reads `x` and `x + 1`, and is still a function of `x` alone.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import integers
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.symbols import CONSTANT_ROOT, Array, Buffer, Scalar, Value

# NumPy computes these by its own types, and not on Python's ints.
_NOT_ON_OBJECTS = (
    "bitwise_count",
    "invert",
    "logical_and",
    "logical_or",
    "logical_xor",
    "logical_not",
)


class Derivation(NamedTuple):
    number: int
    """Higher than those of its operands."""
    function: Callable[..., Any]
    """Takes and gives NumPy arrays of integers, element by element."""
    operands: tuple[Value, ...]
    """Scalars, and Arrays that never change."""


def snapshot(cx: Context, value: Value) -> Value:
    """A scalar, or an Array as it is now."""
    if not isinstance(value, Array) or value.buffer.constant:
        return value
    old = value.buffer
    buffer = Buffer(frozenset([CONSTANT_ROOT]), old.type, old.shape, cx.load(old))
    return replace(value, buffer=buffer)


def key(cx: Context, value: Scalar | Array) -> Hashable:
    """One MLIR value may be read with a sign and without."""
    if isinstance(value, Scalar):
        return value.name, value.kind.carrier
    block = cx.load(value.buffer)
    return block.name or id(block), value.type, value.origin, value.axes


def note(cx: Context, result: Value, function: Callable[..., Any], *operands: Value) -> Value:
    """Takes and returns a scalar or a new Array."""
    if isinstance(result, Scalar | Array) and not cx.is_known(result):
        frozen = tuple(snapshot(cx, x) for x in operands)
        own = result.name if isinstance(result, Scalar) else cx.load(result.buffer).name
        if all(own != _name(cx, x) for x in frozen):
            derivation = Derivation(len(cx.derivations), function, frozen)
            cx.derivations.setdefault(key(cx, result), derivation)
    return result


def _name(cx: Context, value: Value) -> str | None:
    if isinstance(value, Array):
        name: str | None = cx.load(value.buffer).name
        return name
    return value.name if isinstance(value, Scalar) else None


def note_exact(cx: Context, result: Value, name: str, *operands: Value) -> Value:
    """For the result of one of NumPy's functions on integers, or of "where" or "positive"."""
    if not isinstance(result, Scalar | Array) or name in _NOT_ON_OBJECTS:
        return result
    if (
        isinstance(result, Scalar)
        and len(result.kind.tags) > 1
        and name not in ("where", "positive")
    ):
        # It may wrap at a narrower type than the one that holds it.
        return result
    type = result.kind.carrier if isinstance(result, Scalar) else result.type
    return note(cx, result, lambda *values: _compute(name, type, values), *operands)


def _compute(name: str, type: IntegerType, values: Sequence[Any]) -> Any:
    exact = [integers.exact(np.asarray(x)) for x in values]
    if name == "where":
        return np.where(exact[0] != 0, exact[1], exact[2])
    if name == "power":
        # A call with a negative exponent has failed already.
        exact[1] = np.maximum(exact[1], 0)
    result = np.asarray(integers.on_elements(getattr(np, name), exact, type.width), dtype=object)
    return result != 0 if type.boolean else (result - type.low) % (1 << type.width) + type.low
