"""What the values of paths that meet have in common, which is their *form*.

Its *leaves* are the parts in which they differ, and these become the results of an `scf.if` or the
values that a loop carries.
"""

from __future__ import annotations

import dataclasses
import datetime
import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from types import BuiltinFunctionType, FunctionType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from scytale.frontends.python.emission.builder import spell
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.integers import BOOL, IntegerType, type_of
from scytale.frontends.python.model.intrinsics import OneOf, Optional, StandIn
from scytale.frontends.python.model.kinds import ZERO, Interval, Kind
from scytale.frontends.python.model.symbols import (
    ABSENT,
    CONSTANT_ROOT,
    SYMBOLS,
    Array,
    Block,
    Cell,
    Closure,
    Columns,
    Drift,
    Instance,
    Packed,
    Partial,
    Record,
    Rounds,
    Row,
    Scalar,
    Slots,
    State,
    Table,
    Unusable,
    Value,
    describe,
    drift_of_either,
    join_drifts,
)
from scytale.frontends.python.operations import arrays, scalars
from scytale.frontends.python.operations.real_values import Real

_OUTSIDE = frozenset([CONSTANT_ROOT])
_EQUAL_IS_SAME = (
    *(Scalar, Array, Row, Unusable, str, bytes, range),
    *(datetime.date, datetime.timedelta, np.dtype),
)


@dataclass(frozen=True, eq=False)
class Fixed:
    value: Value
    state: State


@dataclass(frozen=True)
class Number:
    kind: Kind
    type: IntegerType
    """What it travels in."""
    drift: Drift = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Elements:
    type: IntegerType
    shape: tuple[int, ...]
    kind: Kind
    drift: Drift = field(default_factory=dict, compare=False)
    depth: int = 0
    """That of a packed list, or 0 for an array."""

    @property
    def dtype(self) -> IntegerType | None:
        """The type of its arrays. Scalars in a list travel in any type that holds them."""
        return self.type if self.depth < len(self.shape) else None

    def holding(self, kind: Kind, drift: Drift) -> Elements:
        return replace(self, type=self.dtype or kind.span.narrowest, kind=kind, drift=drift)


class Layout(NamedTuple):
    """What some parts make up: a tuple, a Record of a class, Columns, Slots or a Partial."""

    cls: type
    names: tuple[str, ...] | None = None
    """A Record's fields."""
    size: int | None = None
    """The length of Columns, or the limit of Slots."""


TUPLE = Layout(tuple)
_OPTIONAL = Layout(Optional, ("present", "value"))


@dataclass(frozen=True)
class Items:
    forms: tuple[Form, ...]
    layout: Layout = TUPLE


@dataclass(frozen=True)
class Boxed:
    """A list, an array or an object that is a different one on different paths."""

    inner: Items | Elements
    roots: frozenset[int] = field(default_factory=frozenset)
    is_table: bool = False


Form: TypeAlias = Fixed | Number | Elements | Items | Boxed | Unusable
Leaf: TypeAlias = Number | Elements
Place: TypeAlias = tuple[Hashable, ...]
"""Where some leaves are in a form. All the items of a list count as one place."""


def same(a: Value, b: Value) -> bool:
    if a is b:
        return True
    if type(a) is not type(b):
        return False
    if isinstance(a, tuple):
        return len(a) == len(b) and all(map(same, a, b))
    if scalars.is_scalar(a) and scalars.is_scalar(b) and not isinstance(a, Scalar):
        return type_of(a) == type_of(b) and int(a) == int(b)
    if isinstance(a, float | np.floating):
        # Equality would take -0.0 for 0.0.
        return repr(a) == repr(b)
    if isinstance(a, _EQUAL_IS_SAME):
        return bool(a == b)
    if isinstance(a, Record):
        return same(take_apart(a), take_apart(b))
    if isinstance(a, SYMBOLS) or not dataclasses.is_dataclass(a) or not classes.is_frozen(type(a)):
        return False
    return all(same(getattr(a, x.name), getattr(b, x.name)) for x in dataclasses.fields(a))


def take_apart(value: Value) -> tuple[Layout, tuple[Value, ...]] | None:
    match value:
        case tuple():
            return Layout(type(value)) if classes.is_named_tuple(type(value)) else TUPLE, value
        case Record(cls, fields):
            names = tuple(sorted(fields))
            return Layout(cls, names), tuple(fields[name] for name in names)
        case Columns(tree, length, order):
            return Layout(Columns, size=length), (tree, order) if order else (tree,)
        case Slots(pairs, limit):
            return Layout(Slots, size=limit), pairs
        case Partial(items, bound, length, present):
            given = {"items": items, "bound": bound, "length": length, "present": present}
            kept = {name: part for name, part in given.items() if part is not None}
            return Layout(Partial, tuple(kept)), tuple(kept.values())
    return None


