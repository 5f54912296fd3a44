"""Makes and copies objects, and tells their classes."""

import copy
import dataclasses
import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import MISSING
from typing import Any

import numpy as np

from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.integers import IntegerType, OddWidth
from scytale.frontends.python.model.intrinsics import Intrinsic, StandIn
from scytale.frontends.python.model.kinds import ambiguity
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import (
    ABSENT,
    SYMBOLS,
    Array,
    Closure,
    Instance,
    List,
    Method,
    Record,
    Row,
    Scalar,
    Value,
    Variable,
    describe,
)
from scytale.frontends.python.operations import arrays, merging, objects, packing, sequences
from scytale.frontends.python.source import syntax


def construct(cx: Context, cls: type, given: Sequence[Value], options: dict[str, Value]) -> Value:
    """Calls a class of the user's, or a stand-in."""
    if classes.is_named_tuple(cls):
        if not classes.is_generated(cls.__new__) and not cx.is_known((*given, *options.values())):
            raise Refusal(f"{cls.__name__} has a __new__ of its own, which is not supported")
        return attempt(cls, *given, **options)
    if not issubclass(cls, StandIn):
        _check_plain(cls)
    made = cx.new_object(Record(cls, {}))
    initializer = objects.find(cx, cls.__mro__, "__init__")
    if classes.is_generated(initializer):
        _initialize(cx, cls, made, *given, **options)
    elif objects.is_function(initializer):
        cx.call(initializer, [made, *given], options)
    elif given or options:
        raise Refusal(f"{cls.__name__}() takes no arguments")
    if not classes.is_frozen(cls):
        return made
    record = cx.held(made)
    del cx.state.slots[made]
    return record


def _check_plain(cls: Any) -> None:
    if not classes.has_own_state(cls):
        raise Refusal(f"{cls.__name__} derives from a built-in class, so it cannot be made here")
    if inspect.isabstract(cls):
        raise Refusal(f"{cls.__name__} is abstract")
    special = [(cls, "__new__"), (cls, "__getattribute__"), (type(cls), "__call__")]
    for owner, name in special:
        if inspect.isfunction(getattr(owner, name)):
            raise Refusal(f"{owner.__name__} has a {name} of its own, which is not supported")


def _initialize(cx: Context, cls: Any, made: Instance, /, *given: Value, **options: Value) -> None:
    """The `__init__` that `dataclass` writes."""
    bound = attempt(inspect.signature(cls.__init__).bind, made, *given, **options).arguments
    own, extra = dataclasses.fields(cls), []
    for field in cls.__dataclass_fields__.values():
        value = bound.get(field.name, field.default)
        if field not in own:
            is_passed_on = field.name in inspect.signature(cls.__init__).parameters
            extra += [value] * is_passed_on
            continue
        if value is MISSING and field.default_factory is not MISSING:
            value = cx.call(field.default_factory, [], {})
        if value is not MISSING:
            setter = objects.set_field if classes.is_frozen(cls) else objects.set_attribute
            setter(cx, made, field.name, value)
    if finish := objects.method(cx, made, "__post_init__"):
        cx.call(finish, extra, {})


class Super(StandIn):
    """What `super()` gives. Its fields are the class to look `after`, and the `owner`."""


def inherited(cx: Context, proxy: Record, name: str) -> Value:
    after, owner = proxy.fields["after"], proxy.fields["owner"]
    bases = (owner if isinstance(owner, type) else objects.python_type(owner)).__mro__
    bases = bases[bases.index(after) + 1 :]
    found = objects.find(cx, bases, name)
    if name == "__init__" and classes.is_generated(found):
        base = next(x for x in bases if name in vars(x))
        found = Intrinsic(lambda cx, /, *given, **named: _initialize(cx, base, *given, **named))
    elif found is vars(object).get(name):
        ordinary: dict[str, Any] = {
            "__init__": lambda cx, _: None,
            "__setattr__": objects.set_field,
        }
        found = Intrinsic(ordinary[name]) if name in ordinary else ABSENT
    if found is ABSENT:
        raise Refusal(f"super() has no attribute '{name}' here")
    return objects.bind(cx, found, owner, name)


def _super(cx: Context, after: Value = None, owner: Value = None, /) -> Record:
    if after is None:
        frame = cx.frame
        while frame.parent and frame.parent.parent:
            frame = frame.parent
        after = attempt(syntax.outer_value, frame.function, "__class__")
        owner = cx.state.slots[Variable(frame, frame.function.__code__.co_varnames[0])]
    return Record(Super, {"after": after, "owner": owner})


def python_types(value: Value) -> set[type]:
    """Those that a value has in Python, on one path or another."""
    if isinstance(value, Scalar):
        found = {_scalar_type(tag) for tag in value.kind.tags}
        return found if value.kind.is_array == {False} else {np.ndarray, *found}
    if isinstance(value, Array):
        return {np.ndarray if value.type.is_native else OddWidth}
    if isinstance(value, Closure | Method):
        return {type(python_types)}
    return {list if isinstance(value, List) else objects.python_type(value)}


