"""Statements on scalars: arith, math, index and affine expressions, and HEIR's gates."""

from fuzz.builder import BIT, INDEX, PREDICATES, Type, listed

CHEAP = ["addi", "subi", "andi", "ori", "xori", "minui", "minsi", "maxui", "maxsi"]
DIVISIONS = ["divui", "divsi", "remui", "remsi", "ceildivui", "ceildivsi", "floordivsi"]


def operands(b, widest_secret):
    """Two scalars. Wide ones are mostly public or extended, since they take long to compile."""
    type = b.scalar_type()
    if b.wide_ops and b.repeats == 1:
        b.wide_ops -= 1
        type = Type(max(width for width in b.widths if width <= 64))
        return b.scalar(type), b.scalar(type)
    if type.width <= widest_secret:
        return b.scalar(type), b.scalar(type)
    if type.width > 16 or b.chance(0.5):
        return b.scalar(type, public=True), b.scalar(type, public=True)
    narrow = b.scalar_type(widest_secret)
    return tuple(b.cast(b.scalar(narrow), type, b.chance(0.5)) for _ in range(2))


def cheap(b):
    type = b.scalar_type()
    b.offer(b.op(b.rng.choice(CHEAP), b.scalar(type), b.scalar(type)))


def multiply(b):
    lhs, rhs = operands(b, 6)
    product = b.op("muli", lhs, rhs)
    b.offer(b.op("addi", product, b.scalar(lhs.type)) if b.chance(0.4) else product)


def extended(b):
    name = b.rng.choice(["addui_extended", "mului_extended", "mulsi_extended"])
    lhs, rhs = operands(b, 64 if name == "addui_extended" else 5)
    high = BIT if name == "addui_extended" else lhs.type
    results = [b.fresh(type, lhs.may_be_secret or rhs.may_be_secret) for type in (lhs.type, high)]
    carry = ", i1" if name == "addui_extended" else ""
    b.assign(results, f"arith.{name} {lhs}, {rhs} : {lhs.type}{carry}")
    for result in results:
        b.offer(result)


def divide(b):
    name = b.rng.choice(DIVISIONS)
    lhs, rhs = operands(b, 5)
    with b.only(b.subject):
        result = b.offer(b.op(name, lhs, rhs))
    with b.only(b.oracle):
        # With two more bits, MIN/-1 does not overflow until it is truncated.
        wide = Type(lhs.type.width + 2)
        dividend, divisor = (b.cast(each, wide, name.endswith("si")) for each in (lhs, rhs))
        by_zero = b.op("cmpi eq", rhs, 0)
        exact = b.op(name, dividend, b.select(by_zero, b.constant(wide, 1), divisor))
        chosen = lhs if name.startswith("rem") else b.constant(lhs.type, -1)
        b.select(by_zero, chosen, b.cast(exact, lhs.type), result)


def shift(b):
    name = b.rng.choice(["shli", "shrui", "shrsi"])
    lhs, amount = operands(b, 12)
    width = lhs.type.width
    if b.chance(0.5):
        lhs, amount = b.scalar(lhs.type), b.constant(lhs.type, b.rng.randint(0, width))
    elif b.chance(0.5):
        amount = b.op("andi", amount, (1 << width.bit_length()) - 1)
    with b.only(b.subject):
        result = b.offer(b.op(name, lhs, amount))
    with b.only(b.oracle):
        emptied = b.op(name, lhs, width - 1) if name == "shrsi" else b.constant(lhs.type, 0)
        b.select(b.op("cmpi uge", amount, width), emptied, b.op(name, lhs, amount), result)


def wide(b):
    b.rng.choice([multiply, multiply, extended, divide, divide, shift])(b)


def compare(b):
    b.offer(b.condition())


def select(b):
    type = b.scalar_type()
    condition, if_false = b.condition(), b.scalar(type)
    if_true = b.op("addi", if_false, b.scalar(type)) if b.chance(0.3) else b.scalar(type)
    choices = b.rng.sample([if_true, if_false], 2)
    b.define(f"arith.select {condition}, {listed(choices)} : {type}", type, condition, *choices)