def put_together(layout: Layout, parts: tuple[Value, ...]) -> Value:
    cls, names, size = layout
    if names is not None:
        fields: dict[str, Any] = dict(zip(names, parts, strict=True))
        return Partial(**fields) if cls is Partial else Record(cls, fields)
    if cls is Columns:
        return Columns(parts[0], size or 0, *parts[1:])
    return Slots(parts, size) if cls is Slots else classes.make_tuple(cls, parts)


def opened(form: Form) -> Form:
    """Looks one level into a fixed value."""
    if not isinstance(form, Fixed):
        return form
    value, state = form.value, form.state
    if isinstance(value, Unusable):
        return value
    if scalars.is_scalar(value):
        kind = scalars.kind_of(value)
        return Number(kind, kind.carrier, value.drift if isinstance(value, Scalar) else {})
    if isinstance(value, Block):
        return Elements(value.type, value.shape, value.kind, value.drift)
    if isinstance(value, Packed):
        array = value.values
        drift = Context.peek(array.buffer, state).drift
        return Elements(array.type, array.shape, value.kind, drift, value.depth)
    if parts := take_apart(tuple(value) if isinstance(value, list) else value):
        items = Items(tuple(Fixed(item, state) for item in parts[1]), parts[0])
        return Boxed(items, _OUTSIDE) if isinstance(value, list) else items
    if isinstance(value, Cell | Array):
        cell = value if isinstance(value, Cell) else value.buffer
        inner = opened(Fixed(Context.peek(cell, state), state))
        if not isinstance(inner, Items | Elements):
            return inner
        if isinstance(inner, Elements) and isinstance(value, Array):
            inner = replace(inner, shape=value.shape)
        return Boxed(inner, cell.roots, isinstance(cell, Table))
    if isinstance(value, Row):
        if isinstance(value.among, Table):
            return _row_form(Fixed(value.among, state))
        return opened(join_all([Fixed(each, state) for each in value.among]))
    if arrays.is_array(value) and (element := type_of(value)):
        return Boxed(Elements(element, value.shape, Kind.of(element)), _OUTSIDE)
    return Unusable("is a range that differs between paths") if isinstance(value, Rounds) else form


def _row_form(columns: Form) -> Form:
    """The form of one row of a tree."""
    match form := opened(columns):
        case Elements(shape=(_,)):
            return Number(form.kind, form.kind.carrier, form.drift)
        case Elements():
            return Boxed(replace(form, shape=form.shape[1:], depth=form.depth - 1), _OUTSIDE)
        case Items(forms):
            return replace(form, forms=tuple(map(_row_form, forms)))
        case Boxed(Items(forms) as inner, roots):
            return Boxed(replace(inner, forms=tuple(map(_row_form, forms))), roots)
    return form


def _as_packed(form: Form) -> Form:
    """The form that some scalars would have in a packed list. Any other stays as it is."""
    if isinstance(form, Boxed):
        inner = _as_packed(form.inner)
        return replace(form, inner=inner) if isinstance(inner, Elements) else form
    if not isinstance(form, Items) or not form.forms or form.layout != TUPLE:
        return form
    common = opened(join_all(form.forms))
    if not isinstance(common, Number):
        return form
    return Elements(common.kind.span.narrowest, (len(form.forms),), common.kind, common.drift, 1)


def places(form: Items, *, is_list: bool) -> Iterator[tuple[Place, Form]]:
    for number, part in enumerate(form.forms):
        is_item = form.layout.cls is Slots or (is_list and form.layout == TUPLE)
        yield () if is_item else (number,), part


def leaves(form: Form, *, is_list: bool = False) -> Iterator[tuple[Place, Leaf]]:
    """The leaves that a form has once it is opened all the way. `is_list` is for a cell's."""
    match form := opened(form):
        case Number() | Elements():
            yield (), form
        case Boxed(inner):
            yield from leaves(inner, is_list=True)
        case Items():
            for place, part in places(form, is_list=is_list):
                yield from ((place + rest, leaf) for rest, leaf in leaves(part))


