"""Statements with regions: branches, loops and calls."""

import functools

from fuzz import arrays, scalars
from fuzz.builder import BIT, INDEX, PREDICATES, Type, draw_bits, listed, typed, types_of

COUNTER = Type(4)


def nested(rule):
    """Gives way to a plain statement where nesting would make the circuit large."""

    @functools.wraps(rule)
    def guarded(b):
        (rule if b.depth < 3 and b.repeats <= 4 else scalars.cheap)(b)

    return guarded


def body(b, types):
    b.fill(b.rng.randint(1, 3))
    return b.use_the_rest([b.value(type) for type in types])


def declare(values):
    return listed(f"{value.name}: {value.type}" for value in values)


def bind(parameters, values):
    return listed(f"{each.name} = {value}" for each, value in zip(parameters, values, strict=True))


def begin(b, types, text):
    results = [b.fresh(type) for type in types]
    b.assign(results, text)
    return results


def offer_all(b, values):
    for value in values:
        b.offer(value)


def assertion(b):
    """Mostly holds, so that calls get as far as the later ones."""
    public = b.chance(0.3)
    differs = b.op("cmpi ne", b.scalar(Type(2), public), b.rng.randrange(4))
    holds = b.op("ori", differs, b.condition(public)) if b.chance(0.5) else differs
    b.check(holds, f"check {len(b.checks) + 1}")


@nested
def guarded_assertion(b):
    """A branch compares a value much as its check does, which the compiler may then prove."""
    value = b.scalar(b.scalar_type(16))
    limit, usual = draw_bits(b.rng, value.type.width), b.rng.choice(PREDICATES)

    def compare():
        wider = b.cast(value, Type(value.type.width + b.rng.choice([0, 0, 3])), b.chance(0.5))
        moved = b.op("addi", wider, b.rng.choice([0, 0, 0, 0, 1, -1]))
        predicate = usual if b.chance(0.85) else b.rng.choice(PREDICATES)
        return b.op(f"cmpi {predicate}", moved, limit + b.rng.randint(-1, 1))

    b.line(f"scf.if {compare()} {{")
    with b.region():
        for _ in range(b.rng.randint(1, 2)):
            b.check(compare(), f"check {len(b.checks) + 1}")


def has_tight_bound(b):
    return b.checks is not None and b.chance(0.5)


def check_bound(b, counter, first, step):
    """In a round of a loop whose bound is 2."""
    with b.only(b.oracle):
        b.check(b.op("cmpi slt", b.op("subi", counter, first), 2 * step))


@nested
def conditional(b):
    types = b.some_types() if b.chance(0.75) else []
    condition = b.condition(public=b.chance(0.4))
    results = begin(b, types, f"scf.if {condition} -> ({listed(types)}) {{")
    for closing in ("} else {", "}"):
        with b.region(closing=closing):
            if not types:
                arrays.store(b)
            b.line(f"scf.yield {typed(body(b, types))}")
    offer_all(b, results)


@nested
def switch(b):
    types = b.some_types(2)
    value = scalars.small_index(b)
    results = begin(b, types, f"scf.index_switch {value} -> {listed(types)}")
    for label in [*(f"case {n}" for n in b.rng.sample(range(4), b.rng.randint(1, 3))), "default"]:
        b.line(f"{label} {{")
        with b.region():
            b.line(f"scf.yield {typed(body(b, types))}")
    offer_all(b, results)


def carry(b):
    initial = [b.value(type) for type in b.some_types()]
    return initial, [b.fresh(value.type) for value in initial]


def next_values(b, carried):
    """What a round yields, which mostly depends on what it was given."""
    values = body(b, [each.type for each in carried])
    for i, old in enumerate(carried):
        if not old.type.container and b.chance(0.5):
            values[i] = b.op(b.rng.choice(["addi", "xori", "subi"]), old, values[i])
    return values


@nested
def counted_loop(b):
    kind = b.rng.choice(["constant", "constant", "public", "secret"])
    type = b.rng.choice([INDEX, INDEX, Type(8)])
    start, step = b.rng.randint(-1, 1), b.rng.choice([1, 1, 2])
    attributes = b.unrolling()
    if kind == "constant":
        upper = b.constant(type, start + b.rng.randint(0, 4) * step - b.rng.randrange(step))
    else:
        upper = b.cast(b.scalar(Type(2), public=kind == "public"), type)
        if kind == "secret":
            attributes = b.rng.choice([attributes, "{max_iter = 4}", "{lower = -1, upper = 3}"])
    is_tight = kind == "secret" and has_tight_bound(b)
    attributes = "{max_iter = 2}" if is_tight else attributes
    bounds = f"{b.constant(type, start)} to {upper} step {b.constant(type, step)}"
    initial, carried = carry(b)
    counter = b.fresh(type, may_be_secret=False)
    types = [each.type for each in carried]
    results = begin(
        b,
        types,
        f"scf.for {counter.name} = {bounds} iter_args({bind(carried, initial)}) "
        f"-> ({listed(types)}) : {type} {{",
    )
    with b.region(counter, *carried, repeats=3, closing=f"}} {attributes}"):
        if is_tight:
            check_bound(b, counter, start, step)
        b.line(f"scf.yield {typed(next_values(b, carried))}")
    offer_all(b, results)


