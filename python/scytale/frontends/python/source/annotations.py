"""Reads what a function's annotations say of its arguments and results."""

import ast
import contextlib
import dataclasses
import datetime
import enum
import inspect
import sys
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Annotated, Any

import numpy as np

from scytale.frontends.position import Position
from scytale.frontends.python.model import classes, formats, schema, types
from scytale.frontends.python.model.integers import IntegerType
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.schema import Declared, Field, RecordType
from scytale.frontends.python.model.types import TensorType
from scytale.frontends.python.source import definitions, syntax
from scytale.support.errors import abridge
from scytale.values import classes as registry
from scytale.values.annotations import TableOf, TextType
from scytale.values.encodings import Float
from scytale.values.signature import Port

_ADVICE: dict[Any, str] = {
    int: "an integer with a width, such as I32 or U8",
    str: "Str[n], for up to n bytes of UTF-8",
    bytes: "Bytes[n], for up to n bytes",
    list: "Tensor[[n], T] for n items, or Tensor[[UpTo[n]], T] for at most n",
    np.ndarray: "a tensor, such as Tensor[[4], U8]",
    datetime.datetime: "datetime.date, or an integer of seconds",
    datetime.timedelta: "an integer of days",
}
_OTHER_ADVICE = (
    "Bool, an integer with a width such as I32, F32, Fixed[i, f], Str[n], Bytes[n], a date, "
    "an enum, a dataclass, a tuple, or a tensor such as Tensor[[4], U8]"
)


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Declared
    secret: bool


@dataclass(frozen=True)
class Declaration:
    parameters: tuple[Parameter, ...]
    result: Declared | None
    """None if it is left to be inferred."""

    @property
    def ports(self) -> tuple[Port, ...]:
        """Those of the arguments."""
        every = (schema.carriers(x.name, x.type, secret=x.secret) for x in self.parameters)
        return tuple(carrier.port for carriers in every for carrier in carriers)


def parts(type: IntegerType | TensorType) -> tuple[IntegerType, tuple[int, ...]]:
    """The element type and the shape."""
    return (type.element, type.shape) if isinstance(type, TensorType) else (type, ())


def read(function: FunctionType, scope: Mapping[str, Any]) -> Declaration:
    """`scope` has the local names around the definition, for annotations that are strings."""
    node = definitions.find(function)
    written = attempt(inspect.get_annotations, function)

    def resolve(name: str, at: ast.arg | ast.expr) -> tuple[Declared, bool]:
        with _pointing(function, at):
            reader = _Reader(function.__globals__, scope)
            if name == "return":
                return reader.results(written[name]), False
            return reader.argument(written[name])

    parameters = []
    for argument in syntax.parameters(node):
        name = argument.arg
        with _pointing(function, argument):
            if argument in (node.args.vararg, node.args.kwarg):
                raise Refusal("a compiled function must name each of its arguments")
            if name not in written:
                raise Refusal(f"the argument '{name}' needs a type, as in {name}: Secret[U8]")
            type, secret = resolve(name, argument)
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


