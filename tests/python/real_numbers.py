"""Programs of single ops on floats, their inputs, and what NumPy makes of those."""

import itertools
import math
from fractions import Fraction

import numpy as np

from scytale import Runner

FLOATS = {16: np.float16, 32: np.float32, 64: np.float64}


def run(program, calls):
    runner = Runner(program.parameters, simulate=True)
    return list(runner.map(program, calls, unsigned=True))


def as_floats(bits, width):
    return np.array(bits, dtype=f"u{width // 8}").view(FLOATS[width])


def as_bits(floats):
    return floats.view(f"u{floats.itemsize}").tolist()


def float_program(width, lines, secret="abc"):
    """Each line is a result's type, and an op on the floats %a, %b and %c, whose type is T.

    The ports are integers, so that a test sees every bit.
    """
    names = [name for name in "abc" if any(f"%{name}" in line for _, line in lines)]
    ports = [f"%i{name}: i{width} {'{secret.secret}' * (name in secret)}" for name in names]
    body = [f"%{name} = arith.bitcast %i{name} : i{width} to T" for name in names]
    types = [kind.replace("T", f"f{width}").replace("f", "i") for kind, _ in lines]
    for number, ((kind, line), bits) in enumerate(zip(lines, types, strict=True)):
        body += line.replace("%r", f"%r{number}").split(";")
        body.append(f"%bits{number} = arith.bitcast %r{number} : {kind} to {bits}")
    results = ", ".join(f"%bits{number}" for number in range(len(lines)))
    body.append(f"return {results} : {', '.join(types)}")
    text = f"func.func @main({', '.join(ports)}) -> ({', '.join(types)}) {{\n"
    return (text + "\n".join(body) + "\n}\n").replace("T", f"f{width}")


