"""Joins the states of paths that meet, through the forms of their values."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from scytale.frontends.mlir_writer import Region
from scytale.frontends.python.emission import checks, paths
from scytale.frontends.python.emission.builder import spell
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.integers import BOOL
from scytale.frontends.python.model.intrinsics import OneOf
from scytale.frontends.python.model.kinds import Kind
from scytale.frontends.python.model.refusal import Failure, Refusal
from scytale.frontends.python.model.symbols import (
    ABSENT,
    CONSTANT_ROOT,
    Array,
    Block,
    Cell,
    Instance,
    Key,
    List,
    Row,
    Scalar,
    Slots,
    State,
    Unusable,
    Value,
    Variable,
)
from scytale.frontends.python.operations import arrays, columns, forms, packing, scalars, tensors
from scytale.frontends.python.operations.forms import (
    Boxed,
    Elements,
    Fixed,
    Form,
    Items,
    Number,
    join,
    leaf_types,
    spell_leaves,
)

UNSET = Unusable("has no value on some path that leads here")
# More arrays are stacked and looked up, since each select needs a comparison of its own.
_MAX_SELECTED_ARRAYS = 4


def fields_of(cx: Context, value: Value) -> Mapping[str, Value] | None:
    """What an object holds. None for any other value."""
    if isinstance(value, Row) and isinstance(value.among, tuple):
        picked = choose(cx, value.at, [cx.held(each) for each in value.among])
        value = usable(picked, "this object")
    return columns.fields_of(cx, value)


def _parts(cx: Context, form: Items, value: Value) -> Sequence[Value]:
    """The parts of a value, as a form that it has been joined into has them."""
    if form.layout.cls is OneOf:
        options, (number, own) = forms.options_of(form), classes.alternatives(value)
        return options, choose(cx, number, [options.index(function) for function in own])
    if like := forms.like(form):
        fields = fields_of(cx, classes.lift(value, like))
        assert fields is not None
        return [fields[name] for name in like.fields]
    if form.layout.cls is Slots:
        pairs = value.pairs if isinstance(value, Slots) else [(True, item) for item in value]
        return [*pairs, *[(False, ABSENT)] * (len(form.forms) - len(pairs))]
    parts = forms.take_apart(value)
    return parts[1] if parts else value


def flatten(cx: Context, form: Form, value: Value) -> list[str]:
    """The leaves of a value in the current state."""
    if value is ABSENT:
        return [cx.builder.zero(*leaf) for leaf in leaf_types(form)]
    match form:
        case Number(kind, type):
            name = scalars.raw(cx, value, type)
            return [name, scalars.is_typed(cx, value)] if kind.is_mixed else [name]
        case Elements(type, shape, kind, _, depth) if depth:
            packed = packing.of_scalars(cx, value)
            packed = replace(packed, values=columns.pad(cx, packed.values, shape[-1]))
            blocks = packing.blocks(cx, packed, type, with_flags=kind.is_mixed)
            return [tensors.name_of(cx, block) for block in blocks]
        case Elements(_, shape) if 0 not in shape:
            if not isinstance(value, Block):
                value = arrays.contents(cx, arrays.view(cx, columns.pad(cx, value, shape[-1])))
            return [tensors.name_of(cx, value)]
        case Items():
            pairs = zip(form.forms, _parts(cx, form, value), strict=True)
            return [name for pair in pairs for name in flatten(cx, *pair)]
        case Boxed(inner):
            return flatten(cx, inner, cx.held(value) if isinstance(value, List) else value)
    return []


def rebuild(cx: Context, form: Form, leaves: Iterator[str]) -> Value:
    """The value with these leaves, in the current state."""
    match form:
        case Fixed(value):
            return value
        case Number(kind, type, drift):
            name = scalars.resize(cx, next(leaves), type, kind.carrier)
            return Scalar(name, kind, drift, next(leaves) if kind.is_mixed else None)
        case Elements(type, shape) if 0 in shape:
            return tensors.empty(type, shape)
        case Elements(type, shape, kind, drift, depth) if depth:
            limits = kind if form.dtype else Kind.of(type, kind.span)
            values = Block(type, shape, next(leaves), limits=limits, drift=drift)
            flags = Block(BOOL, shape, next(leaves)) if kind.is_mixed else None
            return packing.of_blocks(values, kind, flags, depth)
        case Elements(type, shape, kind, drift):
            return Block(type, shape, next(leaves), limits=kind, drift=drift)
        case Items(parts, layout):
            return forms.put_together(layout, tuple(rebuild(cx, item, leaves) for item in parts))
        case Boxed(inner, roots) if forms.is_object(form):
            return cx.new_object(rebuild(cx, inner, leaves), roots, forms.cell_type(form))
        case Boxed(inner, roots) if isinstance(inner, Items) or inner.depth:
            return cx.new_list(rebuild(cx, inner, leaves), roots)
        case Boxed(inner, roots) if roots == {CONSTANT_ROOT}:
            return arrays.read_only(rebuild(cx, inner, leaves))
        case Boxed(inner, roots):
            return arrays.allocate(cx, rebuild(cx, inner, leaves), roots)
    return form


def _select(cx: Context, condition: str, sides: Sequence[tuple[State, Region]]) -> None:
    """Makes the current state that of the first side if the condition holds, else the second's."""
    (first, _), (second, _) = sides
    merged = State({}, first.path)
    joined: dict[Key, Form] = {}
    for key, value in (second.slots | first.slots).items():
        if key not in first.slots or key not in second.slots:
            if not isinstance(key, Cell):
                merged.slots[key] = UNSET
        elif value is second.slots[key]:
            merged.slots[key] = value
        else:
            pair = Fixed(value, first), Fixed(second.slots[key], second)
            joined[key] = join(*pair, is_list=isinstance(key, List))
    types = spell_leaves(list(joined.values()))
    for state, lines in sides:
        cx.state = state
        with cx.builder.region(lines):
            names = [x for key, form in joined.items() for x in flatten(cx, form, state.slots[key])]
            cx.builder.terminate("scf.yield", names, types)
    results = iter(cx.builder.branch(condition, [lines for _, lines in sides], types))
    cx.state = merged
    for key, form in joined.items():
        merged.slots[key] = rebuild(cx, form, results)


