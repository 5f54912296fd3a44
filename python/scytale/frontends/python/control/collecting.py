"""Keeps a loop whose every round adds as many items to a list. They go to a packed one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from scytale.frontends.python.control import rolling
from scytale.frontends.python.control.rolling import Loop
from scytale.frontends.python.emission.context import Context, varying_length
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.symbols import (
    ABSENT,
    CONSTANT_ROOT,
    Array,
    Columns,
    Earlier,
    Flow,
    Guarded,
    Instance,
    List,
    Partial,
    Record,
    Scalar,
    Slots,
    State,
    Unusable,
    Value,
    is_growing,
)
from scytale.frontends.python.operations import columns, merging, packing, scalars, sequences
from scytale.frontends.python.operations.columns import Long

_COPIED = Unusable("was copied into a long list, and so cannot be used under another name")


class Growth(NamedTuple):
    """What some trial rounds of a loop added to."""

    cells: Sequence[List] = ()
    has_gaps: bool = False
    """Whether a run-time value decided that an item was added."""


def observe(before: State, after: State, sunk: Sequence[Value]) -> Growth:
    def capacity(cell: List, state: State) -> int:
        found = state.slots.get(cell)
        return -1 if found is None or isinstance(found, Unusable) else sequences.capacity(found)

    cells = [key for key in before.slots if isinstance(key, List)]
    cells = [cell for cell in cells if 0 <= capacity(cell, before) < capacity(cell, after)]
    # A dict reads all of its entries in each round, so `rolling` must carry them.
    cells = [x for x in cells if not getattr(after.slots[x], "limit", None)]
    has_gaps = any(isinstance(after.slots[cell], Slots | Partial) for cell in cells)
    return Growth(cells, has_gaps or not sequences.is_complete(sunk))


class _Collector:
    """Holds what each round adds, in a row of its own."""

    def __init__(self, cx: Context, loop: Loop, growth: Growth) -> None:
        self.cx, self.loop, self.first_root = cx, loop, cx.next_root + 1
        self.rows, self.has_one_item, self.has_gaps = cx.hidden_variable(), True, growth.has_gaps
        cx.state.slots[self.rows] = ABSENT

    def add(self, at: int | Scalar, segments: Sequence[Value]) -> None:
        cx, rounds = self.cx, self.loop.most_rounds
        if not segments or not (self.has_gaps or sequences.is_complete(segments)):
            raise Refusal("this loop adds to a list in only some of its rounds")
        if self.has_gaps:
            segments = list(map(self._with_flags, segments))
        old = cx.state.slots[self.rows]
        old = None if old is ABSENT else merging.usable(old, "this list")
        self.has_one_item = len(segments) == 1 and not isinstance(segments[0], Long)
        if self.has_one_item:
            cx.state.slots[self.rows] = columns.put(cx, old, rounds, at, segments[0])
        else:
            cx.state.slots[self.rows] = columns.stack(
                cx, old, rounds, at, columns.pack(cx, segments)
            )
        self._take(segments)

    def _with_flags(self, segment: Value) -> Value:
        """Pairs each item with whether it is there."""
        if isinstance(segment, Guarded) and not isinstance(segment.item, Long):
            return segment.present, segment.item
        if not isinstance(segment, Long | Partial | Guarded):
            return True, segment
        if not isinstance(segment, Partial) or not isinstance(segment.items, Long):
            raise varying_length()
        flags = packing.of_array(self.cx, sequences.taken(self.cx, segment))
        return Columns((flags, columns.tree_of(self.cx, segment.items)), len(flags))

    def _take(self, values: Iterable[Value]) -> None:
        """The copies are right for as long as nothing else changes their lists and arrays."""
        for value in values:
            if isinstance(value, tuple):
                self._take(value)
            elif isinstance(value, Record | Instance):
                self._take((columns.fields_of(self.cx, value) or {}).values())
            cell = value.buffer if isinstance(value, Array) else value
            if not isinstance(value, Array | List) or cell.roots == {CONSTANT_ROOT}:
                continue
            if min(cell.roots) < self.first_root:
                raise Refusal("a long list cannot hold a list or an array from before its loop")
            if isinstance(found := self.cx.peek(cell, self.cx.state), tuple):
                self._take(found)
            self.cx.store(cell, _COPIED)

    def finish(self) -> Long | Partial:
        cx, count = self.cx, self.loop.count
        rows: Long = merging.usable(cx.state.slots.pop(self.rows), "this list")
        rows = rows if self.has_one_item else columns.unstack(cx, rows)
        assert count is not None
        bound = scalars.affine(cx, 0, len(rows) // self.loop.most_rounds, count)
        if not self.has_gaps:
            return rows if isinstance(bound, int) else Partial(rows, bound)
        flags, tree = columns.tree_of(cx, rows)
        return Partial(columns.from_tree(tree, len(rows)), bound, present=flags)


class _Appender(_Collector):
    """For a list in the state. In a round, it holds only that round's items."""

    def __init__(self, cx: Context, loop: Loop, growth: Growth, cell: List) -> None:
        super().__init__(cx, loop, growth)
        self.cell, self.start = cell, cx.peek(cell, cx.state)
        self.earlier = Earlier(cx.hidden_variable())
        cx.state.slots[self.earlier.last] = self._last(sequences.as_segments(self.start))

    def _last(self, segments: Sequence[Value]) -> Value:
        if not segments or isinstance(segments[-1], Earlier | Guarded | Partial):
            return Unusable("is not there in the loop's first round")
        return sequences.last(self.cx, segments)

    def begin_round(self) -> None:
        self.cx.state.slots[self.cell] = (self.earlier,)

    def end_round(self, at: int | Scalar) -> None:
        slots = self.cx.state.slots
        if not is_growing(found := merging.usable(slots[self.cell], "this list")):
            raise Refusal("a long loop can only add to the end of this list")
        segments = sequences.as_segments(found)
        if self.earlier.is_read:
            slots[self.earlier.last] = self._last(segments)
        slots[self.cell] = self.start
        self.add(at, segments[1:])

    def finish(self) -> Long | Partial:
        del self.cx.state.slots[self.earlier.last]
        sequences.extend(self.cx, self.cell, added := super().finish())
        return added


def roll(cx: Context, loop: Loop, growth: Growth) -> Flow:
    """For a loop with a count, which adds to its sink and to some lists."""
    if not growth.cells and loop.sink is None:
        return rolling.roll(cx, loop)
    sink = [] if loop.sink is None else loop.sink
    mark, appenders = len(sink), [_Appender(cx, loop, growth, cell) for cell in growth.cells]
    collector = None if loop.sink is None else _Collector(cx, loop, growth)

    def body(at: int | Scalar) -> Flow:
        del sink[mark:]
        for appender in appenders:
            appender.begin_round()
        flow = loop.body(at)
        if flow.breaks or flow.returns:
            raise Refusal("this loop adds to a list, and may stop early")
        merging.merge(cx, flow.continues + flow.onward)
        for appender in appenders:
            appender.end_round(at)
        if collector:
            collector.add(at, sink[mark:])
        return Flow([cx.state])

    (cx.state,) = rolling.roll(cx, replace(loop, body=body)).onward
    for appender in appenders:
        appender.finish()
    if collector:
        sink[mark:] = [collector.finish()]
    return Flow([cx.state])
