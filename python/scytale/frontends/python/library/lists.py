"""The methods of lists, and the built-in functions that search and order items."""

import ast
import functools
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace

from scytale.frontends.python.control import iteration
from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import classes
from scytale.frontends.python.model.integers import BOOL
from scytale.frontends.python.model.kinds import Interval
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import (
    ABSENT,
    OBJECTS,
    Array,
    Columns,
    List,
    Packed,
    Partial,
    Rounds,
    Scalar,
    Slots,
    Value,
    describe,
    drift_of_either,
)
from scytale.frontends.python.operations import (
    arrays,
    columns,
    constants,
    indexing,
    lookups,
    merging,
    objects,
    operators,
    ordering,
    packing,
    reductions,
    scalars,
    sequences,
    sorting,
)
from scytale.frontends.python.operations.columns import Long
from scytale.frontends.python.operations.packing import Held
from scytale.frontends.python.prelude import searching

Handler = Callable[..., Value]

# More items are sorted as an array, whose network depends on which results are read.
_MAX_SORTED_APART = 8


def list_(cx: Context, iterable: Value = (), /) -> List:
    return packing.new_list(cx, iteration.gather(cx, iterable))


def extreme(name: str, beats: type[ast.AST]) -> Handler:
    """`min` or `max`, which gives the first item that no other beats."""

    def find(
        cx: Context, first: Value, /, *rest: Value, key: Value = None, default: Value = ABSENT
    ) -> Value:
        def key_of(item: Value) -> Value:
            return objects.present(cx, item if key is None else cx.call(key, [item], {}))

        def match(old: Value, new: tuple[Value, Value]) -> Value:
            is_first: Value = old is None
            if classes.is_optional(old):
                is_first, old = sequences.negated(cx, old.fields["present"]), old.fields["value"]

            def compare() -> Value:
                return operators.truth(cx, operators.apply(cx, beats, new[0], old[0]))

            wins = merging.branch(cx, is_first, lambda: True, compare)
            return merging.either(cx, wins, new, old, f"this {name}")

        def scan(items: Value, start: Value) -> Value:
            """A loop that carries the best item so far."""
            cx.has_packed = True
            best = iteration.accumulate(
                cx, items, start, lambda x, y: match(x, (key_of(y), y)), in_any_order=key is None
            )
            fields = classes.as_optional(best).fields
            return or_default(fields["present"], lambda: fields["value"][1])

        def or_default(is_found: Value, item: Callable[[], Value]) -> Value:
            if default is ABSENT:
                checks.require(cx, is_found, "value", f"an empty sequence has no {name}")
                return item()
            return merging.usable(
                merging.branch(cx, is_found, item, lambda: default), f"this {name}"
            )

        given = (first, *rest) if rest else first
        if not rest and (start := _start_of_scan(cx, given, key_of)) is not ABSENT:
            return scan(given, start)
        items = list_(cx, given) if iteration.is_iterator(given) else given
        source = iteration.rounds(cx, items)
        keyed = iteration.transform(source, lambda at: key_of(source.item(at)))
        keys = iteration.gather(cx, items if key is None else keyed, in_any_order=key is None)
        if isinstance(keys, sequences.Varying):
            return scan(items, classes.as_optional(None))
        if not keys:
            return or_default(False, lambda: None)
        if isinstance(keys, Packed) and keys.has_scalars:
            if key is None:
                return _best(cx, name, keys)
            return source.item(_best_place(cx, name, keys))
        keys = [objects.present(cx, each) for each in packing.items(cx, keys)]
        if key is None and all(map(scalars.is_scalar, keys)):
            return reductions.tournament(keys, functools.partial(_scalar_extreme, cx, name))
        every = keys if key is None else iteration.collect(cx, source)
        pairs = list(zip(keys, every, strict=True))
        if all(isinstance(x, tuple) or scalars.is_scalar(x) for x in keys):
            return reductions.tournament(pairs, match)[1]
        # Other keys, such as floats, may have no total order, and then Python's own one counts.
        return functools.reduce(match, pairs)[1]

    return find


def _scalar_extreme(cx: Context, name: str, a: Value, b: Value) -> Value:
    """Keeps how far the result is from a loop's counters, so that a clamped one has a bound."""
    result = scalars.extreme(cx, name, a, b)
    if not isinstance(result, Scalar):
        return result
    sides = [(scalars.kind_of(x), x.drift if isinstance(x, Scalar) else {}) for x in (a, b)]
    drift = dict(result.drift or drift_of_either(*sides))
    for kind, own in sides:
        drift = {at: x if at in own else x.held_to(kind.span) for at, x in drift.items()}
    return replace(result, drift=drift)


