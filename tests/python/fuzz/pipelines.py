"""Loops that fill arrays for later loops to read, on values far narrower than their type.

Under a small limit on unrolling, these are what fusion, carried ranges and tiles act on.
"""

import contextlib
import math

from fuzz.builder import INDEX, Type, listed, typed, types_of

WORD = Type(16)


def choose_type(b):
    """For an argument."""
    return Type(b.rng.randint(1, 4)).tensor(b.rng.choice([6, 8, 12]))


def is_array(value):
    return value.type == WORD.tensor(value.type.size)


def any_array(b):
    """Mostly the latest, so that loops form chains."""
    if not b.pick(is_array) or b.chance(0.15):
        narrow = b.pick(lambda value: value.type.container and not is_array(value))
        type = WORD.tensor(narrow.type.size)
        name = b.rng.choice(["extui", "extsi"])
        return b.define(f"arith.{name} {narrow} : {narrow.type} to {type}", type)
    return b.pick(is_array)


def position(b, counters, length, strides=None):
    """A weighted sum of the counters that stays in range, whichever way each runs."""
    room, total = length - 1, 0
    parts = []
    for i, (counter, count) in enumerate(counters):
        stride = strides[i] if strides else b.rng.choice([0, 1, 1, 1, 2, 3, 4])
        if stride * (count - 1) > room:
            continue
        room -= stride * (count - 1)
        if b.chance(0.2):
            total += stride * (count - 1)
            stride = -stride
        parts.append(b.op("muli", counter, stride))
    result = b.constant(INDEX, total + b.rng.randint(0, room))
    for part in parts:
        result = b.op("addi", result, part)
    return result


def read(b, array, counters):
    at = position(b, counters, array.type.size)
    if b.chance(0.1):
        at = b.op("remui", b.op("addi", at, 3), array.type.size)
    return b.temporary(f"tensor.extract {array}[{at}] : {array.type}", WORD)


def weight(b, counters):
    """An element of a constant table, whose values in each round the mapper can know."""
    most = b.rng.choice([1, 7, 100, 2**15 - 1])
    values = [b.rng.choice([0, most, -most, b.rng.randint(-most, most)]) for _ in range(12)]
    type = WORD.tensor(len(values))
    return read(b, b.temporary(f"arith.constant dense<{values}> : {type}", type), counters)


def mix(b, value, other):
    name = b.rng.choice(["addi"] * 4 + ["subi", "maxsi", "minui", "xori", "andi", "select"])
    if name == "select":
        return b.select(b.op("cmpi slt", value, other), other, value)
    value = b.op(name, value, other)
    if b.chance(0.3):
        name, constant = b.rng.choice(
            [("shli", 2), ("shrsi", 1), ("shrui", 1), ("muli", -4), ("minsi", 9), ("addi", -3)]
        )
        value = b.op(name, value, constant)
    return value


def formula(b, sources, counters):
    value = read(b, b.rng.choice(sources), counters)
    for _ in range(b.rng.choice([0, 0, 1, 1, 2])):
        other = read(b, b.rng.choice(sources), counters)
        if b.chance(0.4):
            other = b.op(b.rng.choice(["muli", "muli", "subi"]), other, weight(b, counters))
        value = mix(b, value, b.cast(counters[-1][0], WORD) if b.chance(0.15) else other)
    return value


@contextlib.contextmanager
def loops(b, counts, state, counters, ends=()):
    """A nest that carries `state`, a list which the body and the exit both update.

    The first loops stop at `ends` instead, which must be within their counts.
    """
    if not counts:
        yield
        return
    counter, carried = b.fresh(INDEX), [b.fresh(each.type) for each in state]
    results = [b.fresh(each.type) for each in state]
    bounds = [b.constant(INDEX, bound) for bound in (0, counts[0], 1)]
    bounds[1] = ends[0] if ends else bounds[1]
    initial = listed(f"{each.name} = {first}" for each, first in zip(carried, state, strict=True))
    header = "scf.for {} = {} to {} step {}".format(counter, *bounds)
    b.assign(results, f"{header} iter_args({initial}) -> ({types_of(state)}) {{")
    with b.region():
        state[:] = carried
        counters.append((counter, counts[0]))
        with loops(b, counts[1:], state, counters, ends[1:]):
            yield
        b.line(f"scf.yield {typed(state)}")
    state[:] = results


def fill(b):
    sources = [any_array(b) for _ in range(b.rng.randint(1, 2))]
    counts = b.rng.choice([[6], [4], [8], [3], [2, 3], [3, 2], [3, 4], [2, 2, 2]])
    spacing = b.rng.choice([1, 1, 1, 2])
    strides = [spacing * math.prod(counts[i + 1 :]) for i in range(len(counts))]
    length = spacing * math.prod(counts) + b.rng.choice([0, 0, 0, 1, 4])
    blank = b.temporary(f"arith.constant dense<0> : {WORD.tensor(length)}", WORD.tensor(length))
    earlier = b.pick(lambda value: value.type == blank.type) if b.chance(0.4) else None
    state, counters = [b.overwritable(earlier or blank)], []
    with loops(b, counts, state, counters):
        for _ in range(b.rng.randint(1, spacing)):
            value = formula(b, sources + state * b.chance(0.2), counters)
            at = position(b, counters, length, strides if b.chance(0.85) else None)
            if b.chance(0.2):
                old = b.temporary(f"tensor.extract {state[0]}[{at}] : {blank.type}", WORD)
                value = b.op("addi", old, value)
            text = f"tensor.insert {value} into {state[0]}[{at}] : {blank.type}"
            state[0] = b.temporary(text, blank.type)
    b.offer(state[0])


def reduce(b):
    sources = [any_array(b) for _ in range(b.rng.randint(1, 2))]
    counts = b.rng.choice([[6], [6], [8], [12], [2, 3], [3, 4]])
    state = [b.constant(WORD, b.rng.choice([0, 0, 4, -1])) for _ in range(b.rng.randint(1, 2))]
    counters = []
    with loops(b, counts, state, counters):
        term = formula(b, sources, counters)
        # The second value is then a public weight, as in a polynomial hash.
        is_weighted = len(state) > 1 and b.chance(0.4)
        state[0] = mix(b, state[0], b.op("muli", term, state[1]) if is_weighted else term)
        if is_weighted:
            state[1] = b.op("addi", b.op("muli", state[1], b.rng.choice([1, 3, 31])), 7)
        elif len(state) > 1:
            state[1] = mix(
                b, state[1], state[0] if b.chance(0.5) else read(b, sources[0], counters)
            )
            if b.chance(0.3):
                state.reverse()
    for value in state:
        b.offer(value)


STATEMENTS = {fill: 5, reduce: 2}
