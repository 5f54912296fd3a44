"""Statements on dynamic types, byte views, vectors and memrefs that pass through control."""

from fuzz import arrays, control
from fuzz.builder import INDEX, Type, listed, typed, types_of
from fuzz.scalars import CHEAP


def opened(type):
    """The type with every size left open."""
    return f"{type.container}<{'?x' * len(type.shape)}{type.element}>"


def dynamic_tensor(b):
    """Works on two tensors under a dynamic type, inside a function."""
    lhs = b.overwritable(b.any_tensor(least_rank=1, widest=16))
    type, open_type, name = lhs.type, opened(lhs.type), b.symbol()
    operands = [
        b.temporary(f"tensor.cast {each} : {type} to {open_type}", type)
        for each in (lhs, b.overwritable(b.tensor(type)))
    ]
    operands.append(b.scalar(type.element))
    first, second, element = b.fresh(type), b.fresh(type), b.fresh(type.element)
    with b.function([element]):
        parameters = f"{first}: {open_type}, {second}: {open_type}, {element}: {element.type}"
        attributes = "attributes {no_inline} " * b.chance(0.5)
        b.line(f"func.func private {name}({parameters}) -> {open_type} {attributes}{{")
        mixed = b.temporary(f"arith.{b.rng.choice(CHEAP)} {first}, {second} : {open_type}", type)
        sizes = [
            b.temporary(f"tensor.dim {first}, {b.constant(INDEX, axis)} : {open_type}", INDEX)
            for axis in range(len(type.shape))
        ]
        last = listed([b.op("subi", size, 1) for size in sizes])
        changed = b.temporary(f"tensor.insert {element} into {mixed}[{last}] : {open_type}", type)
        b.line(f"return {changed} : {open_type}")
    signature = f"({open_type}, {open_type}, {type.element}) -> {open_type}"
    result = b.temporary(f"func.call {name}({listed(operands)}) : {signature}", type)
    b.define(f"tensor.cast {result} : {open_type} to {type}", type)


