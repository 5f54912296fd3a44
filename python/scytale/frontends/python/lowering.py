"""Lowers an annotated function to one MLIR function."""

import contextlib
import linecache
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scytale.frontends import mlir_ports
from scytale.frontends.mlir_writer import shaped
from scytale.frontends.python.emission.builder import spell
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.interpreter import calls
from scytale.frontends.python.library import hash_tables, ports
from scytale.frontends.python.model import schema
from scytale.frontends.python.model.kinds import Kind
from scytale.frontends.python.model.refusal import Refusal, TooLarge
from scytale.frontends.python.model.schema import Carrier, Declared
from scytale.frontends.python.model.symbols import Block, Closure, Scalar, Value
from scytale.frontends.python.operations import arrays, packing, scalars, tensors
from scytale.frontends.python.source import syntax
from scytale.frontends.python.source.annotations import Declaration
from scytale.frontends.python.source.bounds import Bounded
from scytale.frontends.python.source.outside import Outside
from scytale.frontends.source import Source
from scytale.values import encodings
from scytale.values.signature import Port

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
    source = Source(Path(entry.position.file), mlir, originals, _ADVICE, ports=declaration.ports)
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
            held = []
            for carrier in schema.carriers(parameter.name, parameter.type, secret=parameter.secret):
                argument = cx.builder.fresh()
                headings.append(_argument_heading(cx, argument, carrier))
                held.append(_from_port(cx, argument, carrier))
            arguments[parameter.name] = (
                hash_tables.decode(cx, parameter.type, held)
                if isinstance(parameter.type, schema.TableType)
                else ports.decode(cx, parameter.type, iter(held))
            )
    value = calls.run_function(cx, closure, arguments)
    if value is None or (isinstance(value, tuple) and not value):
        raise Refusal(f"{name} returns nothing; a compiled function must return its results")

    with cx.at(getattr(closure.node, "returns", None) or closure.node):
        result, warnings = declaration.result or ports.infer(cx, value), cx.warnings
        carriers = [
            carrier
            for number, each in enumerate(schema.several(result))
            for carrier in schema.carriers(f"result{number}", each, secret=True)
        ]
        pairs = zip(carriers, ports.encode(cx, result, value), strict=True)
        names = [_to_port(cx, *pair) for pair in pairs]
    if declaration.result is None:
        # The user has not asked for the inferred type, even if it is wider.
        cx.warnings = warnings
    cx.builder.terminate("return", names, list(map(_spell, carriers)))
    return cx.builder.finish(name, headings, list(map(_result_heading, carriers))), result


def _is_float(port: Port) -> bool:
    return isinstance(port.encoding, encodings.Float)


def _spell(carrier: Carrier) -> str:
    port = carrier.port
    if _is_float(port):
        return shaped(f"f{port.width}", port.shape)
    return spell(schema.storage(carrier.leaf)[0], port.shape, with_sign=True)


def _attributes(port: Port) -> list[str]:
    # The compiler sees for itself that a port is a float.
    return mlir_ports.attributes(replace(port, encoding=None) if _is_float(port) else port)


def _argument_heading(cx: Context, name: str, carrier: Carrier) -> str:
    listed = ", ".join(_attributes(carrier.port) + ["secret.secret"] * carrier.port.secret)
    return f"{name}: {_spell(carrier)} {{{listed}}} {cx.builder.here()}"


def _result_heading(carrier: Carrier) -> str:
    port = carrier.port
    listed = ", ".join(_attributes(port if port.path else replace(port, name="")))
    return f"{_spell(carrier)} {{{listed}}}" if listed else _spell(carrier)


def _reinterpret(cx: Context, name: str, port: Port, source: str, target: str) -> str:
    """A port has a sign or is a float. Inside, every value is a signless integer."""
    op = "arith.bitcast" if _is_float(port) else "builtin.unrealized_conversion_cast"
    return name if source == target else cx.builder.emit(f"{op} {name} : {source} to {target}")


def _from_port(cx: Context, name: str, carrier: Carrier) -> Value:
    element, shape = schema.storage(carrier.leaf)[0], carrier.port.shape
    name = _reinterpret(cx, name, carrier.port, _spell(carrier), spell(element, shape))
    if shape:
        return arrays.allocate(cx, Block(element, shape, name))
    return Scalar(name, Kind.of(element))


def _to_port(cx: Context, carrier: Carrier, held: Value) -> str:
    element, shape = schema.storage(carrier.leaf)[0], carrier.port.shape
    name = (
        tensors.name_of(cx, arrays.contents(cx, held)) if shape else scalars.raw(cx, held, element)
    )
    return _reinterpret(cx, name, carrier.port, spell(element, shape), _spell(carrier))
