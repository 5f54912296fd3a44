"""The contents of lists, in whichever way they are kept, and those whose length is not known.

Such a list has a place for every item that it may hold, and knows which places are taken. So an
item is added or removed without moving the others.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.context import Context, varying_length
from scytale.frontends.python.model.integers import BOOL
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import (
    SYMBOLS,
    Array,
    Block,
    Earlier,
    Guarded,
    List,
    Partial,
    Record,
    Scalar,
    Slots,
    Value,
    is_growing,
)
from scytale.frontends.python.operations import (
    arrays,
    columns,
    merging,
    packing,
    reductions,
    scalars,
    tensors,
)
from scytale.frontends.python.operations.columns import Long
from scytale.frontends.python.operations.packing import Held

Truth: TypeAlias = bool | Scalar
Pair: TypeAlias = tuple[Truth, Value]
Varying = Slots | Partial


def held(cx: Context, sequence: Value) -> Held:
    found: Held = cx.held(sequence) if isinstance(sequence, List) else sequence
    return found


def as_truth(cx: Context, value: Value) -> Truth:
    if not isinstance(value, Scalar):
        return bool(value)
    return Scalar(scalars.condition(cx, value), Kind.of(bool))


def both(cx: Context, a: Value, b: Value) -> Truth:
    a, b = as_truth(cx, a), as_truth(cx, b)
    if isinstance(a, Scalar) and isinstance(b, Scalar):
        return Scalar(scalars.op(cx, "andi", BOOL, a.name, b.name), a.kind)
    return False if a is False or b is False else as_truth(cx, b if a is True else a)


def one_of(cx: Context, a: Value, b: Value) -> Truth:
    a, b = as_truth(cx, a), as_truth(cx, b)
    if isinstance(a, Scalar) and isinstance(b, Scalar):
        return Scalar(scalars.op(cx, "ori", BOOL, a.name, b.name), a.kind)
    return True if a is True or b is True else as_truth(cx, b if a is False else a)


def all_of(cx: Context, tests: Iterable[Value]) -> Truth:
    start: Truth = True
    return functools.reduce(functools.partial(both, cx), tests, start)


def any_of(cx: Context, tests: Iterable[Value]) -> Truth:
    start: Truth = False
    return functools.reduce(functools.partial(one_of, cx), tests, start)


def negated(cx: Context, value: Value) -> Truth:
    test = as_truth(cx, value)
    if isinstance(test, Scalar):
        return Scalar(scalars.negate(cx, test.name), test.kind)
    return not test


def is_below(cx: Context, a: Value, b: Value) -> Truth:
    return as_truth(cx, scalars.compare(cx, "less", a, b))


def capacity(found: Held) -> int:
    if isinstance(found, Slots):
        return len(found.pairs)
    return len(found.items if isinstance(found, Partial) else found)


def places(found: Held) -> Sequence[Value] | Long:
    """What each place holds, be it taken or not."""
    if isinstance(found, Slots):
        return [item for _, item in found.pairs]
    return found.items if isinstance(found, Partial) else found


def at_place(cx: Context, found: Held, at: int | Scalar) -> Value:
    items = places(found)
    if isinstance(items, Long):
        return packing.item(cx, items, at)
    reached = items if isinstance(at, int) else items[: at.kind.span.high + 1]
    return merging.usable(merging.choose(cx, at, reached), "this item")


def is_taken(cx: Context, found: Held, at: int | Scalar) -> Truth:
    if isinstance(found, Slots):
        return as_truth(cx, merging.choose(cx, at, [present for present, _ in found.pairs]))
    if not isinstance(found, Partial):
        return True
    tests: list[Value] = [is_below(cx, at, x) for x in (found.bound, found.length) if x is not None]
    if found.present:
        tests.append(packing.item(cx, found.present, at))
    return all_of(cx, tests)


def pairs(cx: Context, found: Held) -> list[Pair]:
    if isinstance(found, Slots):
        return [pair for pair in found.pairs if pair[0] is not False]
    items = packing.items(cx, places(found))
    return [(is_taken(cx, found, at), item) for at, item in enumerate(items)]


def of_pairs(given: Sequence[Pair], limit: int | None = None) -> tuple[Value, ...] | Slots:
    kept = tuple(pair for pair in given if pair[0] is not False)
    if all(present is True for present, _ in kept) and limit is None:
        return tuple(item for _, item in kept)
    return Slots(kept, limit)


def flags(cx: Context, count: int, test: Callable[[int | Scalar], Value]) -> Array:
    """The array of a test at each place. The test may hold loops of its own."""
    if not packing.is_long(cx, count):
        truths = [test(at) for at in range(count)]
        return arrays.read_only(tensors.from_elements(cx, (count,), BOOL, truths))

    def step(at: tensors.Index, so_far: Block) -> Block:
        return tensors.insert(cx, so_far, at, test(at[0]))

    found = tensors.update(cx, tensors.splat(cx, False, BOOL, (count,)), (count,), step)
    return arrays.read_only(replace(found, limits=None))


def taken(cx: Context, found: Varying) -> Array:
    if isinstance(found, Slots):
        truths = [present for present, _ in found.pairs]
        return arrays.read_only(tensors.from_elements(cx, (len(truths),), BOOL, truths))
    result: Array = arrays.generate(
        cx, (capacity(found),), BOOL, lambda at: is_taken(cx, found, at[0])
    )
    return result


def has_gaps(found: Held) -> bool:
    return isinstance(found, Slots) or (isinstance(found, Partial) and found.present is not None)


def length(cx: Context, found: Held) -> int | Scalar:
    if not isinstance(found, Varying):
        return len(found)
    if isinstance(found, Partial) and not found.present:
        return found.length or found.bound
    if isinstance(found, Slots) and all(present is True for present, _ in found.pairs):
        return len(found.pairs)
    return scalars.to_int(cx, reductions.sum_(cx, taken(cx, found)))


def has_items(cx: Context, found: Held) -> Truth:
    if isinstance(found, Slots):
        return any_of(cx, (present for present, _ in found.pairs))
    if isinstance(found, Partial) and found.present:
        return as_truth(cx, reductions.any_(cx, taken(cx, found)))
    return as_truth(cx, length(cx, found))


def clamped(cx: Context, value: Value, low: int, high: int) -> int | Scalar:
    """A number that lies in a range wherever it is used, as an int with that range."""
    if not isinstance(value, Scalar):
        return min(max(int(value), low), high)
    span = value.kind.span
    kind = Kind.of(int, Interval(min(max(span.low, low), high), max(min(span.high, high), low)))
    # The compiler does not see kinds, so the bits that cannot be set are cut off for it.
    type = kind.carrier if kind.span == span else kind.span.narrowest
    return scalars.scalar(cx, scalars.raw(cx, value, type), type, kind)


def from_start(cx: Context, index: Value, size: int | Scalar) -> Value:
    """An index that counts from the end if it is negative."""
    index = scalars.to_int(cx, index)
    return scalars.affine(cx, index, 1, scalars.select(cx, is_below(cx, index, 0), size, 0))


def position(cx: Context, index: Value, size: int | Scalar) -> int | Scalar:
    """Like `indexing.position`, for a length that is not known."""
    if BOOL in scalars.kind_of(index).tags:
        raise Refusal("NumPy does not take a Bool as an index; write int(...)")
    at, most = from_start(cx, index, size), scalars.kind_of(size).span.high
    fits = both(cx, negated(cx, is_below(cx, at, 0)), is_below(cx, at, size))
    checks.require(cx, fits, "index", "index out of range")
    return clamped(cx, at, 0, most - 1)


def place_of(cx: Context, found: Varying, number: int | Scalar) -> int | Scalar:
    """Where an item is. For one past the last, it is the capacity."""
    if not has_gaps(found):
        return number
    ranks = reductions.cumsum(cx, taken(cx, found))
    is_before = functools.partial(scalars.compare, cx, "greater_equal", number)
    return scalars.to_int(cx, reductions.sum_(cx, arrays.mapped(cx, [ranks], BOOL, is_before)))


def locate(cx: Context, found: Varying, index: Value) -> int | Scalar:
    """The place of the item at an index. The call fails if there is none."""
    last = capacity(found) - 1
    if has_gaps(found) and type(index) is int and index in (0, -1):
        checks.require(cx, has_items(cx, found), "index", "index out of range")
        marks = packing.of_array(cx, taken(cx, found))
        if index:
            marks = packing.part(cx, marks, last, last + 1, -1)
        first = scalars.to_int(cx, reductions.extreme("maximum", place=True)(cx, marks.values))
        return scalars.affine(cx, last, -1, first) if index else first
    return clamped(cx, place_of(cx, found, position(cx, index, length(cx, found))), 0, last)


def sliced(cx: Context, found: Varying, key: slice) -> Held:
    if isinstance(key.step, Scalar) or key.step not in (None, 1):
        if key != slice(None, None, -1):
            raise varying_length()
        return of_pairs(pairs(cx, found)[::-1])
    size, most = length(cx, found), capacity(found)
    start = 0 if key.start is None else from_start(cx, key.start, size)
    stop = most if key.stop is None else from_start(cx, key.stop, size)
    if isinstance(start, int) and isinstance(stop, int) and not has_gaps(found):
        assert isinstance(found, Partial)
        count, items = len(range(most)[start:stop]), found.items
        if count == 0:
            return ()

        def cut(end: int | Scalar) -> Value:
            rest = scalars.extreme(cx, "maximum", scalars.affine(cx, -start, 1, end), 0)
            return scalars.extreme(cx, "minimum", rest, count)

        part = items[start:stop] if isinstance(items, tuple) else None
        kept = part or columns.part(cx, items, start, count, 1)  # type: ignore[arg-type]
        return dense(kept, cut(found.bound), found.length and cut(found.length))
    ranks = reductions.cumsum(cx, taken(cx, found))

    def is_kept(present: Value, rank: Value) -> Truth:
        inside = both(cx, is_below(cx, start, rank), negated(cx, is_below(cx, stop, rank)))
        return both(cx, present, inside)

    marks = packing.of_array(cx, arrays.mapped(cx, [taken(cx, found), ranks], BOOL, is_kept))
    if isinstance(found, Partial):
        return Partial(found.items, found.bound, present=marks)
    every = zip(packing.unpack(cx, marks), found.pairs, strict=True)
    return of_pairs([(as_truth(cx, mark), item) for mark, (_, item) in every])


def dense(items: Sequence[Value] | Long, bound: int | Scalar, length: int | Scalar | None) -> Held:
    """The first so many of some items. See Partial."""
    items = items if isinstance(items, Long) else tuple(items)
    if isinstance(length, int):
        bound, length = length, None
    if isinstance(bound, int) and bound == len(items) and length is None:
        return items
    return Partial(items, bound, length)


def pop(cx: Context, cell: List, found: Varying, index: Value) -> Value:
    at, kept = locate(cx, found, index), []
    for number, (present, item) in enumerate(pairs(cx, found)):
        kept.append((both(cx, present, scalars.compare(cx, "not_equal", at, number)), item))
    cx.store(cell, of_pairs(kept))
    return at_place(cx, found, at)


def put(cx: Context, cell: List, found: Varying, index: Value, value: Value) -> None:
    at, changed = locate(cx, found, index), []
    if isinstance(found, Partial) and isinstance(found.items, Long):
        items = columns.put(cx, found.items, len(found.items), at, value)
        cx.store(cell, replace(found, items=items))
        return
    for number, (present, item) in enumerate(pairs(cx, found)):
        hit = as_truth(cx, scalars.compare(cx, "equal", at, number))
        changed.append((present, merging.either(cx, hit, value, item, "an item of this list")))
    cx.store(cell, of_pairs(changed))


def insert(cx: Context, cell: List, index: Value, value: Value, /) -> None:
    found = cx.held(cell)
    size, old = length(cx, found), pairs(cx, found)
    number = scalars.extreme(cx, "maximum", from_start(cx, index, size), 0)
    at = scalars.extreme(cx, "minimum", number, size)
    at = place_of(cx, found, at) if isinstance(found, Varying) else at
    new = []
    for place in range(len(old) + 1):
        pair = (True, value)
        if place < len(old):
            pair = merging.either(cx, is_below(cx, place, at), old[place], pair, "this item")
        if place:
            pair = merging.either(cx, is_below(cx, at, place), old[place - 1], pair, "this item")
        new.append(pair)
    cx.store(cell, of_pairs(new))


def without_a_gap(cx: Context, given: Sequence[Pair]) -> list[Pair]:
    """One place fewer, given that some place is free. Those after the first such move up."""
    kept: list[Pair] = []
    is_full: Truth = True
    for own, following in itertools.pairwise(given):
        is_full = both(cx, is_full, own[0])
        kept.append(merging.either(cx, is_full, own, following, "an item here"))
    return kept


def as_segments(found: Held) -> tuple[Value, ...]:
    """Items, among which a Packed, Columns or a Partial stands for its own."""
    if isinstance(found, Slots):
        return tuple(item if x is True else Guarded(x, item) for x, item in found.pairs)
    return (found,) if isinstance(found, Long | Partial) else tuple(found)


def is_complete(segments: Sequence[Value]) -> bool:
    """Whether the number of items is known."""
    return not any(isinstance(x, Guarded | Partial) for x in segments)


def joined(cx: Context, segments: Sequence[Value]) -> Held:
    """The contents of a list, from segments."""
    if not any(isinstance(x, Long | Partial | Guarded) for x in segments):
        return tuple(segments)
    if len(segments) == 1 and not isinstance(segments[0], Guarded):
        whole: Held = segments[0]
        return whole
    # Copying a list or an array would part it from its other names.
    if all(isinstance(x, Long) or is_value(x) for x in segments):
        restore = cx.checkpoint()
        try:
            return columns.pack(cx, segments)
        except Refusal:
            restore()
    return of_pairs([pair for segment in segments for pair in _pairs_of(cx, segment)])


def is_value(item: Value) -> bool:
    """Whether nothing in an item can change, so that a copy is as good as the item."""
    if isinstance(item, tuple | Record):
        return all(map(is_value, item.fields.values() if isinstance(item, Record) else item))
    if isinstance(item, Array):
        return item.buffer.constant is not None
    return isinstance(item, Scalar) or not isinstance(item, SYMBOLS)


def _pairs_of(cx: Context, segment: Value) -> list[Pair]:
    if isinstance(segment, Guarded):
        return [(segment.present, segment.item)]
    return pairs(cx, segment) if isinstance(segment, Long | Partial) else [(True, segment)]


def last(cx: Context, segments: Sequence[Value]) -> Value:
    end = segments[-1]
    if isinstance(end, Guarded | Partial):
        raise varying_length()
    if isinstance(end, Earlier):
        end.is_read = True
        return cx.state.slots[end.last]
    return packing.item(cx, end, len(end) - 1) if isinstance(end, Long) else end


def extend(cx: Context, cell: List, more: Held) -> None:
    old = cx.peek(cell, cx.state)
    is_plain = isinstance(old, tuple) and isinstance(more, tuple)
    if is_growing(old) and isinstance(old, tuple) and not isinstance(more, Varying):
        cx.store(cell, old + as_segments(more))
    elif is_growing(old):
        cx.store(
            cell,
            of_pairs([y for x in as_segments(old) + as_segments(more) for y in _pairs_of(cx, x)]),
        )
    else:
        cx.store(
            cell,
            old + more if is_plain else joined(cx, as_segments(cx.held(cell)) + as_segments(more)),
        )