@dataclass(frozen=True)
class _Reader:
    names: dict[str, Any]
    scope: Mapping[str, Any]
    inside: tuple[type, ...] = ()
    """The records whose fields are being read."""

    def _evaluated(self, annotation: Any) -> Any:
        if isinstance(annotation, typing.ForwardRef):
            annotation = annotation.__forward_arg__
        if isinstance(annotation, str):
            return self._evaluated(attempt(eval, annotation, self.names, dict(self.scope)))
        return annotation

    def argument(self, annotation: Any) -> tuple[Declared, bool]:
        table = self._evaluated(annotation)
        if not isinstance(table, TableOf):
            return self.interpret(annotation, is_whole=True)
        key, value = self.interpret(table.key), self.interpret(table.value)
        of_key, of_value = (schema.carriers("", x, secret=is_all) for x, is_all in (key, value))
        if any(carrier.port.secret for carrier in (*of_key, *of_value)):
            raise Refusal("a Table is public, so its keys and values cannot be Secret")
        for port, leaf in of_key:
            if isinstance(port.encoding, Float):
                raise Refusal("a float cannot be the key of a Table, since 0.0 equals -0.0")
            if None in port.path or (port.encoding and port.shape != schema.storage(leaf)[1]):
                raise Refusal("an array in the key of a Table must be of integers")
        return schema.TableType.of(key[0], value[0], table.capacity), False

    def results(self, annotation: Any) -> Declared:
        """A plain tuple is several results."""
        annotation = self._evaluated(annotation)
        if typing.get_origin(annotation) is Annotated:
            return self.results(typing.get_args(annotation)[0])
        if (items := _tuple_items(annotation)) is not None:
            return tuple(map(self.results, items))
        return self.interpret(annotation, is_whole=True)[0]

    def interpret(self, annotation: Any, *, is_whole: bool = False) -> tuple[Declared, bool]:
        """The type, and whether all of it is secret."""
        annotation = self._evaluated(annotation)
        if typing.get_origin(annotation) is Annotated:
            inner, *marks = typing.get_args(annotation)
            return self.interpret(inner, is_whole=is_whole)[0], types.SECRET in marks
        if isinstance(annotation, TensorType):
            if annotation.is_bounded and not is_whole:
                raise Refusal("only a whole argument or result can have UpTo[n] rows")
            element, secret = self.interpret(annotation.element)
            shape = annotation.shape
            if isinstance(element, TensorType):
                shape, element = shape + element.shape, element.element
            return TensorType(shape, element, annotation.is_bounded), secret
        if items := _tuple_items(annotation):
            return self._record(tuple, {str(n): (self, x) for n, x in enumerate(items)}), False
        return self._named(annotation), False

    def _named(self, annotation: Any) -> Declared:
        if isinstance(annotation, TableOf):
            raise Refusal("only a whole public argument can be a Table")
        if isinstance(annotation, np.dtype) and (found := schema.of_dtype(annotation)):
            return found
        if number := types.as_integer_type(annotation) or formats.as_real_type(annotation):
            return number
        if isinstance(annotation, TextType) or annotation is datetime.date:
            return annotation
        if isinstance(annotation, enum.EnumMeta) and annotation.__members__:
            return registered(annotation)
        if isinstance(annotation, type) and (names := field_names(annotation)):
            return self._class(annotation, names)
        name = abridge(getattr(annotation, "__name__", None) or repr(annotation))
        kind = typing.get_origin(annotation) or annotation
        advice = _ADVICE.get(kind if isinstance(kind, type) else None, _OTHER_ADVICE)
        raise Refusal(f"{name} is not a type of Scytale's; use {advice}")

    def _class(self, cls: type, names: list[str]) -> RecordType:
        if cls in self.inside:
            raise Refusal(f"{cls.__name__} holds itself, and so has no fixed size")
        written: dict[str, tuple[_Reader, Any]] = {}
        for base in reversed(cls.__mro__):
            module = vars(sys.modules.get(base.__module__, object))
            reader = _Reader(self.names | dict(module), self.scope, (*self.inside, cls))
            written |= {name: (reader, x) for name, x in inspect.get_annotations(base).items()}
        if missing := [name for name in names if name not in written]:
            raise Refusal(f"the field {cls.__name__}.{missing[0]} needs a type; use a NamedTuple")
        kind = dict if typing.is_typeddict(cls) else registered(cls)
        return self._record(kind, {name: written[name] for name in names})

    @staticmethod
    def _record(cls: type, written: Mapping[str, tuple["_Reader", Any]]) -> RecordType:
        fields = []
        for name, (reader, annotation) in written.items():
            try:
                fields.append(Field(name, *reader.interpret(annotation)))
            except Refusal as refusal:
                raise Refusal(f"in the field {cls.__name__}.{name}: {refusal}") from None
        return RecordType(cls, tuple(fields))


def _tuple_items(annotation: Any) -> tuple[Any, ...] | None:
    if typing.get_origin(annotation) is tuple:
        return typing.get_args(annotation)
    return annotation if isinstance(annotation, tuple) else None


def field_names(cls: Any) -> list[str]:
    """Those of a class of records. Any other class has none."""
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls)]
    if typing.is_typeddict(cls):
        return list(cls.__annotations__)
    return list(cls._fields) if classes.is_named_tuple(cls) else []


def registered(cls: Any) -> Any:
    """Has results come back as this class."""
    registry.register(cls)
    return cls
