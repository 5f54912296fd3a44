"""Lowers an annotated function to one MLIR function."""

import contextlib
import linecache
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scytale.frontends.python.emission.builder import spell
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.interpreter import calls
from scytale.frontends.python.model.integers import BOOL, IntegerType
from scytale.frontends.python.model.kinds import Kind
from scytale.frontends.python.model.refusal import Refusal, TooLarge
from scytale.frontends.python.model.symbols import Array, Block, Closure, Scalar, Value
from scytale.frontends.python.model.types import TensorType
from scytale.frontends.python.operations import arrays, objects, packing, scalars, tensors
from scytale.frontends.python.source import syntax
from scytale.frontends.python.source.annotations import Declaration, Declared, Parameter, parts
from scytale.frontends.python.source.bounds import Bounded
from scytale.frontends.python.source.outside import Outside
from scytale.frontends.source import Source

_RECURSION_LIMIT = 15_000
# What the compiler advises for MLIR, and how that is said in Python.
_ADVICE = {
    "unbounded-while": "state the most rounds that it can make, with @scytale.compile(max_iter=N) "
    "or, on a helper, @scytale.max_iter(N)",
    "unbounded-for": "write range(min(n, 100)), or loop over the longest range and break",
}


@dataclass(frozen=True)
class Lowered:
    source: Source
    result: Declared
    outside: Outside
    warnings: str

    def is_current(self) -> bool:
        """Whether all that the function read from outside itself is still the same."""
        with as_circuits_compute():
            return self.outside.is_unchanged()


def lower(entry: Bounded, declaration: Declaration, name: str) -> Lowered:
    """Packing a list or keeping a loop forgets what some values are.

    Where that leads to a refusal, it tries again without the first, and then with less of both.
    """
    closure = calls.closure_of(entry.function, entry.max_iter)
    may_pack, prefers_unrolling = True, False
    while True:
        cx = Context(closure.frame, entry.position, calls.call, packing.unpack)
        cx.may_pack, cx.prefers_unrolling = may_pack, prefers_unrolling
        cx.outside.watch_definition(entry.function)
        try:
            with _room_to_recurse(), as_circuits_compute(), cx.at(closure.node):
                mlir, result = _lower(cx, closure, declaration, name)
            break
        except Refusal as refusal:
            has_forgotten = cx.has_packed or cx.has_rolled
            if prefers_unrolling or not has_forgotten or isinstance(refusal, TooLarge):
                raise
            may_pack, prefers_unrolling = False, not (may_pack and cx.has_packed)
    originals = {
        alias: (Path(path), "".join(linecache.getlines(str(path))))
        for path, alias in cx.builder.files.items()
    }
    source = Source(Path(entry.position.file), mlir, originals, _ADVICE)
    return Lowered(source, result, cx.outside, "\n".join(cx.warnings.values()))


@contextlib.contextmanager
def as_circuits_compute() -> Iterator[None]:
    """Wrapping and dividing by zero are defined here, so NumPy need not warn of them."""
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        yield


@contextlib.contextmanager
def _room_to_recurse() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        yield
    except RecursionError:
        raise TooLarge("the function nests too deeply; write this as a loop or a table") from None
    finally:
        sys.setrecursionlimit(limit)


def _lower(
    cx: Context, closure: Closure, declaration: Declaration, name: str
) -> tuple[str, Declared]:
    arguments, headings = {}, []
    for parameter, node in zip(
        declaration.parameters, syntax.parameters(closure.node), strict=True
    ):
        with cx.at(node):
            heading, arguments[parameter.name] = _argument(cx, parameter)
        headings.append(heading)
    value = calls.run_function(cx, closure, arguments)
    if value is None or (isinstance(value, tuple) and not value):
        raise Refusal(f"{name} returns nothing; a compiled function must return its results")

    with cx.at(getattr(closure.node, "returns", None) or closure.node):
        result, warnings = declaration.result or _infer(cx, value), cx.warnings
        names, types = zip(*_outputs(cx, calls.convert_result(cx, value, result)), strict=True)
    if declaration.result is None:
        # The user has not asked for the inferred type, even if it is wider.
        cx.warnings = warnings
    cx.builder.terminate("return", names, types)
    return cx.builder.finish(name, headings, types), result


def _convert_sign(cx: Context, name: str, source: str, target: str) -> str:
    """The signature keeps its signs, and `arith` has none."""
    if source == target:
        return name
    return cx.builder.emit(f"builtin.unrealized_conversion_cast {name} : {source} to {target}")


def _argument(cx: Context, parameter: Parameter) -> tuple[str, Value]:
    element, shape = parts(parameter.type)
    name, declared = cx.builder.fresh(), spell(element, shape, with_sign=True)
    heading = cx.builder.argument(name, declared, parameter.name, secret=parameter.secret)
    name = _convert_sign(cx, name, declared, spell(element, shape))
    if shape:
        return heading, arrays.allocate(cx, Block(element, shape, name))
    return heading, Scalar(name, Kind.of(element))


def _outputs(cx: Context, value: Value) -> list[tuple[str, str]]:
    """The MLIR values and types of converted results."""
    if isinstance(value, tuple):
        return [output for item in value for output in _outputs(cx, item)]
    element, shape = parts(_infer_one(cx, value))
    if isinstance(value, Array):
        name = tensors.name_of(cx, arrays.contents(cx, value))
    else:
        name = scalars.raw(cx, value, element)
    signed = spell(element, shape, with_sign=True)
    return [(_convert_sign(cx, name, spell(element, shape), signed), signed)]


def _infer(cx: Context, value: Value) -> Declared:
    value = objects.present(cx, value)
    if isinstance(value, tuple):
        return tuple(_infer(cx, item) for item in value)
    return _infer_one(cx, value)


def _infer_one(cx: Context, value: Value) -> IntegerType | TensorType:
    """The narrowest type that holds a result on every path."""
    if arrays.is_array(value):
        array = arrays.view(cx, value)
        shape, kind = array.shape, Kind.of(array.type)
    else:
        shape, found = arrays.survey(cx, value)
        kind = Kind.union(case for each in found for case in each.cases)
    if 0 in shape:
        raise Refusal("a result cannot be empty")
    element = BOOL if kind.is_truth else kind.span.narrowest if kind.tags == [int] else kind.carrier
    return TensorType(shape, element) if shape else element