def branch(
    cx: Context, test: bool | Scalar, if_true: Callable[[], Value], if_false: Callable[[], Value]
) -> Value:
    """Runs two sides that come back or fail, and joins their values and their effects."""
    if not isinstance(test, Scalar):
        return if_true() if test else if_false()
    before, result = cx.state, cx.hidden_variable()
    sides, failures = [], []
    for truth, side in ((True, if_true), (False, if_false)):
        cx.state = before.fork()
        with cx.builder.region() as lines:
            try:
                value = side()
            except Failure as failure:
                checks.record(cx, failure)
                failures.append((truth, lines, failure))
                continue
        cx.state.slots[result] = value
        sides.append((cx.state, lines))
    for truth, lines, _ in failures:
        cx.builder.when(test.name if truth else scalars.negate(cx, test.name), lines)
    if not sides:
        cx.state = before
        raise failures[0][2]
    if failures:
        # The side that is left needs no condition, so what is public in it stays public.
        ((cx.state, lines),) = sides
        cx.builder.inline(lines)
    else:
        _select(cx, test.name, sides)
    cx.state.path = before.path
    return cx.state.slots.pop(result)


def merge(cx: Context, states: Sequence[State]) -> None:
    """Makes the current state whichever of these is taken.

    Going backwards turns a run of early exits into a chain of selects on their own conditions.
    """
    states = sorted(states, key=lambda state: len(state.path))
    cx.state = states[-1]
    for state in reversed(states[:-1]):
        later = cx.state
        pairs = zip(state.path, later.path, strict=False)
        shortest = min(len(state.path), len(later.path))
        shared = next((n for n, (a, b) in enumerate(pairs) if a != b), shortest)
        path, mine, theirs = state.path[:shared], state.path[shared:], later.path[shared:]
        are_opposite = bool(mine and theirs) and mine[0][0] == theirs[0][0]
        condition = paths.holds(cx, mine[:1] if are_opposite else mine)
        _select(cx, condition, [(state, Region()), (later, Region())])
        if not (are_opposite and len(mine) == len(theirs) == 1):
            either = scalars.op(cx, "ori", BOOL, paths.holds(cx, mine), paths.holds(cx, theirs))
            path += ((either, True),)
        cx.state.path = path