def _start_of_scan(cx: Context, iterable: Value, key_of: Handler) -> Value:
    """What a loop that looks for the best item starts with. ABSENT if there is a better way."""
    restore = cx.checkpoint()
    count, first = iteration.sample(cx, iterable)
    is_composite = (
        count is not None
        and packing.is_long(cx, count)
        and any(isinstance(x, tuple) or isinstance(key_of(x), (tuple, *OBJECTS)) for x in first)
    )
    restore()
    return classes.as_optional(None) if count is None else None if is_composite else ABSENT


def _best_place(cx: Context, name: str, keys: Packed) -> int | Scalar:
    return scalars.to_int(cx, reductions.extreme(name, place=True)(cx, keys.values))


def _best(cx: Context, name: str, keys: Packed) -> Value:
    flag = keys.flags and arrays.read(cx, keys.flags, (_best_place(cx, name, keys),))
    return packing.with_kind(cx, keys, reductions.extreme(name, place=False)(cx, keys.values), flag)


def sorted_(cx: Context, iterable: Value, /, *, key: Value = None, reverse: Value = False) -> List:
    if isinstance(reverse, Scalar):
        items = list_(cx, iterable)
        down, up = (
            functools.partial(sorted_, cx, items, key=key, reverse=x) for x in (True, False)
        )
        chosen: List = merging.usable(
            merging.branch(cx, operators.truth(cx, reverse), down, up), "this"
        )
        return chosen
    reverse = bool(constants.require(cx, reverse, "'reverse'"))
    found = iteration.gather(cx, iterable, in_any_order=key is None)
    if key is not None or not packing.has_scalars(found):
        return packing.new_list(cx, _sort_by(cx, found, key, reverse=reverse))
    assert not isinstance(found, Columns | Slots | Partial)
    if cx.may_pack and len(found) > _MAX_SORTED_APART:
        result = packing.new_list(cx, _sort_packed(cx, packing.of_scalars(cx, found)))
    else:
        result = packing.new_list(cx, sorting.sort_scalars(cx, packing.items(cx, found)))
    if reverse:
        _reverse(cx, result)
    return result


def _sort_by(cx: Context, found: Held, key: Value, *, reverse: bool) -> Held:
    keys, size = found, sequences.capacity(found)
    if size < 2:
        return found
    if key is not None:
        source = iteration.rounds(cx, cx.new_list(found))
        keys = iteration.gather(
            cx, iteration.transform(source, lambda at: cx.call(key, [source.item(at)], {}))
        )
    every = sequences.places(keys)
    if len(every) != size:
        raise Refusal("this key fails for some of the items")
    if isinstance(found, Sequence) and isinstance(every, Sequence) and cx.is_known(tuple(every)):
        known = constants.require(cx, tuple(every), "the keys")
        return [
            found[at] for at in attempt(sorted, range(size), key=known.__getitem__, reverse=reverse)
        ]
    if integers := _key_columns(cx, every):
        return ordering.sort(
            cx, found, [ordering.descending(cx, x) if reverse else x for x in integers]
        )
    if isinstance(found, sequences.Varying):
        raise Refusal("a list whose length is not known is sorted only by numbers, text or dates")
    ranks = cx.call(searching.ranks, [packing.items(cx, every), reverse], {})
    return ordering.sort(cx, found, [packing.of_scalars(cx, cx.load(ranks)).values])


def _key_columns(cx: Context, keys: Sequence[Value] | Long) -> list[Array] | None:
    """Columns of integers whose rows order as some keys do, if there are such."""
    restore = cx.checkpoint()
    try:
        # Packing brings them to one shape, as it pads text.
        rows = keys if isinstance(keys, Long) else columns.pack(cx, keys)
    except Refusal:
        restore()
        return None
    if isinstance(rows, Packed) and rows.has_scalars:
        return [rows.values]
    if not ordering.as_integers(cx, packing.item(cx, rows, 0)):
        return None
    words = Rounds(len(rows), lambda at: ordering.as_integers(cx, packing.item(cx, rows, at)))
    tree = columns.tree_of(cx, columns.pack(cx, sequences.as_segments(iteration.gather(cx, words))))
    return [column.values for column in tree]


def _sort_packed(cx: Context, packed: Packed) -> Packed:
    flags = None
    if packed.flags:
        # Each flag follows its value, as its lowest bit. This is dead unless a check reads one.
        def tag(value: Value, flag: Value) -> Value:
            return scalars.affine(cx, scalars.to_int(cx, flag), 2, scalars.to_int(cx, value))

        type = (packed.kind.span * Interval(2, 2) + Interval(0, 1)).narrowest
        tagged = sorting.sort(cx, arrays.mapped(cx, [packed.values, packed.flags], type, tag))
        odd = operators.elementwise(cx, "bitwise_and", arrays.read_only(tagged), type(1))
        flags = arrays.contents(cx, arrays.cast(cx, odd, BOOL))
    return packing.of_blocks(sorting.sort(cx, packed.values), packed.kind, flags)