def _scalar_type(tag: Any) -> type:
    if not isinstance(tag, IntegerType):
        return tag  # type: ignore[no-any-return]
    return tag.storage.type if tag.is_native else OddWidth


def _settled(value: Value, question: Callable[[type], Any]) -> Any:
    """An answer about a value's type that is the same on every path."""
    answers = {attempt(question, cls) for cls in python_types(value)}
    if len(answers) > 1:
        raise ambiguity(value.kind)
    return answers.pop()


def is_instance(cx: Context, value: Value, wanted: Value, /) -> Value:
    if classes.is_optional(value):
        inner = is_instance(cx, value.fields["value"], wanted)
        test = sequences.as_truth(cx, value.fields["present"])
        return merging.either(cx, test, inner, is_instance(cx, None, wanted), "this")
    if not isinstance(value, SYMBOLS):
        return attempt(isinstance, value, wanted)
    # The prelude also asks for its own classes.
    own = isinstance(value, Record) and attempt(issubclass, value.cls, wanted)
    return own or _settled(value, lambda cls: issubclass(cls, wanted))


def _type(cx: Context, value: Value, /) -> Value:
    return _settled(objects.present(cx, value), lambda cls: cls)


def _replace(cx: Context, value: Value, /, **changes: Value) -> Value:
    cls = objects.python_type(value)
    names = [field.name for field in attempt(dataclasses.fields, cls) if field.init]
    kept = {name: cx.call(getattr, [value, name], {}) for name in names if name not in changes}
    return cx.call(cls, [], kept | changes)


def _unpacker(make: Callable[[Context, dict[str, Value]], Value]) -> Callable[..., Value]:
    """`astuple` or `asdict`, which also convert the dataclasses in fields, lists and tuples."""

    def names(value: Value) -> list[str] | None:
        cls = objects.python_type(value)
        is_dataclass = classes.is_users(cls) and dataclasses.is_dataclass(cls)
        return [field.name for field in dataclasses.fields(cls)] if is_dataclass else None

    def convert(cx: Context, value: Value) -> Value:
        if (own := names(value)) is not None:
            return make(cx, {x: convert(cx, cx.call(getattr, [value, x], {})) for x in own})
        if isinstance(value, List | list | tuple):
            return _copy(cx, value, functools.partial(convert, cx))
        if is_instance(cx, value, dict) is not False:
            raise Refusal("astuple and asdict do not take a dataclass that holds a dict")
        return _deep_copy(cx, value)

    def handle(cx: Context, value: Value, /) -> Value:
        if names(value) is None:
            raise Refusal(f"expected a dataclass here, not {describe(value)}")
        return convert(cx, value)

    return handle


def _copy(cx: Context, value: Value, /, inner: Callable[[Value], Value] = lambda x: x) -> Value:
    value = classes.lift(value) if isinstance(value, dict | set) else value
    for name in ("__copy__", "__deepcopy__"):
        if classes.is_users(objects.python_type(value)) and objects.method(cx, value, name):
            raise Refusal(f"{describe(value)} has a {name} of its own, which is not supported")
    if arrays.is_array(value):
        array = arrays.view(cx, value)
        return arrays.cast(cx, array, array.type)
    if isinstance(value, List | list):
        return cx.new_list(tuple(map(inner, packing.items(cx, value))))
    if isinstance(value, tuple):
        return classes.make_tuple(type(value), map(inner, value))
    cls = objects.class_of(value)
    if cls is None or (fields := merging.fields_of(cx, value)) is None:
        return value
    # What a stand-in holds is a part of it.
    part = functools.partial(_copy, cx, inner=inner) if issubclass(cls, StandIn) else inner
    record = Record(cls, {name: part(x) for name, x in fields.items()})
    return record if classes.is_frozen(cls) else cx.new_object(record)


def _deep_copy(cx: Context, value: Value, /) -> Value:
    copies: dict[Any, Value] = {}

    def visit(part: Value) -> Value:
        """What is held twice is copied once."""
        if sequences.is_value(part) and isinstance(part, Record):
            return part
        key = part if isinstance(part, Row) else id(part)
        if key not in copies:
            copies[key] = part, _copy(cx, part, visit)
        return copies[key][1]

    return visit(value)


def _replace_fields(cx: Context, value: Any, /, **changes: Value) -> Value:
    return attempt(value._replace, **changes)


NAMED_TUPLE_METHODS = {
    "_replace": Intrinsic(_replace_fields),
    "_asdict": Intrinsic(lambda cx, value: cx.call(dict, [], value._asdict())),
}

FUNCTIONS: dict[Any, Callable[..., Value]] = {
    isinstance: is_instance,
    type: _type,
    super: _super,
    object.__setattr__: objects.set_field,
    dataclasses.replace: _replace,
    dataclasses.astuple: _unpacker(lambda cx, fields: tuple(fields.values())),
    dataclasses.asdict: _unpacker(lambda cx, fields: cx.call(dict, [], fields)),
    copy.copy: lambda cx, value, /: _copy(cx, value),
    copy.deepcopy: _deep_copy,
}