def either(cx: Context, test: Value, if_true: Value, if_false: Value, subject: str) -> Value:
    return usable(branch(cx, test, lambda: if_true, lambda: if_false), subject)


def choose(cx: Context, index: int | Scalar, choices: Sequence[Value]) -> Value:
    """`choices[index]`, with one look-up for each leaf."""
    if not isinstance(index, Scalar):
        return choices[index]
    if all(isinstance(x, Instance) and x.cls is choices[0].cls for x in choices):
        return Row(choices[0].cls, tuple(choices), index) if len(choices) > 1 else choices[0]
    if packing.has_scalars(choices) and not any(isinstance(x, Scalar) for x in choices):
        table = packing.of_scalars(cx, choices)
        if table.kind.span.low == table.kind.span.high and len(table.kind.tags) == 1:
            return choices[0]
        return packing.item(cx, table, index)
    form = forms.join_all([Fixed(choice, cx.state) for choice in choices])
    flat = zip(*(flatten(cx, form, choice) for choice in choices), strict=True)
    chosen = []
    for (type, shape), column in zip(leaf_types(form), flat, strict=True):
        if len(set(column)) == 1:
            name = column[0]
        elif shape and len(column) > _MAX_SELECTED_ARRAYS:
            rows = [tensors.reshape(cx, Block(type, shape, x), (1, *shape)) for x in column]
            stacked = packing.of_blocks(tensors.concatenate(cx, rows, 0), Kind.of(type))
            name = tensors.name_of(cx, arrays.contents(cx, packing.item(cx, stacked, index)))
        elif shape:
            name = column[-1]
            for number, other in enumerate(column[:-1]):
                hit = scalars.condition(cx, scalars.compare(cx, "equal", index, number))
                name = cx.builder.emit(
                    f"arith.select {hit}, {other}, {name} : {spell(type, shape)}"
                )
        else:
            size = (len(column),)
            name = cx.builder.emit(
                f"tensor.from_elements {', '.join(column)} : {spell(type, size)}"
            )
            name = tensors.extract(cx, Block(type, size, name), (index,)).name
        chosen.append(name)
    picked = rebuild(cx, form, iter(chosen))
    _link(cx, index, picked, choices)
    return picked


def _link(cx: Context, index: Scalar, copy: Value, choices: Sequence[Value]) -> None:
    """Makes a change to a copy, or to a list or an array in it, reach the one that it copies."""
    if any(copy is choice for choice in choices) or {type(x) for x in choices} != {type(copy)}:
        return

    def write_back(contents: Value) -> None:
        def store(original: Value) -> None:
            if isinstance(original, Array):
                arrays.assign(cx, original, arrays.read_only(contents))
            else:
                cx.store(original, contents)

        for number, original in enumerate(choices):
            hit = scalars.compare(cx, "equal", index, number)
            branch(cx, hit, functools.partial(store, original), lambda: None)

    if isinstance(copy, List | Instance | Array):
        (copy.buffer if isinstance(copy, Array) else copy).write_back = write_back
    held = (cx.peek(x, cx.state) if isinstance(x, Cell) else x for x in (copy, *choices))
    parts = [forms.take_apart(x) for x in held]
    if len({part and (part[0], len(part[1])) for part in parts}) == 1:
        for inner, *originals in zip(*(part[1] for part in parts if part), strict=True):
            _link(cx, index, inner, originals)


def each_way(cx: Context, index: Value, count: int, run: Callable[[int], Value]) -> Value:
    """`run(index)`, as a branch for each number that the index may be."""

    def among(start: int, stop: int) -> Value:
        if stop - start == 1:
            return run(start)
        middle = (start + stop) // 2
        is_low = scalars.compare(cx, "less", index, middle)
        return branch(cx, is_low, lambda: among(start, middle), lambda: among(middle, stop))

    return among(0, count)


def result_of(cx: Context) -> Variable:
    """Where the current call keeps what it returns."""
    return Variable(cx.frame, "<result>")


def usable(value: Value, subject: str) -> Value:
    if isinstance(value, Unusable):
        raise Refusal(f"{subject} {value.reason}")
    return value