def _reverse(cx: Context, cell: List, /) -> None:
    cx.store(cell, cx.held(indexing.get(cx, cell, slice(None, None, -1))))


def _is_plain(found: Held, value: Value) -> bool:
    """Whether a search is among a known number of integers."""
    return scalars.is_scalar(value) and packing.has_scalars(found)


def contains(cx: Context, container: Value, value: Value) -> Value:
    """`value in container`"""
    container = objects.present(cx, container)
    if cx.is_known((container, value)):
        return constants.compute(cx, operator.contains, container, value)
    if iteration.is_iterator(container):

        def step(found: Value, item: Value) -> Value:
            return sequences.one_of(cx, found, lookups.equal(cx, item, value))

        return iteration.accumulate(
            cx, container, False, step, goes_on=lambda found: (found, False)
        )
    if isinstance(container, bytes) and scalars.is_scalar(value):
        is_byte = scalars.within(cx, value, Interval(0, 255))
        checks.require(cx, is_byte, "value", "a byte must be from 0 to 255")
        return lookups.contains(cx, container, value)
    if own := objects.method(cx, classes.lift(container), "__contains__"):
        return operators.truth(cx, cx.call(own, [value], {}))
    if arrays.is_array(container):
        known = arrays.contents(cx, arrays.view(cx, container)).values
        if known is not None and isinstance(value, Scalar):
            keys = known.ravel().tolist()
            if lookups.pays_to_hash(keys, value):
                return lookups.contains(cx, keys, value)
        equals = operators.apply(cx, ast.Eq, container, objects.present(cx, value))
        return operators.truth(cx, reductions.any_(cx, equals))
    if isinstance(container, range) and container.step == 1 and scalars.is_scalar(value):
        above = scalars.compare(cx, "greater_equal", value, container.start)
        return sequences.both(cx, above, sequences.is_below(cx, value, container.stop))
    if arrays.is_sequence(container):
        found = sequences.held(cx, container)
        if isinstance(found, Sequence):
            return lookups.contains(cx, found, value)
        if _is_plain(found, value):
            return operators.truth(cx, reductions.any_(cx, operators.matches(cx, found, value)))
    return cx.call(searching.contains, [container, value], {})


def _count(cx: Context, sequence: Value, value: Value, /) -> Value:
    if not _is_plain(sequences.held(cx, sequence), value):
        return cx.call(searching.count, [sequence, value], {})
    return scalars.to_int(cx, reductions.sum_(cx, operators.matches(cx, sequence, value)))


def _index(cx: Context, sequence: Value, value: Value, /, *bounds: Value) -> Value:
    if bounds or not _is_plain(sequences.held(cx, sequence), value):
        return cx.call(searching.index, [sequence, value, *bounds], {})
    matches = operators.matches(cx, sequence, value)
    checks.require(cx, reductions.any_(cx, matches), "value", "the value is not in the list")
    return scalars.to_int(cx, reductions.extreme("maximum", place=True)(cx, matches))


def _insert(cx: Context, cell: List, index: Value, value: Value, /) -> None:
    if isinstance(index, Scalar) or isinstance(cx.held(cell), sequences.Varying):
        sequences.insert(cx, cell, index, value)
        return
    items = list(packing.items(cx, cell))
    attempt(items.insert, index, value)
    cx.store(cell, tuple(items))


def _remove(cx: Context, cell: List, value: Value, /) -> None:
    indexing.pop(cx, cell, _index(cx, cell, value))


def delete(cx: Context, container: Value, key: Value) -> None:
    """`del container[key]`"""
    if own := objects.method(cx, container, "__delitem__"):
        cx.call(own, [key], {})
    elif not isinstance(container, List):
        indexing.check_changeable(container)
        raise Refusal(f"the items of {describe(container)} cannot be deleted")
    elif isinstance(key, slice):
        items = list(packing.items(cx, container))
        attempt(items.__delitem__, constants.require(cx, key, "the bounds of this slice"))
        cx.store(container, tuple(items))
    else:
        indexing.pop(cx, container, key)


TUPLE_METHODS: dict[str, Handler] = {"count": _count, "index": _index}
METHODS: dict[str, Handler] = {
    **TUPLE_METHODS,
    "append": lambda cx, cell, item, /: sequences.extend(cx, cell, (item,)),
    "extend": lambda cx, cell, items, /: sequences.extend(cx, cell, iteration.gather(cx, items)),
    "insert": _insert,
    "remove": _remove,
    "reverse": _reverse,
    "clear": lambda cx, cell, /: cx.store(cell, ()),
    "pop": indexing.pop,
    "sort": lambda cx, cell, /, *, key=None, reverse=False: cx.store(
        cell, cx.held(sorted_(cx, cell, key=key, reverse=reverse))
    ),
    "copy": list_,
}