def byte_view(b):
    """Two views of one arena, which overlap."""
    arena = b.define("memref.alloc() : memref<8xi8>", Type(8).memref(8))
    arena.writable = True
    b.line(f"linalg.fill ins({typed([b.scalar(Type(8))])}) outs({typed([arena])})")
    for width in (b.rng.choice([8, 16]), b.rng.choice([16, 32])):
        count = b.rng.randint(1, 32 // width)
        shift = b.op("muli", b.cast(b.scalar(Type(1)), INDEX), width // 8)
        type = Type(width).memref(count)
        view = b.temporary(f"memref.view {arena}[{shift}][] : {arena.type} to {type}", type)
        arrays.store(b, view)
        b.define(f"memref.load {view}[{b.indices(type)}] : {type}", type.element)


def vector_update(b):
    # Upstream packs the lanes of a narrower vector, unlike a memref's elements.
    type = Type(8).memref(4)
    memref = filled(b, type)
    vector = "vector<2xi8>"
    places = [f"{memref}[{b.rng.randint(0, 2)}] : {type}, {vector}" for _ in range(3)]
    lhs, rhs = (b.temporary(f"affine.vector_load {place}", type) for place in places[:2])
    mixed = b.temporary(f"arith.{b.rng.choice(CHEAP)} {lhs}, {rhs} : {vector}", type)
    b.line(f"affine.vector_store {mixed}, {places[2]}")


def filled(b, type):
    buffer = b.define(f"memref.alloc() : {type}", type)
    buffer.writable = True
    b.line(f"linalg.fill ins({typed([b.scalar(type.element)])}) outs({typed([buffer])})")
    arrays.store(b, buffer)
    return buffer


def stir(b, source, target):
    at = b.indices(source.type)
    old = b.temporary(f"memref.load {source}[{at}] : {source.type}", source.type.element)
    new = b.op(b.rng.choice(["addi", "xori"]), old, b.scalar(old.type))
    b.line(f"memref.store {new}, {target}[{b.indices(target.type)}] : {target.type}")


def public_count(b, bits):
    return b.cast(b.scalar(Type(bits), public=True), INDEX)


def begin_loop(b, counter, count, carried, initial):
    bounds = f"{b.constant(INDEX, 0)} to {count} step {b.constant(INDEX, 1)}"
    text = f"scf.for {counter.name} = {bounds} iter_args({control.bind(carried, initial)})"
    return control.begin(b, [each.type for each in carried], f"{text} -> ({types_of(carried)}) {{")


@control.nested
def moving_memrefs(b):
    """A loop that swaps two buffers, or replaces one by a new one."""
    type = b.scalar_type(8).memref(*b.rng.choice([(), (2,), (3,), (2, 2)]))
    initial = [filled(b, type) for _ in range(2)]
    front, back = (b.fresh(type, writable=True) for _ in range(2))
    count = public_count(b, 2) if b.chance(0.7) else b.constant(INDEX, 3)
    results = begin_loop(b, b.fresh(INDEX), count, [front, back], initial)
    with b.region(front, back, repeats=3, closing=f"}} {b.unrolling()}"):
        stir(b, front, back)
        b.fill(b.rng.randint(0, 1))
        other = filled(b, type) if b.chance(0.5) else front
        stir(b, back, other)
        if b.chance(0.3):
            other = b.select(b.condition(), other, front)
        b.line(f"scf.yield {typed([back, other])}")
    for result in results:
        b.offer(result).writable = True


@control.nested
def branch_between_memrefs(b):
    """A public branch that is worth keeping, since it holds a loop."""
    type = b.scalar_type(8).memref(*b.rng.choice([(), (2,), (3,)]))
    outside = [filled(b, type) for _ in range(2)]
    (result,) = control.begin(b, [type], f"scf.if {b.condition(public=True)} -> {type} {{")
    for closing in ("} else {", "}"):
        with b.region(closing=closing):
            chosen = b.rng.choice(outside) if b.chance(0.5) else filled(b, type)
            bounds = f"{b.constant(INDEX, 0)} to {public_count(b, 2)} step {b.constant(INDEX, 1)}"
            b.line(f"scf.for {b.fresh(INDEX)} = {bounds} {{")
            with b.region(repeats=3):
                stir(b, chosen, chosen)
            b.line(f"scf.yield {typed([chosen])}")
    b.offer(result).writable = True


def grouped_loop(b):
    """Up to 31 rounds, chosen at run time, as an scf.for or as `cf` branches."""
    if b.depth > 0:
        return
    type = b.scalar_type(4)
    table = b.tensor(type.tensor(4))
    count, initial = public_count(b, 5), b.scalar(type)
    counter, carried = b.fresh(INDEX, may_be_secret=False), b.fresh(type)

    def advance():
        read = f"tensor.extract {table}[{b.op('remui', counter, 4)}] : {table.type}"
        mixed = b.op("xori", carried, b.cast(counter, type))
        return b.op("addi", mixed, b.temporary(read, type))

    if b.chance(0.5):
        (result,) = begin_loop(b, counter, count, [carried], [initial])
        with b.region():
            b.line(f"scf.yield {typed([advance()])}")
        b.offer(result)
        return
    head, body, done = (f"^bb{next(b.counter)}" for _ in range(3))
    (result,) = control.begin(b, [type], f"scf.execute_region -> {type} {{")
    with b.region():
        b.line(f"cf.br {control.jump(head, [b.constant(INDEX, 0), initial])}")
        b.line(f"{head}({control.declare([counter, carried])}):")
        test, targets = b.rng.choice([("ult", [body, done]), ("uge", [done, body])])
        b.line(f"cf.cond_br {b.op(f'cmpi {test}', counter, count)}, {listed(targets)}")
        b.line(f"{body}:")
        b.line(f"cf.br {control.jump(head, [b.op('addi', counter, 1), advance()])}")
        b.line(f"{done}:")
        b.line(f"scf.yield {typed([carried])}")
    b.offer(result)


@control.nested
def sweep(b):
    """A rolled loop that moves along a tensor, and reads near where it writes."""
    type = b.scalar_type(4).tensor(9)
    stride = b.rng.choice([1, 2, -1, -2])
    counter, carried = b.fresh(INDEX, may_be_secret=False), b.fresh(type)
    initial = b.overwritable(b.tensor(type))
    (result,) = begin_loop(b, counter, b.constant(INDEX, 4), [carried], [initial])

    def nearby():
        start = b.rng.randint(0, 2) + (6 if stride < 0 else 0)
        return b.op("addi", b.op("muli", counter, stride), start)

    with b.region(repeats=4, closing=f"}} {{scytale.unroll = {b.rng.randint(1, 2)}}}"):
        for _ in range(b.rng.randint(1, 2)):
            old = b.temporary(f"tensor.extract {carried}[{nearby()}] : {type}", type.element)
            new = b.op("addi", old, b.scalar(old.type))
            carried = b.temporary(f"tensor.insert {new} into {carried}[{nearby()}] : {type}", type)
        b.line(f"scf.yield {typed([carried])}")
    b.offer(result)


def flat_index(b):
    """An access at `row * k + column`, as C has it."""
    wide = b.rng.choice([Type(3), Type(4), Type(8), INDEX])
    row, column = (b.cast(b.scalar(Type(b.rng.randint(1, 2))), wide) for _ in range(2))
    if b.chance(0.5):
        scaled = b.op("muli", row, b.rng.randint(1, 4))
    else:
        scaled = b.op("shli", row, b.rng.randint(1, 2))
    at = b.cast(b.op("addi", scaled, column), INDEX)
    type = b.scalar_type(4).tensor(16)
    table = b.overwritable(b.temporary(f"arith.constant {b.dense(type)} : {type}", type))
    if b.chance(0.5):
        b.define(f"tensor.extract {table}[{at}] : {type}", type.element)
    else:
        b.define(f"tensor.insert {b.scalar(type.element)} into {table}[{at}] : {type}", type)


@control.nested
def indirect_call(b):
    type = b.scalar_type(8)
    signature = f"({type}) -> {type}"
    callees = []
    for _ in range(2):
        name, parameter = b.symbol(), b.fresh(type)
        with b.function([parameter]):
            b.line(f"func.func private {name}({control.declare([parameter])}) -> {type} {{")
            b.line(f"return {typed([b.op(b.rng.choice(CHEAP), parameter, b.constant(type))])}")
        callees.append(b.temporary(f"func.constant {name} : {signature}", type))
    chosen = b.temporary(f"arith.select {b.condition()}, {listed(callees)} : {signature}", type)
    b.define(f"func.call_indirect {chosen}({b.scalar(type)}) : {signature}", type)


STATEMENTS = {
    dynamic_tensor: 1,
    byte_view: 0.6,
    vector_update: 0.4,
    moving_memrefs: 1.2,
    branch_between_memrefs: 1,
    grouped_loop: 0.7,
    sweep: 1.2,
    flat_index: 1.2,
    indirect_call: 0.5,
}