def long_loop(b):
    """Long enough to stay rolled by itself, with groups of rounds in its body."""
    if b.depth > 0:
        return
    type = b.scalar_type(3)
    rounds = b.rng.randint(700, 1500)
    initial, operand = b.scalar(type), b.scalar(type)
    counter, carried = b.fresh(INDEX), b.fresh(type)
    (result,) = begin(
        b,
        [type],
        f"affine.for {counter} = 0 to {rounds} iter_args({carried} = {initial}) -> {type} {{",
    )
    with b.region():
        mixed = b.op("xori", carried, b.cast(b.op("remui", counter, 7), type))
        b.line(f"affine.yield {typed([b.op('addi', mixed, operand)])}")
    b.offer(result)


@nested
def affine_nest(b):
    """A triangular pair of loops, with an affine.if inside."""
    type = b.scalar_type(16)
    outer, inner = (b.fresh(INDEX, may_be_secret=False) for _ in range(2))
    first, second, total, subtotal, chosen = (b.fresh(type) for _ in range(5))
    initial = b.scalar(type)
    b.assign([total], f"affine.for {outer} = 0 to 3 iter_args({first} = {initial}) -> {type} {{")
    with b.region(outer, closing=f"}} {b.unrolling()}"):
        bound = f"affine_map<(i) -> (3 - i)>({outer})"
        text = f"affine.for {inner} = 0 to {bound} iter_args({second} = {first}) -> {type} {{"
        b.assign([subtotal], text)
        with b.region(inner, second, repeats=5):
            test = b.rng.choice(["j - i >= 0", "i + j - 1 == 0", "(i + j) mod 2 == 0"])
            text = f"affine.if affine_set<(i, j) : ({test})>({outer}, {inner}) -> {type} {{"
            b.assign([chosen], text)
            with b.region(closing="} else {"):
                b.line(f"affine.yield {typed(next_values(b, [second]))}")
            with b.region():
                b.line(f"affine.yield {typed([second])}")
            b.line(f"affine.yield {typed([chosen])}")
        b.line(f"affine.yield {typed([subtotal])}")
    b.offer(total)


@nested
def while_loop(b):
    """Counts up to 3, from a constant, public or secret start, and may stop on data."""
    start = b.rng.choice(["constant", "constant", "public", "secret"])
    first = b.constant(COUNTER, b.rng.randint(0, 1))
    if start != "constant":
        first = b.cast(b.scalar(Type(2), public=start == "public"), COUNTER)
    stops_on_data = b.chance(0.6)
    attributes = "{max_iter = 3}" if start == "secret" or b.chance(0.3) else b.unrolling()
    is_tight = has_tight_bound(b)
    attributes = "{max_iter = 2}" if is_tight else attributes

    initial, tested = carry(b)
    initial, tested = [first, *initial], [b.fresh(COUNTER), *tested]
    passed = [b.fresh(each.type) for each in tested]
    signature = f"({types_of(tested)}) -> ({types_of(tested)})"
    types = [each.type for each in tested]
    results = begin(b, types, f"scf.while ({bind(tested, initial)}) : {signature} {{")
    with b.region(*tested, repeats=3, closing="} do {"):
        b.fill(b.rng.randint(0, 1))
        condition = b.op("cmpi ult", tested[0], 3)
        if stops_on_data:
            condition = b.op("andi", condition, b.condition())
        b.line(f"scf.condition({condition}) {typed(tested)}")
    with b.region(*passed, repeats=3, closing=f"}} {'attributes ' * bool(attributes)}{attributes}"):
        b.line(f"^bb0({declare(passed)}):")
        if is_tight:
            check_bound(b, passed[0], first, 1)
        values = next_values(b, passed[1:])
        b.line(f"scf.yield {typed([b.op('addi', passed[0], 1), *values])}")
    offer_all(b, results)