def unary(b):
    value = b.scalar(b.scalar_type(16))
    name = b.rng.choice(["absi", "ctpop", "ctlz", "cttz"])
    b.define(f"math.{name} {value} : {value.type}", value.type, value)


def power(b):
    type = Type(b.rng.choice([3, 4]))
    base, exponent = b.scalar(type), b.scalar(type)
    with b.only(b.subject):
        result = b.define(f"math.ipowi {base}, {exponent} : {type}", type, base, exponent)
    with b.only(b.oracle):
        # Zero to a negative power is 0, as two's is.
        is_undefined = b.op("andi", b.op("cmpi eq", base, 0), b.op("cmpi slt", exponent, 0))
        base = b.select(is_undefined, b.constant(type, 2), base)
        b.temporary(f"math.ipowi {base}, {exponent} : {type}", type, result)


def small_index(b):
    return b.cast(b.scalar(b.scalar_type(4)), INDEX, b.chance(0.3))


def index_arithmetic(b):
    lhs, rhs = small_index(b), small_index(b)
    if b.chance(0.25):
        b.define(f"index.cmp {b.rng.choice(PREDICATES)}({lhs}, {rhs})", BIT, lhs, rhs)
        return
    name = b.rng.choice(["add", "sub", "and", "or", "xor", "mins", "minu", "maxs", "maxu"])
    if b.chance(0.4):
        name = b.rng.choice(["mul", "divs", "rems", "ceildivs", "floordivs", "shl", "shrs", "shru"])
        rhs = b.constant(INDEX, b.rng.randint(1, 5))
    result = b.temporary(f"index.{name} {lhs}, {rhs}", INDEX)
    type = b.scalar_type(16)
    b.define(f"index.casts {result} : index to {type}", type, lhs, rhs)


def affine_expression(b):
    """In a function of its own, where any index is a valid symbol."""
    name, k = b.symbol(), b.rng.randint(2, 5)
    terms = [f"s0 * {k} - s1", f"(s0 + s1) mod {k}", f"s0 floordiv {k}", f"s1 ceildiv {k} + 1"]
    op, count = b.rng.choice([("apply", 1), ("min", 2), ("max", 2)])
    results = listed(b.rng.sample(terms, count))
    b.top_level(
        f"func.func private {name}(%a: index, %b: index) -> index {{\n"
        f"  %r = affine.{op} affine_map<()[s0, s1] -> ({results})>()[%a, %b]\n"
        "  return %r : index\n}"
    )
    lhs, rhs = small_index(b), small_index(b)
    result = b.temporary(f"func.call {name}({lhs}, {rhs}) : (index, index) -> index", INDEX)
    b.offer(b.cast(result, b.scalar_type(16)))


def truth_table(b):
    inputs = [b.scalar(BIT) for _ in range(b.rng.randint(1, 4))]
    rows = 1 << len(inputs)
    table = b.rng.getrandbits(rows)
    with b.only(b.subject):
        text = f"comb.truth_table {listed(inputs)} -> {table} : ui{rows}"
        result = b.define(text, BIT, *inputs)
    with b.only(b.oracle):
        word = Type(32)
        row = b.constant(word, 0)
        for bit in inputs:
            row = b.op("ori", b.op("shli", row, 1), b.cast(bit, word))
        shifted = b.op("shrui", b.constant(word, table), row)
        b.temporary(f"arith.trunci {shifted} : i32 to i1", BIT, result)


STATEMENTS = {
    cheap: 14,
    multiply: 4,
    extended: 1.5,
    divide: 3,
    shift: 4,
    compare: 3,
    select: 4,
    unary: 2,
    power: 0.3,
    index_arithmetic: 1,
    affine_expression: 0.6,
    truth_table: 1,
}
