"""Statements on tensors and memrefs, linalg included."""

from dataclasses import replace

from fuzz.builder import INDEX, Type, listed, typed
from fuzz.scalars import CHEAP


def extract(b):
    tensor = b.any_tensor()
    type = tensor.type
    b.define(f"tensor.extract {tensor}[{b.indices(type)}] : {type}", type.element)


def insert(b):
    tensor = b.overwritable(b.any_tensor())
    type = tensor.type
    element = b.scalar(type.element)
    b.define(f"tensor.insert {element} into {tensor}[{b.indices(type)}] : {type}", type)


def elementwise(b):
    lhs = b.overwritable(b.any_tensor(widest=16))
    type = lhs.type
    rhs = b.overwritable(b.tensor(type))
    if b.chance(0.5):
        b.define(f"arith.{b.rng.choice(CHEAP)} {lhs}, {rhs} : {type}", type)
    elif b.chance(0.5):
        b.offer(b.select(b.condition(), lhs, rhs))
    else:
        flags = b.temporary(f"arith.cmpi slt, {lhs}, {rhs} : {type}", Type(1).tensor(*type.shape))
        b.define(f"arith.select {flags}, {rhs}, {lhs} : {flags.type}, {type}", type)


def choose_window(b, shape):
    """The text of a slice's offsets, sizes and strides; then its sizes, and its strides."""
    offsets, sizes, strides = [], [], []
    for extent in shape:
        strides.append(b.rng.choice([1, 1, 2]))
        sizes.append(b.rng.randint(1, (extent - 1) // strides[-1] + 1))
        places = extent - (sizes[-1] - 1) * strides[-1]
        offsets.append(b.index(places))
    return f"[{listed(offsets)}] {sizes} {strides}", sizes, strides


def tensor_slice(b):
    whole = b.any_tensor(least_rank=1)
    window, sizes, _ = choose_window(b, whole.type.shape)
    part = whole.type.tensor(*(sizes if b.chance(0.6) else [size for size in sizes if size > 1]))
    if b.chance(0.5):
        b.define(f"tensor.extract_slice {whole}{window} : {whole.type} to {part}", part)
    else:
        text = f"tensor.insert_slice {b.tensor(part)} into {b.overwritable(whole)}{window}"
        b.define(f"{text} : {part} into {whole.type}", whole.type)


def reshape(b):
    tensor = b.any_tensor(least_rank=1)
    flat = tensor.type.tensor(tensor.type.size)
    if len(tensor.type.shape) > 1:
        group = list(range(len(tensor.type.shape)))
        b.define(f"tensor.collapse_shape {tensor} [{group}] : {tensor.type} into {flat}", flat)
        return
    rows = b.rng.choice([n for n in range(1, flat.size + 1) if flat.size % n == 0])
    type = flat.tensor(rows, flat.size // rows)
    text = f"tensor.expand_shape {tensor} [[0, 1]] output_shape {list(type.shape)}"
    b.define(f"{text} : {flat} into {type}", type)


def pad(b):
    tensor = b.any_tensor(least_rank=1, widest=16)
    shape = tensor.type.shape
    low, high = ([b.rng.randint(0, 1) for _ in shape] for _ in range(2))
    type = tensor.type.tensor(*map(sum, zip(shape, low, high, strict=True)))
    filler, result = b.scalar(type.element), b.fresh(type)
    b.assign([result], f"tensor.pad {tensor} low{low} high{high} {{")
    with b.region(closing=f"}} : {tensor.type} to {type}"):
        b.line(f"^bb0({listed(f'{b.fresh(INDEX)}: index' for _ in shape)}):")
        b.line(f"tensor.yield {filler} : {filler.type}")
    b.offer(result)


def concatenate(b):
    first = b.any_tensor(least_rank=1, widest=16)
    axis = b.rng.randrange(len(first.type.shape))
    type = first.type.tensor(*(n * 2 if i == axis else n for i, n in enumerate(first.type.shape)))
    text = f"tensor.concat dim({axis}) {first}, {b.tensor(first.type)}"
    b.define(f"{text} : ({first.type}, {first.type}) -> {type}", type)


def scalar_body(b, parameters, type, terminator):
    """The region of a linalg op or the like, which holds a little arithmetic."""
    b.line(f"^bb0({listed(f'{each.name}: {each.type}' for each in parameters)}):")
    result = b.cast(parameters[0], type, b.chance(0.5))
    for operand in [*parameters[1:], b.scalar(type)][: b.rng.randint(1, 3)]:
        result = b.op(b.rng.choice(CHEAP), result, b.cast(operand, type))
    b.line(f"{terminator} {result} : {type}")


def generate(b):
    type = b.scalar_type(16).tensor(*(b.shape() or (3,)))
    result = b.fresh(type)
    b.assign([result], "tensor.generate {")
    with b.region(closing=f"}} : {type}"):
        scalar_body(b, [b.fresh(INDEX) for _ in type.shape], type.element, "tensor.yield")
    b.offer(result)


def generic(b):
    source = b.any_tensor(least_rank=1, widest=16)
    axes = range(len(source.type.shape))
    kept = b.rng.sample(axes, b.rng.randint(0, len(axes)))
    initial = b.tensor(b.scalar_type(16).tensor(*(source.type.shape[axis] for axis in kept)))
    initial = b.overwritable(initial)
    maps = listed(
        f"affine_map<({listed(f'd{i}' for i in axes)}) -> ({listed(f'd{i}' for i in results)})>"
        for results in (axes, kept)
    )
    iterators = listed('"parallel"' if axis in kept else '"reduction"' for axis in axes)
    unrolling = b.unrolling()
    result = b.fresh(initial.type)
    b.assign(
        [result],
        f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} "
        f"ins({typed([source])}) outs({typed([initial])}) "
        f"{'attrs = ' * bool(unrolling)}{unrolling} {{",
    )
    with b.region(closing=f"}} -> {initial.type}"):
        elements = [b.fresh(each.type.element) for each in (source, initial)]
        scalar_body(b, elements, initial.type.element, "linalg.yield")
    b.offer(result)


def named(b):
    if b.repeats > 4:
        return
    name, shapes = b.rng.choice(
        [
            ("matmul", [(1, 2), (2, 2), (1, 2)]),
            ("quantized_matmul", [(1, 2), (2, 1), (1, 1)]),
            ("matvec", [(2, 2), (2,), (2,)]),
            ("dot", [(3,), (3,), ()]),
            ("conv_1d", [(3,), (2,), (2,)]),
        ]
    )
    narrow, wide = b.scalar_type(4), b.scalar_type(8)
    inputs = [b.tensor(narrow.tensor(*shape)) for shape in shapes[:2]]
    if name == "quantized_matmul":
        wide = Type(max(wide.width, 2))
        inputs += [b.constant(Type(32), b.rng.randint(-3, 3)) for _ in range(2)]
    output = b.overwritable(b.tensor(wide.tensor(*shapes[2])))
    text = f"linalg.{name} {b.unrolling() * (name != 'matmul')} ins({typed(inputs)})"
    b.define(f"{text} outs({typed([output])}) -> {output.type}", output.type)


def transpose(b):
    source = b.any_tensor(least_rank=2)
    order = b.rng.sample(range(len(source.type.shape)), len(source.type.shape))
    type = source.type.tensor(*(source.type.shape[axis] for axis in order))
    blank = b.temporary(f"tensor.empty() : {type}", type)
    text = f"linalg.transpose ins({typed([source])}) outs({typed([blank])}) permutation = {order}"
    b.define(text, type)


def allocate(b):
    type = b.scalar_type(33).memref(*b.shape())
    if b.chance(0.3):
        name = b.symbol()
        b.top_level(f'memref.global "private" constant {name} : {type} = {b.dense(type)}')
        return b.define(f"memref.get_global {name} : {type}", type)
    if b.chance(0.2):
        name = b.symbol()
        b.top_level(f'memref.global "private" {name} : {type} = uninitialized')
        buffer = b.define(f"memref.get_global {name} : {type}", type)
    else:
        buffer = b.define(f"memref.alloc() : {type}", type)
    buffer.writable = True
    b.line(f"linalg.fill ins({typed([b.scalar(type.element)])}) outs({typed([buffer])})")
    return buffer


def any_memref(b, writable=False):
    def accepts(value):
        return value.type.container == "memref" and (value.writable or not writable)

    while not (memref := b.pick(accepts)):
        allocate(b)
    return memref


def load(b):
    memref = any_memref(b)
    type = memref.type
    b.define(f"memref.load {memref}[{b.indices(type)}] : {type}", type.element)


def store(b, memref=None):
    memref = memref or any_memref(b, writable=True)
    type = memref.type
    b.line(f"memref.store {b.scalar(type.element)}, {memref}[{b.indices(type)}] : {type}")


def update(b):
    """Reads an element and writes it back changed, as a histogram does."""
    memref = any_memref(b, writable=True)
    type = memref.type
    at = b.indices(type)
    old = b.temporary(f"memref.load {memref}[{at}] : {type}", type.element)
    new = b.op(b.rng.choice(["addi", "xori"]), old, b.scalar(type.element))
    b.line(f"memref.store {new}, {memref}[{at}] : {type}")


def subview(b):
    whole = any_memref(b)
    shape = whole.type.shape
    if whole.type.layout or not shape:
        return
    window, sizes, steps = choose_window(b, shape)
    strides = [step * whole.type.memref(*shape[i + 1 :]).size for i, step in enumerate(steps)]
    type = replace(whole.type.memref(*sizes), layout=f", strided<{strides}, offset: ?>")
    part = b.define(f"memref.subview {whole}{window} : {whole.type} to {type}", type)
    part.writable = whole.writable


def copy(b):
    source = any_memref(b)
    type = source.type.memref(*source.type.shape)
    target = b.define(f"memref.alloc() : {type}", type)
    target.writable = True
    b.line(f"memref.copy {source}, {target} : {source.type} to {type}")
    if source.writable and b.chance(0.5):
        store(b, target)
        b.line(f"memref.copy {target}, {source} : {type} to {source.type}")


def select_memref(b):
    first = any_memref(b)
    second = b.pick(lambda value: value.type == first.type and value is not first)
    if second:
        b.offer(b.select(b.condition(), first, second)).writable = (
            first.writable and second.writable
        )


STATEMENTS = {
    extract: 6,
    insert: 4,
    elementwise: 1.5,
    tensor_slice: 2,
    reshape: 0.7,
    pad: 0.5,
    concatenate: 0.4,
    generate: 0.4,
    generic: 1,
    named: 1,
    transpose: 0.4,
    allocate: 1,
    load: 4,
    store: 4,
    update: 2,
    subview: 1.5,
    copy: 1,
    select_memref: 1,
}