def map_leaves(
    form: Form, change: Callable[[Place, Leaf], Leaf], *, is_list: bool = False, at: Place = ()
) -> Form:
    match form:
        case Number() | Elements():
            return change(at, form)
        case Boxed(inner):
            changed = map_leaves(inner, change, is_list=True, at=at)
            assert isinstance(changed, Items | Elements)
            return replace(form, inner=changed)
        case Items():
            parts = places(form, is_list=is_list)
            return replace(form, forms=tuple(map_leaves(x, change, at=at + p) for p, x in parts))
    return form


def _loosen(form: Form) -> Form:
    """Makes a leaf of everything that can be one."""
    match form := opened(form):
        case Items(forms):
            return replace(form, forms=tuple(map(_loosen, forms)))
        case Boxed(Items(forms) as inner):
            return replace(form, inner=replace(inner, forms=tuple(map(_loosen, forms))))
    return form


def join_all(forms: Sequence[Form]) -> Form:
    return functools.reduce(join, forms)


def join(first: Form, second: Form, *, is_list: bool = False) -> Form:
    """`is_list` is for the contents of lists, which may differ in length."""
    if isinstance(first, Fixed) and isinstance(second, Fixed) and same(first.value, second.value):
        return first
    a, b = opened(first), opened(second)
    if a is ABSENT or b is ABSENT:
        return _loosen(b if a is ABSENT else a)
    if isinstance(a, Unusable) or isinstance(b, Unusable):
        return a if isinstance(a, Unusable) else b
    if any(isinstance(form, Elements) and form.depth for form in (a, b)):
        a, b = _as_packed(a), _as_packed(b)
    elif options_of(a) and options_of(b):
        return _one_of(tuple(dict.fromkeys(options_of(a) + options_of(b))), a)
    elif not isinstance(a, Number) or not isinstance(b, Number):
        a, b = _lifted(first, a, b), _lifted(second, b, a)
        # An int becomes a Record only beside one, as in `1 if c else 0.5`.
        if isinstance(a, Number):
            a = _lifted(first, a, b)
        elif isinstance(b, Number):
            b = _lifted(second, b, a)
    match a, b:
        case Number() as p, Number() as q:
            kind = p.kind | q.kind
            return Number(kind, kind.carrier, drift_of_either((p.kind, p.drift), (q.kind, q.drift)))
        case Elements() as v, Elements() as w if _shape(v) == _shape(w):
            return v.holding(v.kind | w.kind, join_drifts(v.drift, w.drift))
        case Items() as xs, Items() as ys if joined := _join_items(xs, ys, is_list=is_list):
            return joined
        case Boxed(x, these, is_table), Boxed(y, those):
            inner = join(x, y, is_list=True)
            is_usable = isinstance(inner, Items | Elements)
            return Boxed(inner, these | those, is_table) if is_usable else inner  # type: ignore[arg-type]
    return Unusable(f"is {_describe(a)} on one path and {_describe(b)} on another")


def _join_items(a: Items, b: Items, *, is_list: bool) -> Form | None:
    found = {a.layout.cls, b.layout.cls}
    has_one_length = len(a.forms) == len(b.forms)
    if is_list and found <= {tuple, Slots} and (Slots in found or not has_one_length):
        size = max(len(a.forms), len(b.forms))
        limit = max(a.layout.size or 0, b.layout.size or 0) or None
        a, b = (Items(_as_slots(x, size), Layout(Slots, size=limit)) for x in (a, b))
    elif not has_one_length:
        return None
    elif a.layout != b.layout:
        if not all(issubclass(cls, tuple) for cls in found):
            return None
        a = Items(a.forms)
    elif a.layout.names and issubclass(a.layout.cls, StandIn):
        a, b = _padded(a, b), _padded(b, a)
    forms = tuple(map(join, a.forms, b.forms))
    if a.layout.cls is Real and any(isinstance(x, Unusable) for x in forms):
        return None
    return next((x for x in forms if isinstance(x, Unusable)), replace(a, forms=forms))


def _as_slots(form: Items, size: int) -> tuple[Form, ...]:
    there, missing = Fixed(True, State()), Fixed((False, ABSENT), State())
    pairs = form.forms if form.layout.cls is Slots else [Items((there, x)) for x in form.forms]
    return (*pairs, *[missing] * (size - len(pairs)))