@nested
def parallel(b):
    type = b.scalar_type(16)
    counter = b.fresh(INDEX, may_be_secret=False)
    lower, upper, step = (b.constant(INDEX, n) for n in (0, b.rng.randint(1, 3), 1))
    text = f"scf.parallel ({counter}) = ({lower}) to ({upper}) step ({step})"
    (result,) = begin(b, [type], f"{text} init ({b.scalar(type)}) -> {type} {{")
    with b.region(counter, repeats=3):
        arrays.extract(b)
        b.line(f"scf.reduce({typed([b.scalar(type)])}) {{")
        with b.region():
            lhs, rhs = b.fresh(type), b.fresh(type)
            b.line(f"^bb0({declare([lhs, rhs])}):")
            combined = b.op(b.rng.choice(["addi", "xori", "maxsi"]), lhs, rhs)
            b.line(f"scf.reduce.return {typed([combined])}")
    b.offer(result)


def jump(label, values):
    return f"{label}({typed(values)})" if values else label


@nested
def blocks(b):
    """A `cf` loop with an early exit, or a switch whose first case falls through."""
    type = b.scalar_type(16)
    head, middle, other, done = (f"^bb{next(b.counter)}" for _ in range(4))
    carried, returned = b.fresh(type), b.fresh(type)
    (result,) = begin(b, [type], f"scf.execute_region -> {type} {{")
    with b.region():
        initial = b.scalar(type)
        if b.chance(0.5):
            counter = b.fresh(COUNTER)
            b.line(f"cf.br {jump(head, [b.constant(COUNTER, 0), initial])}")
            b.line(f"{head}({declare([counter, carried])}):")
            more = b.op("cmpi ult", counter, 3)
            b.line(f"cf.cond_br {more}, {middle}, {jump(done, [carried])}")
            b.line(f"{middle}:")
            with b.region(counter, carried, repeats=3, closing=""):
                (value,) = next_values(b, [carried])
                b.line(f"cf.cond_br {b.condition()}, {jump(done, [value])}, {other}")
                b.line(f"{other}:")
                b.line(f"cf.br {jump(head, [b.op('addi', counter, 1), carried])}")
        else:
            cases = f"default: {jump(done, [initial])}, 1: {head}, 2: {jump(other, [initial])}"
            b.line(f"cf.switch {typed([b.scalar(Type(3))])}, [{cases}]")
            for label, parameters, target in ((head, [], other), (other, [carried], done)):
                b.line(f"{label}({declare(parameters)}):")
                with b.region(*parameters, closing=""):
                    b.line(f"cf.br {jump(target, body(b, [type]))}")
        b.line(f"{done}({declare([returned])}):")
        b.line(f"scf.yield {typed([returned])}")
    b.offer(result)


@nested
def call(b):
    name = b.symbol()
    parameters = [b.fresh(type) for type in b.some_types()]
    buffers = [arrays.any_memref(b, writable=True) for _ in range(b.rng.choice([0, 0, 1, 2]))]
    views = [b.fresh(buffer.type, writable=True) for buffer in buffers]
    types = b.some_types(2)
    attributes = "attributes {no_inline} " * b.chance(0.6)
    signature = f"({declare(parameters + views)}) -> ({listed(types)})"
    with b.function(parameters + views):
        b.line(f"func.func private {name}{signature} {attributes}{{")
        with b.region(repeats=2, closing=""):
            b.line(f"return {typed(body(b, types))}")
    for _ in range(b.rng.randint(1, 3)):
        arguments = [b.value(each.type) for each in parameters] + buffers
        text = (
            f"func.call {name}({listed(arguments)}) : ({types_of(arguments)}) -> ({listed(types)})"
        )
        offer_all(b, begin(b, types, text))


@nested
def secret_generic(b):
    type = b.scalar_type()
    concealed, result = b.fresh(BIT), b.fresh(type)
    with b.only(b.subject):
        b.assign([concealed], "secret.generic() {")
    with b.only(b.oracle):
        b.assign([result], f"scf.execute_region -> {type} {{")
    with b.region(closing=""):
        yielded = typed(body(b, [type]))
    with b.only(b.subject):
        b.line(f"secret.yield {yielded} }} -> !secret.secret<{type}>")
        b.assign([result], f"secret.reveal {concealed} : !secret.secret<{type}> -> {type}")
    with b.only(b.oracle):
        b.line(f"scf.yield {yielded} }}")
    b.offer(result)


STATEMENTS = {
    conditional: 6,
    switch: 1,
    counted_loop: 6,
    long_loop: 0.2,
    affine_nest: 1,
    while_loop: 3,
    parallel: 0.5,
    blocks: 1.5,
    call: 2.5,
    secret_generic: 0.5,
}
CHECKS = {assertion: 22, guarded_assertion: 8, conditional: 12, while_loop: 8, call: 8}
