"""Reads what a function's annotations say of its arguments and results."""

import ast
import contextlib
import inspect
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Annotated, Any, TypeAlias

from scytale.frontends.position import Position
from scytale.frontends.python.model import types
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.types import TensorType
from scytale.frontends.python.source import definitions, syntax
from scytale.support.errors import abridge

Declared: TypeAlias = "IntegerType | TensorType | tuple[Declared, ...]"


@dataclass(frozen=True)
class Parameter:
    name: str
    type: IntegerType | TensorType
    secret: bool


@dataclass(frozen=True)
class Declaration:
    parameters: tuple[Parameter, ...]
    result: "Declared | None"
    """None if it is left to be inferred."""


def parts(type: IntegerType | TensorType) -> tuple[IntegerType, tuple[int, ...]]:
    """The element type and the shape."""
    return (type.element, type.shape) if isinstance(type, TensorType) else (type, ())


def read(function: FunctionType, scope: Mapping[str, Any]) -> Declaration:
    """`scope` has the local names around the definition, for annotations that are strings."""
    node = definitions.find(function)
    written = attempt(inspect.get_annotations, function)

    def resolve(name: str, at: ast.arg | ast.expr) -> tuple[Declared, bool]:
        with _pointing(function, at):
            annotation = written[name]
            if isinstance(annotation, str):
                annotation = attempt(eval, annotation, function.__globals__, dict(scope))
            return _interpret(annotation)

    parameters = []
    for argument in syntax.parameters(node):
        name = argument.arg
        with _pointing(function, argument):
            if argument in (node.args.vararg, node.args.kwarg):
                raise Refusal("a compiled function must name each of its arguments")
            if name not in written:
                raise Refusal(f"the argument '{name}' needs a type, as in {name}: Secret[U8]")
            type, secret = resolve(name, argument)
            if isinstance(type, tuple):
                raise Refusal("an argument cannot be a tuple; use a Tensor, or several arguments")
        parameters.append(Parameter(name, type, secret))
    returns = getattr(node, "returns", None)
    return Declaration(tuple(parameters), returns and resolve("return", returns)[0])


@contextlib.contextmanager
def _pointing(function: FunctionType, node: ast.arg | ast.expr) -> typing.Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        here = Position(function.__code__.co_filename, node.lineno, node.col_offset + 1)
        refusal.position = refusal.position or here
        raise


def _interpret(annotation: Any) -> tuple[Declared, bool]:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return _interpret(arguments[0])[0], types.SECRET in arguments[1:]
    if origin is tuple or isinstance(annotation, tuple):
        return tuple(_interpret(item)[0] for item in (arguments if origin else annotation)), False
    type = annotation if isinstance(annotation, TensorType) else types.as_integer_type(annotation)
    if type is None:
        name = abridge(getattr(annotation, "__name__", None) or repr(annotation))
        raise Refusal(
            f"{name} is not a type of Scytale's; use Bool, an integer with a width such as I32 or "
            "U8, or a tensor such as Tensor[[4], U8]"
        )
    return type, False