def _padded(form: Items, other: Items) -> Items:
    """A Record whose padded fields are as long as another's."""
    cls, names, _ = form.layout
    assert names is not None
    forms = list(form.forms)
    for number in map(names.index, getattr(cls, "padded", ())):
        own, theirs = (opened(x.forms[number]) for x in (form, other))
        mine, wanted = (x.inner if isinstance(x, Boxed) else x for x in (own, theirs))
        if isinstance(mine, Elements) and isinstance(wanted, Elements):
            size = max(mine.shape[-1], wanted.shape[-1])
            kind = mine.kind | Kind.of(mine.type, ZERO)
            longer = replace(mine, shape=(*mine.shape[:-1], size), kind=kind)
            if size > mine.shape[-1]:
                forms[number] = replace(own, inner=longer) if isinstance(own, Boxed) else longer
    return replace(form, forms=tuple(forms))


def like(form: Form) -> Record | None:
    """A Record that has a form, with only its fixed fields filled in."""
    if not isinstance(form, Items) or form.layout.names is None or form.layout.cls is Partial:
        return None
    known = (x.value if isinstance(x, Fixed) else ABSENT for x in form.forms)
    return Record(form.layout.cls, dict(zip(form.layout.names, known, strict=True)))


def is_optional(form: Form) -> bool:
    return isinstance(form, Items) and form.layout == _OPTIONAL


def options_of(form: Form) -> tuple[Value, ...]:
    """The functions that a value may be. Any other value has none."""
    if isinstance(form, Items) and form.layout.cls is OneOf:
        functions = opened(form.forms[0])
        assert isinstance(functions, Items)
        return tuple(x.value for x in functions.forms if isinstance(x, Fixed))
    value = form.value if isinstance(form, Fixed) else None
    is_function = isinstance(value, FunctionType | BuiltinFunctionType | np.ufunc)
    return (value,) if is_function or (isinstance(value, Closure) and not value.defaults) else ()


def _one_of(functions: tuple[Value, ...], old: Form) -> Form:
    if isinstance(old, Items) and functions == options_of(old):
        return old
    kind = Kind.of(int, Interval(0, len(functions) - 1))
    parts = Fixed(functions, State()), Number(kind, kind.carrier)
    return Items(parts, Layout(OneOf, ("functions", "number")))


def _is_none(form: Form) -> bool:
    return isinstance(form, Fixed) and form.value is None


def _lifted(given: Form, own: Form, other: Form) -> Form:
    """The opened form of a value, as that of a Record if it takes one to meet another."""
    if is_optional(own):
        return own
    if _is_none(own):
        return opened(Fixed(classes.as_optional(None), State()))
    if _is_none(other) or is_optional(other):
        return Items((Fixed(True, State()), given), _OPTIONAL)
    if not isinstance(given, Fixed) or isinstance(given.value, SYMBOLS):
        return own
    value = classes.lift(given.value, like(other))
    if names := classes.attribute_names(value):
        record = Record(type(value), {name: getattr(value, name) for name in names})
        fields = opened(Fixed(record, given.state))
        assert isinstance(fields, Items)
        return fields if classes.is_frozen(record.cls) else Boxed(fields, _OUTSIDE)
    return own if value is given.value else opened(Fixed(value, given.state))


def _shape(form: Elements) -> object:
    return form.dtype, form.shape, form.depth


def _describe(form: Form) -> str:
    match form:
        case Number(kind):
            return str(kind)
        case Elements(type, shape):
            return f"a Tensor[{list(shape)}, {type}]"
        case Items(forms, layout):
            if record := like(form):
                return describe(record)
            return "a long list" if layout.cls in (Columns, Partial) else f"{len(forms)} values"
        case Boxed(inner):
            return _describe(inner)
        case Fixed(value):
            return describe(value)
    return "unusable"


def leaf_types(form: Form) -> list[tuple[IntegerType, tuple[int, ...]]]:
    match form:
        case Number(kind, type):
            return [(type, ()), (BOOL, ())] if kind.is_mixed else [(type, ())]
        case Elements(type, shape, kind) if 0 not in shape:
            return [(type, shape), (BOOL, shape)] if kind.is_mixed else [(type, shape)]
        case Items(forms):
            return [leaf for item in forms for leaf in leaf_types(item)]
        case Boxed(inner):
            return leaf_types(inner)
    return []


def spell_leaves(forms: Sequence[Form]) -> list[str]:
    return [spell(*leaf) for leaf in leaf_types(Items(tuple(forms)))]


def is_object(form: Boxed) -> bool:
    return like(form.inner) is not None


def cell_type(form: Boxed) -> type[Instance | Table]:
    return Table if form.is_table else Instance
