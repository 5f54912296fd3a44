"""Sorts arrays. The network is chosen last, once it is known which of its outputs are read."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scytale.frontends.python.emission.builder import spell
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model import networks
from scytale.frontends.python.model.integers import INT64, IntegerType
from scytale.frontends.python.model.kinds import Interval, Kind
from scytale.frontends.python.model.networks import TILE, Network, Pass
from scytale.frontends.python.model.symbols import Array, Block, Scalar, Value
from scytale.frontends.python.operations import arrays, indexing, reductions, scalars, tensors
from scytale.frontends.python.operations.tensors import Index

# A line of up to so many elements is one network, since many tiles would be padding.
_MAX_WRITTEN_OUT = 96
# But no network is written out that compares more bits than this, which take seconds to compile.
_MAX_COMPARED_BITS = 12_000


def sort_scalars(cx: Context, items: Sequence[Value]) -> list[Value]:
    """For items of any kinds, each of which keeps its own."""
    return _Sorter(cx, descending=False).apply(networks.selection(len(items), 0, len(items)), items)


def sort(cx: Context, array: Array, *, ignored: int = 0) -> Block:
    """Sorts along the last axis. The `ignored` lowest bits are not compared."""
    block, length = arrays.contents(cx, array), array.shape[-1]
    if length < 2 or array.size == 0:
        return block
    source = Block(block.type, block.shape, tensors.name_of(cx, block), limits=block.kind)
    reads: set[Interval] = set()

    def write() -> str:
        result = arrays.allocate(
            cx, tensors.splat(cx, block.kind.span.low, block.type, block.shape)
        )
        for wanted in _group(reads, length):
            part = arrays.read_only(_select_in_lines(cx, arrays.read_only(source), wanted, ignored))
            indexing.put(cx, result, (..., slice(wanted.start, wanted.stop)), part)
        return tensors.name_of(cx, arrays.contents(cx, result))

    cx.builder.work += array.size * length.bit_length() ** 2 // 2
    name = cx.builder.defer(spell(block.type, block.shape), write)
    return replace(source, name=name, on_read=reads.add)


def map_sorted(
    cx: Context, block: Block, type: IntegerType, function: Callable[[Value], Value]
) -> Block:
    """Maps a result of `sort`, which still finds only the places that are read of the new one."""
    mapped = arrays.mapped(cx, [arrays.read_only(replace(block, on_read=None))], type, function)
    return replace(arrays.contents(cx, mapped), on_read=block.on_read)


def _group(reads: set[Interval], length: int) -> list[range]:
    """Covers the places that are read with one range, or with one near each end."""
    low = [x for x in reads if x.high < length // 4]
    high = [x for x in reads if x.low >= length - length // 4]
    is_split = length > _MAX_WRITTEN_OUT and len(low) + len(high) == len(reads)
    groups = [low, high] if is_split else [list(reads)]
    spans = [Interval.around(end for x in group for end in x.ends) for group in groups if group]
    return [range(max(0, span.low), min(length, span.high + 1)) for span in spans]


def _select_in_lines(cx: Context, array: Array, wanted: range, ignored: int) -> Block:
    """`np.sort(array)[..., wanted]`"""
    *outer, length = array.shape
    # The greatest values are the first of a descending sort.
    descending = length - wanted.start < wanted.stop
    places = range(length - wanted.stop, length - wanted.start) if descending else wanted
    sorter = _Sorter(cx, descending=descending, ignored=ignored)

    def select(at: Index, so_far: Block) -> Block:
        values = sorter.select(indexing.select_view(cx, array, at), places)
        result = arrays.allocate(cx, so_far)
        indexing.put(cx, result, (*at, slice(None, None, -1 if descending else 1)), values)
        return arrays.contents(cx, result)

    least = arrays.held_kind(cx, array).span.low
    blank = tensors.splat(cx, least, array.type, (*outer, len(wanted)))
    return tensors.update(cx, blank, tuple(outer), select)


class _Sorter:
    def __init__(self, cx: Context, *, descending: bool, ignored: int = 0) -> None:
        self.cx, self.ignored = cx, ignored
        self.first, self.last = ("maximum", "minimum") if descending else ("minimum", "maximum")

    def apply(self, network: Network, inputs: Sequence[Value]) -> list[Value]:
        def order(a: Value, b: Value) -> tuple[Value, Value]:
            if self.ignored:
                keys = (scalars.binary(self.cx, "right_shift", x, self.ignored) for x in (a, b))
                comparison = "less" if self.first == "minimum" else "greater"
                stays = scalars.compare(self.cx, comparison, *keys)
                return scalars.select(self.cx, stays, a, b), scalars.select(self.cx, stays, b, a)
            first, last = (scalars.extreme(self.cx, name, a, b) for name in (self.first, self.last))
            return first, last

        return network.apply(inputs, order)

    def select(self, line: Array, wanted: range) -> Value:
        """Some places of a sorted array of one axis."""
        cx, (length,) = self.cx, line.shape
        if network := self._written_out(line, wanted):
            values = self.apply(network, [arrays.read(cx, line, (n,)) for n in range(length)])
            return arrays.read_only(tensors.from_elements(cx, (len(values),), line.type, values))
        if wanted.stop == 1:
            return reductions.extreme(self.first, place=False)(cx, line)
        block = (
            self._tree(line, wanted.stop) if wanted.stop <= TILE else self._bitonic(line, wanted)
        )
        return indexing.get(cx, arrays.read_only(block), slice(wanted.start, wanted.stop))

    def _written_out(self, line: Array, wanted: range) -> Network | None:
        if line.size > _MAX_WRITTEN_OUT:
            return None
        network = networks.selection(line.size, wanted.start, wanted.stop)
        width = arrays.held_kind(self.cx, line).span.narrowest.width
        is_small = line.size <= TILE or len(network.pairs) * width <= _MAX_COMPARED_BITS
        return network if is_small else None

    def _padding(self, line: Array, length: int) -> Block:
        """Values that sort after those of a line."""
        span = arrays.held_kind(self.cx, line).span
        last = span.high if self.last == "maximum" else span.low
        return tensors.splat(self.cx, last, line.type, (length,))

    def _tile(
        self, network: Network, source: Block, reads: Index, target: Block, writes: Index
    ) -> Block:
        inputs = [tensors.extract(self.cx, source, (place,)) for place in reads]
        for place, value in zip(writes, self.apply(network, inputs), strict=True):
            target = tensors.insert(self.cx, target, (place,), value)
        return target

    def _places(self, start: int, size: int, number: int | Scalar) -> Index:
        """Those of one of the groups that follow a place."""
        first = scalars.affine(self.cx, start, size, number)
        return tuple(scalars.affine(self.cx, first, 1, n) for n in range(size))

    def _runs(self, line: Array, group: int, count: int, room: int) -> Block:
        """The `count` first values of each group, one run after another, padded to `room`."""
        groups = math.ceil(line.size / group)
        parts = arrays.contents(self.cx, line), self._padding(line, groups * group - line.size)
        source = tensors.concatenate(self.cx, parts, 0)
        network = networks.selection(group, 0, count)

        def step(at: Index, runs: Block) -> Block:
            reads, writes = (self._places(0, size, at[0]) for size in (group, count))
            return self._tile(network, source, reads, runs, writes)

        return tensors.update(
            self.cx, self._padding(line, room), (groups,), step, stays_rolled=True
        )

    def _tree(self, line: Array, count: int) -> Block:
        """The first few values. Runs wait in a queue, and each merge adds one at its end."""
        arity = max(2, TILE // count)
        merges = math.ceil((math.ceil(line.size / (arity * count)) - 1) / (arity - 1))
        leaves = merges * (arity - 1) + 1
        queue = self._runs(line, arity * count, count, (leaves + merges) * count)
        network = networks.merge_of_runs(arity, count)

        def step(at: Index, runs: Block) -> Block:
            reads = self._places(0, arity * count, at[0])
            return self._tile(
                network, runs, reads, runs, self._places(leaves * count, count, at[0])
            )

        queue = tensors.update(self.cx, queue, (merges,), step, stays_rolled=True)
        root = indexing.select_view(self.cx, arrays.read_only(queue), slice(-count, None))
        return arrays.contents(self.cx, root)

    def _bitonic(self, line: Array, wanted: range) -> Block:
        """One loop over the tiles of all passes. It carries the numbers of a pass and a tile."""
        cx, run = self.cx, 1 << (wanted.stop - 1).bit_length()
        values = self._runs(line, TILE, TILE, 1 << (line.size - 1).bit_length())
        passes = networks.bitonic_passes(line.size, run, wanted)
        # The last round looks one pass ahead.
        table = np.array([*passes, passes[-1]])
        columns = [arrays.known_block(column) for column in table.T]

        def look_up(number: Scalar) -> Pass:
            fields = (scalars.to_int(cx, tensors.extract(cx, x, (number,))) for x in columns)
            return Pass._make(fields)

        def step(_: Index, carried: Sequence[str]) -> list[str]:
            number = Scalar(carried[1], Kind.of(int, Interval(0, len(passes) - 1)))
            tile = Scalar(carried[2], Kind.of(int, Interval(0, values.shape[0] // TILE - 1)))
            now, block = look_up(number), replace(values, name=carried[0])
            reads, writes = self._bitonic_places(now, tile, run)
            block = self._tile(networks.bitonic_tile(), block, reads, block, writes)
            following = scalars.binary(cx, "add", tile, 1)
            is_over = scalars.compare(cx, "equal", following, now.stop)
            number = scalars.select(cx, is_over, scalars.binary(cx, "add", number, 1), number)
            tile = scalars.select(cx, is_over, look_up(number).first, following)
            return [
                tensors.name_of(cx, block),
                *(scalars.raw(cx, x, INT64) for x in (number, tile)),
            ]

        starts = [tensors.name_of(cx, values)]
        starts += [cx.builder.constant(x, INT64) for x in (0, passes[0].first)]
        types = [spell(values.type, values.shape), *[spell(INT64)] * 2]
        count = sum(each.stop - each.first for each in passes)
        ends = tensors.fold(cx, (count,), starts, types, step, stays_rolled=True)
        return replace(values, name=ends[0])

    def _bitonic_places(self, now: Pass, tile: Scalar, run: int) -> tuple[Index, Index]:
        """Where a tile reads and writes. The fields of the pass are run-time values."""

        def of(operation: str, a: Value, b: Value) -> Value:
            return scalars.binary(self.cx, operation, a, b)

        def place(wire: int, offset: Value) -> Value:
            counted = of("add", of("add", start, offset), of("multiply", now.stride, wire))
            within = of("bitwise_and", counted, run - 1)
            return of("add", of("multiply", of("bitwise_xor", counted, within), now.spread), within)

        mask = of("subtract", now.stride, 1)
        lower = of("bitwise_and", tile, mask)
        upper = scalars.select(self.cx, now.mirrors, of("bitwise_xor", lower, mask), lower)
        start = of("multiply", of("bitwise_xor", tile, lower), TILE)
        writes = [place(wire, lower if wire < TILE // 2 else upper) for wire in range(TILE)]
        half = writes[TILE // 2 :]
        pairs = zip(reversed(half), half, strict=True)
        reads = [scalars.select(self.cx, now.mirrors, *pair) for pair in pairs]
        return (*writes[: TILE // 2], *reads), tuple(writes)
