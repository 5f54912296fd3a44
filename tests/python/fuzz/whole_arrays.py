"""Tables and weighted sums that are large enough to be packed, or to be wide."""

import math

from fuzz.builder import INDEX, Type, listed, typed
from fuzz.pipelines import loops, position

SIZES = [48, 96, 200]


def choose_type(b):
    """For an argument: mostly an array, and otherwise an index or a scalar addend."""
    element = Type(b.rng.choice([3, 4, 7, 8, 8, 12, 16]))
    if b.chance(0.25):
        return element
    return element.tensor(*b.rng.choice([*((size,) for size in SIZES), (300,), (70, 5), (6, 60)]))


def is_vector(value):
    return len(value.type.shape) == 1 and value.type.size >= min(SIZES)


def vector(b, secret):
    """An argument or an earlier result; or else constants, often far narrower than their type."""
    known = b.pick(lambda value: is_vector(value) and value.may_be_secret == secret)
    if known and (secret or b.chance(0.5)):
        return known
    type = Type(b.rng.choice([8, 16, 32])).tensor(b.rng.choice(SIZES))
    least, most = b.rng.choice([(0, 1), (-7, 7), (0, 100), (-128, 127), (-3, -1)])
    step = b.rng.choice([1, 1, 4]) if type.width > 8 else 1
    values = [step * b.rng.randint(least, most) for _ in range(type.size)]
    result = b.temporary(f"arith.constant dense<{values}> : {type}", type)
    result.may_be_secret = False
    return result


def read(b, array, counters, type):
    at = position(b, counters, array.type.size)
    if b.chance(0.12):
        at = b.confined(b.op(b.rng.choice(["subi", "muli", "xori"]), at, 5), array.type.size)
    element = b.temporary(f"tensor.extract {array}[{at}] : {array.type}", array.type.element)
    return b.cast(element, type, b.chance(0.5))


def term(b, values, weights, counters, type):
    """One product, perhaps in a narrower type where it may wrap."""
    narrow = Type(b.rng.choice([8, 16, 24])) if b.chance(0.25) else type
    value = read(b, values, counters, narrow)
    if b.chance(0.2):
        value = b.op("subi", value, b.rng.choice([1, 8, 100]))
    weight = read(b, weights, counters, narrow)
    if b.chance(0.15):
        weight = b.op(b.rng.choice(["addi", "xori"]), weight, b.cast(counters[-1][0], narrow))
    name, other = b.rng.choice([*[("muli", weight)] * 5, ("muli", -3), ("shli", 2), ("addi", 0)])
    return b.cast(b.op(name, value, other), type, b.chance(0.7))


def public_index(b, counters):
    if counters and b.chance(0.6):
        return b.op("addi", b.rng.choice(counters)[0], b.rng.choice(counters)[0])
    return b.cast(b.scalar(Type(8), public=True), INDEX)


def guarded(b, counters, state, advance):
    """`advance(state)`, mostly as it is, and otherwise under a public condition."""
    if b.chance(0.75):
        return advance(list(state))
    condition = b.op("cmpi ult", b.op("remui", public_index(b, counters), 5), b.rng.randint(1, 4))
    results = [b.fresh(each.type) for each in state]
    b.assign(results, f"scf.if {condition} -> ({listed(each.type for each in state)}) {{")
    for closing, share in (("} else {", 1), ("}", 0.25)):
        with b.region(closing=closing):
            b.line(f"scf.yield {typed(advance(list(state)) if b.chance(share) else state)}")
    return results


def choose_end(b, counters, count):
    """Sometimes one that is known only at run time."""
    return [b.op("remui", public_index(b, counters), count + 1)] if b.chance(0.2) else []


def add_up(b, values, weights, counters, type):
    def add_terms(totals, counters):
        for i in range(len(totals)):
            for _ in range(b.rng.choice([1, 1, 3])):
                name = b.rng.choice(["addi", "addi", "addi", "subi"])
                totals[i] = b.op(name, totals[i], term(b, values, weights, counters, type))
        return totals

    def nest(totals, counts, outer):
        if not counts:
            return add_terms(totals, outer)
        inner = list(outer)
        with loops(b, counts[:1], totals, inner, choose_end(b, outer, counts[0])):
            totals[:] = guarded(b, inner, totals, lambda each: nest(each, counts[1:], inner))
        return totals

    counts = b.rng.choice([[40], [24], [3, 8], [6, 6], [2, 3, 5], [4]])
    totals = [b.scalar(type, public=b.chance(0.8)) for _ in range(b.rng.choice([1, 1, 2]))]
    totals = nest(totals, counts, counters)
    total = totals[0] if len(totals) == 1 else b.op(b.rng.choice(["addi", "subi"]), *totals)
    if b.chance(0.4):
        name = b.rng.choice(["addi", "addi", "muli", "shrsi", "maxsi", "andi"])
        total = b.op(name, total, b.rng.choice([3, 6]))
    return b.cast(total, Type(b.rng.choice([8, 32, 64])), b.chance(0.6)) if b.chance(0.3) else total