def corners(width):
    """Zeros, subnormals, the ends of the normal range, halves, infinities and NaNs."""
    info = np.finfo(FLOATS[width])
    one, top = 1 << info.nmant, (1 << info.nexp) - 1
    bias = top // 2
    magnitudes = [0, 1, 3, one - 1, one, one + 1, top * one - 1, top * one, top * one + 1]
    magnitudes += [(bias - 1) * one, bias * one - 1, bias * one, bias * one + one // 2]
    magnitudes += [(bias + info.nmant) * one - 1, top * one + one // 2]
    return magnitudes + [bits | 1 << (width - 1) for bits in magnitudes]


def draw(random, width, exponent=None):
    """Runs of ones and zeros make ties and long carries, which uniform bits seldom do."""
    info = np.finfo(FLOATS[width])
    top = (1 << info.nexp) - 1
    if exponent is None:
        exponent = random.choice([0, random.randrange(top), top // 2 + random.randrange(-3, 30)])
    fraction = random.getrandbits(info.nmant) * random.getrandbits(1)
    for _ in range(random.randrange(3)):
        fraction ^= (1 << random.randrange(info.nmant + 1)) - 1
    if random.random() < 0.3:
        fraction &= -1 << random.randrange(info.nmant)
    exponent = min(max(exponent, 0), top - 1)
    return random.getrandbits(1) << (width - 1) | exponent << info.nmant | fraction


def operands(random, width, arity, count):
    """Corners, and operands that cancel, underflow or overflow together."""
    info = np.finfo(FLOATS[width])
    top = (1 << info.nexp) - 1
    rows = list(itertools.product(corners(width), repeat=arity))
    rows = random.sample(rows, min(len(rows), max(count, len(corners(width)))))
    for _ in range(count):
        a = draw(random, width)
        field = a >> info.nmant & top
        near = random.choice([1, 2, info.nmant + 4])
        partner = random.choice(
            [field, field, top // 2 - field, top + top // 2 - field, field + top // 2, None]
        )
        b = draw(random, width, partner and partner + random.randint(-near, near))
        if random.random() < 0.1:
            b = a ^ random.getrandbits(1) << (width - 1) ^ random.getrandbits(3)
        with np.errstate(all="ignore"):
            (product,) = as_bits(-as_floats([a], width) * as_floats([b], width))
        reach = random.choice([2, 3 * info.nmant])
        c = draw(random, width, (product >> info.nmant & top) + random.randint(-reach, reach))
        rows.append((a, b, random.choice([c, c, product, draw(random, width)]))[:arity])
    return rows


def nearest(value, dtype):
    """A fraction as a float, rounded once."""
    info = np.finfo(dtype)
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    exponent -= abs(value) < Fraction(2) ** exponent
    place = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    rounded = abs(round(value / place) * place)
    magnitude = dtype(math.inf if rounded >= 2**info.maxexp else float(rounded))
    return -magnitude if value < 0 else magnitude


def fused(a, b, c):
    def one(x, y, z):
        if not (np.isfinite(x) and np.isfinite(y)):
            return x * y + z
        if not np.isfinite(z):
            return z
        exact = Fraction(float(x)) * Fraction(float(y)) + Fraction(float(z))
        return nearest(exact, a.dtype.type) if exact else x * y + z

    return np.array([one(*row) for row in zip(a, b, c, strict=True)], dtype=a.dtype)


def round_away(a):
    whole = np.trunc(a)
    return np.where(np.abs(a - whole) >= 0.5, whole + np.sign(a), whole)


def extreme(function, takes_negative):
    """NumPy leaves the sign of a zero to the processor, where MLIR orders the two."""

    def choose(a, b):
        zero = np.where(np.signbit(a) == takes_negative, a, b)
        return np.where((a == 0) & (b == 0), zero, function(a, b))

    return choose


def saturated(width, is_signed):
    least, most = -(is_signed << (width - 1)), (1 << (width - is_signed)) - 1

    def convert(a):
        clamped = (0 if math.isnan(x) else int(min(max(x, least), most)) for x in a.tolist())
        return np.array([value % (1 << width) for value in clamped], dtype=object)

    return convert


def _unary(op, function):
    return "T", f"%r = {op} %a : T", function


def _binary(op, function):
    return "T", f"%r = {op} %a, %b : T", function


def _to_integer(op, width):
    return f"i{width}", f"%r = arith.{op} %a : T to i{width}", saturated(width, op == "fptosi")


def _comparisons():
    ordered = {
        "eq": np.equal,
        "ne": lambda a, b: (a < b) | (a > b),
        "lt": np.less,
        "le": np.less_equal,
        "gt": np.greater,
        "ge": np.greater_equal,
    }
    tests = {f"o{name}": test for name, test in ordered.items()}
    tests["uno"] = lambda a, b: np.isnan(a) | np.isnan(b)
    tests["ord"] = lambda a, b: ~tests["uno"](a, b)
    tests["true"] = lambda a, b: np.full(a.shape, True)
    tests["false"] = lambda a, b: np.full(a.shape, False)
    for name, test in ordered.items():
        tests[f"u{name}"] = lambda a, b, test=test: test(a, b) | tests["uno"](a, b)
    return {name: ("i1", f"%r = arith.cmpf {name}, %a, %b : T", t) for name, t in tests.items()}


COMPARISONS = _comparisons()
EXTREMES = {
    "minimum": _binary("arith.minimumf", extreme(np.minimum, True)),
    "maximum": _binary("arith.maximumf", extreme(np.maximum, False)),
    "minnum": _binary("arith.minnumf", extreme(np.fmin, True)),
    "maxnum": _binary("arith.maxnumf", extreme(np.fmax, False)),
    "copysign": _binary("math.copysign", np.copysign),
}
CLASSES = {
    "neg": _unary("arith.negf", np.negative),
    "abs": _unary("math.absf", np.abs),
    "isnan": ("i1", "%r = math.isnan %a : T", np.isnan),
    "isinf": ("i1", "%r = math.isinf %a : T", np.isinf),
    "isfinite": ("i1", "%r = math.isfinite %a : T", np.isfinite),
    "isnormal": (
        "i1",
        "%r = math.isnormal %a : T",
        lambda a: np.isfinite(a) & (np.abs(a) >= np.finfo(a.dtype).smallest_normal),
    ),
}
ROUNDINGS = {
    "floor": _unary("math.floor", np.floor),
    "ceil": _unary("math.ceil", np.ceil),
    "trunc": _unary("math.trunc", np.trunc),
    "round": _unary("math.round", round_away),
    "roundeven": _unary("math.roundeven", np.rint),
}
TO_INTEGERS = {
    f"{op}-{width}": _to_integer(op, width) for op in ("fptosi", "fptoui") for width in (1, 8, 32)
} | {"fptosi-200": _to_integer("fptosi", 200)}
ARITHMETIC = {
    "add": _binary("arith.addf", np.add),
    "sub": _binary("arith.subf", np.subtract),
    "mul": _binary("arith.mulf", np.multiply),
    "div": _binary("arith.divf", np.divide),
    "rem": _binary("arith.remf", np.fmod),
    "sqrt": _unary("math.sqrt", np.sqrt),
    "fma": ("T", "%r = math.fma %a, %b, %c : T", fused),
}


def conversions(width):
    def to(other):
        op = "extf" if other > width else "truncf"
        return f"f{other}", f"%r = arith.{op} %a : T to f{other}", lambda a: a.astype(FLOATS[other])

    def of(op, kind):
        line = f"%r_ = arith.bitcast %a : T to i{width};%r = arith.{op} %r_ : i{width} to f32"
        return "f32", line, lambda a: a.view(f"{kind}{width // 8}").astype(np.float32)

    widths = {f"to-f{other}": to(other) for other in FLOATS if other != width}
    return widths | {"sitofp": of("sitofp", "i"), "uitofp": of("uitofp", "u")}


def with_constant(case, literal):
    """A binary op whose second operand is a constant."""
    kind, line, function = case
    line = f"%r_ = arith.constant {literal} : T;" + line.replace("%b", "%r_")
    return kind, line, lambda a: function(a, np.full_like(a, float(literal)))


def find_mismatches(cases, width, rows, results):
    """The first few results that are not NumPy's. Any NaN stands for any other."""
    columns = [as_floats(column, width) for column in zip(*rows, strict=True)]
    wrong = []
    for (name, (_, line, function)), got in zip(
        cases.items(), zip(*results, strict=True), strict=True
    ):
        with np.errstate(all="ignore"):
            wanted = function(*columns[: sum(f"%{each}" in line for each in "abc")])
        if wanted.dtype.kind == "f":
            both_nan = np.isnan(wanted) & np.isnan(as_floats(got, 8 * wanted.itemsize))
            wanted = [
                g if nan else w for g, w, nan in zip(got, as_bits(wanted), both_nan, strict=True)
            ]
        wrong += [
            (name, [hex(bits) for bits in row], hex(g), hex(int(w)))
            for row, g, w in zip(rows, got, wanted, strict=True)
            if g != w
        ][:3]
    return wrong