def weighted_sums(b):
    values, weights = vector(b, secret=True), vector(b, secret=False)
    type = Type(b.rng.choice([12, 16, 32, 32, 64]))
    if b.chance(0.4):
        b.offer(add_up(b, values, weights, [], type))
        return
    outputs = type.tensor(b.rng.choice([2, 5, 9]))
    zeros = b.temporary(f"arith.constant dense<0> : {outputs}", outputs)
    state, counters = [b.overwritable(zeros)], []
    with loops(b, outputs.shape, state, counters):
        total = b.cast(add_up(b, values, weights, counters, type), type, b.chance(0.5))
        text = f"tensor.insert {total} into {state[0]}[{counters[0][0]}] : {outputs}"
        state[0] = b.temporary(text, outputs)
    b.offer(state[0])


def accumulate(b):
    """Totals in an array, which the outermost loop adds to again and again."""
    values, weights = vector(b, secret=True), vector(b, secret=False)
    element = Type(b.rng.choice([16, 32, 64]))
    rounds, counts = b.rng.choice([9, 20, 40]), b.rng.choice([[], [4], [6], [2, 3], [12], [70]])
    strides = [0, *(math.prod(counts[i + 1 :]) for i in range(len(counts)))]
    type = element.tensor(math.prod(counts) + b.rng.choice([0, 0, 3]) + (not counts))

    def add_to_element(state):
        at = position(b, counters, type.size, strides if b.chance(0.9) else None)
        if len(counts) == 1 and type.size > counts[0] and b.chance(0.5):
            start = b.op("remui", public_index(b, counters[:1]), type.size - counts[0] + 1)
            at = b.op("addi", start, counters[1][0])
        if not counts and b.chance(0.7):
            at = b.op("remui", public_index(b, counters), type.size)
        # Now and then an element depends on another, and the loops cannot trade places.
        source = at if b.chance(0.9) else position(b, counters, type.size)
        old = b.temporary(f"tensor.extract {state[0]}[{source}] : {type}", element)
        added = b.rng.choice([term, term, term, add_up])(b, values, weights, counters, element)
        new = b.op("addi", old, b.cast(added, element))
        return [b.temporary(f"tensor.insert {new} into {state[0]}[{at}] : {type}", type)]

    state, counters = [b.overwritable(b.tensor(type))], []
    with loops(b, [rounds, *counts], state, counters, choose_end(b, [], rounds)):
        state[:] = guarded(b, counters, state, add_to_element)
    b.offer(state[0])


def any_table(b):
    return b.pick(lambda value: value.type.size >= min(SIZES)) or vector(b, secret=False)


def index(b, extent):
    """Mostly a secret word as it is stored, since a small table is packed only for that."""
    word = b.pick(lambda value: value.may_be_secret and value.type.width >= 7)
    if not word or b.chance(0.2):
        return b.index(extent)
    if word.type.shape:
        type = word.type
        at = listed([b.constant(INDEX, b.rng.randrange(n)) for n in type.shape])
        word = b.temporary(f"tensor.extract {word}[{at}] : {type}", type.element)
    return b.confined(b.cast(word, INDEX), extent)


def look_up(b):
    table = any_table(b)
    type = table.type
    if len(type.shape) == 1 or b.chance(0.4):
        at = listed([index(b, extent) for extent in type.shape])
        b.define(f"tensor.extract {table}[{at}] : {type}", type.element)
        return
    axis = b.rng.randrange(2)
    length = type.shape[1 - axis]
    count = b.rng.randint(2, length)
    offsets, sizes = [b.rng.randint(0, length - count)] * 2, [count] * 2
    offsets[axis], sizes[axis] = index(b, type.shape[axis]), 1
    row = type.tensor(count)
    where = f"[{listed(offsets)}] [{listed(sizes)}] [1, 1]"
    b.define(f"tensor.extract_slice {table}{where} : {type} to {row}", row)


def write(b, table):
    """A few elements of one row."""
    type = table.type
    row = index(b, type.shape[0])
    for _ in range(b.rng.randint(1, 2 * len(type.shape) - 1)):
        at = listed([row, *(b.constant(INDEX, b.rng.randrange(n)) for n in type.shape[1:])])
        value = b.scalar(type.element)
        if b.chance(0.3):
            old = b.temporary(f"tensor.extract {table}[{at}] : {type}", type.element)
            value = b.op("addi", old, value)
        table = b.temporary(
            f"tensor.insert {value} into {b.overwritable(table)}[{at}] : {type}", type
        )
    return table


def store(b):
    # A write to part of a row seldom gains by being packed.
    table = b.pick(lambda value: is_vector(value) and value.may_be_secret) or any_table(b)
    if b.chance(0.6):
        b.offer(write(b, table))
        return
    result = b.fresh(table.type)
    b.assign([result], f"scf.if {b.condition()} -> ({table.type}) {{")
    for closing in ("} else {", "}"):
        with b.region(closing=closing):
            b.line(f"scf.yield {typed([write(b, table) if b.chance(0.7) else table])}")
    b.offer(result)


STATEMENTS = {weighted_sums: 3, accumulate: 2, look_up: 2, store: 2}
