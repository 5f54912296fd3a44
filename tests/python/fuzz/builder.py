"""Writes a random function twice: for Scytale, and for upstream MLIR.

The two texts differ only where Scytale goes beyond upstream. Where MLIR leaves a result undefined,
Scytale's text has the bare op, and upstream's spells out the documented result.
"""

import contextlib
import itertools
import math
import random
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Type:
    width: int
    shape: tuple[int, ...] = ()
    container: str = ""
    is_index: bool = False
    layout: str = ""

    @property
    def element(self):
        return Type(self.width, is_index=self.is_index)

    @property
    def size(self):
        return math.prod(self.shape)

    def tensor(self, *shape):
        return replace(self, shape=shape, container="tensor", layout="")

    def memref(self, *shape):
        return replace(self, shape=shape, container="memref", layout="")

    def spell(self, sign=""):
        scalar = "index" if self.is_index else f"{sign}i{self.width}"
        if not self.container:
            return scalar
        dimensions = "".join(f"{size}x" for size in self.shape)
        return f"{self.container}<{dimensions}{scalar}{self.layout}>"

    def __str__(self):
        return self.spell()


BIT = Type(1)
INDEX = Type(64, is_index=True)


@dataclass(eq=False)
class Value:
    name: str
    type: Type
    may_be_secret: bool = True
    writable: bool = False
    used: bool = False

    def __str__(self):
        self.used = True
        return self.name


def listed(items):
    return ", ".join(map(str, items))


def types_of(values):
    return listed(value.type for value in values)


def typed(values):
    """`%a, %b : i8, i4`, as terminators and linalg ops list their operands."""
    return f"{listed(values)} : {types_of(values)}" if values else ""


def nest(elements, shape):
    if not shape:
        return elements[0]
    step = len(elements) // shape[0]
    return [nest(elements[i : i + step], shape[1:]) for i in range(0, len(elements), step)]


def draw_bits(rng, width):
    """A bit pattern, often one of those at which arithmetic goes wrong."""
    top = 1 << (width - 1)
    corners = [0, 1, 2, -1, -2, top, top - 1, top + 1]
    value = rng.choice(corners) if rng.random() < 0.35 else rng.getrandbits(width)
    return value % (2 * top)


def signed(bits, width):
    return bits - (bits >> (width - 1) << width)


class Builder:
    def __init__(self, rng: random.Random, prefix: str, widths: list[int], statements):
        self.rng = rng
        # How many more products, quotients or shifts may have secrets of their full width.
        self.wide_ops = 0
        # The message of each check, or None for a loop's bound. None at all if nothing may fail.
        self.checks: list[str | None] | None = None
        self.prefix = prefix
        self.widths = widths
        self.statements = statements
        self.counter = itertools.count()
        self.subject: list[str] = []
        self.oracle: list[str] = []
        self.finished = {"subject": [], "oracle": []}
        self.scopes: list[list[Value]] = [[]]
        self.depth = 0
        # How many times the code being written may run, which keeps circuits small.
        self.repeats = 1
        self.targets = [self.subject, self.oracle]

    def chance(self, probability):
        return self.rng.random() < probability

    def symbol(self):
        return f"@{self.prefix}_{next(self.counter)}"

    def fresh(self, type, may_be_secret=True, writable=False):
        return Value(f"%v{next(self.counter)}", type, may_be_secret, writable)

    def line(self, text):
        for target in self.targets:
            target.append("  " * len(self.scopes) + text)

    def top_level(self, text):
        for lines in self.finished.values():
            lines.append(text)

    @contextlib.contextmanager
    def only(self, lines):
        """Writes to just `self.subject` or `self.oracle`."""
        before, self.targets = self.targets, [lines]
        yield
        self.targets = before

    def temporary(self, text, type, result=None):
        """An op whose result later statements do not pick from."""
        result = result or self.fresh(type)
        self.line(f"{result.name} = {text}")
        return result

    def define(self, text, type, *operands):
        """An op that is as secret as its `operands`; or may be secret, if none are given."""
        result = self.temporary(text, type)
        result.may_be_secret = not operands or any(each.may_be_secret for each in operands)
        return self.offer(result)

    def offer(self, value):
        self.scopes[-1].append(value)
        return value

    def assign(self, results, text):
        self.line(f"{', '.join(each.name for each in results)} = {text}" if results else text)

    @contextlib.contextmanager
    def region(self, *arguments, repeats=1, closing="}"):
        self.scopes.append(list(arguments))
        self.depth += 1
        self.repeats *= repeats
        yield
        self.repeats //= repeats
        self.depth -= 1
        self.scopes.pop()
        if closing:
            self.line(closing)

    @contextlib.contextmanager
    def function(self, parameters):
        """Sets the current function aside. The caller writes the new one's first line."""
        outer = self.subject, self.oracle, self.scopes, self.targets
        self.subject, self.oracle, self.scopes = [], [], [list(parameters)]
        self.targets = [self.subject, self.oracle]
        self.depth += 1
        yield
        self.depth -= 1
        self.finished["subject"] += [*self.subject, "}"]
        self.finished["oracle"] += [*self.oracle, "}"]
        self.subject, self.oracle, self.scopes, self.targets = outer

    def fill(self, count):
        rules, weights = zip(*self.statements.items(), strict=True)
        for rule in self.rng.choices(rules, weights, k=count):
            rule(self)

    # Choosing operands.

    def pick(self, accepts):
        """A visible value, preferring those that are recent or not yet used."""
        values = [value for scope in self.scopes for value in scope if accepts(value)]
        weights = [(1 if value.used else 4) * (2 + i) for i, value in enumerate(values)]
        return self.rng.choices(values, weights)[0] if values else None

    def scalar_type(self, widest=256):
        return Type(self.rng.choice([w for w in self.widths if w <= widest] or [widest]))

    def shape(self):
        return self.rng.choice(
            [(), (1,), (2,), (3,), (4,), (5,), (2, 2), (2, 3), (3, 2), (2, 1, 3)]
        )

    def constant(self, type, bits=None):
        bits = draw_bits(self.rng, type.width) if bits is None else bits
        number = bits % 2 if type == BIT else signed(bits % (1 << type.width), type.width)
        result = self.temporary(f"arith.constant {number} : {type}", type)
        result.may_be_secret = False
        return result

    def cast(self, value, type, is_signed=False):
        if value.type == type:
            return value
        if value.type.is_index or type.is_index:
            name = "index_cast" if is_signed else "index_castui"
        elif type.width < value.type.width:
            name = "trunci"
        else:
            name = "extsi" if is_signed else "extui"
        result = self.temporary(f"arith.{name} {value} : {value.type} to {type}", type)
        result.may_be_secret = value.may_be_secret
        return result

    def op(self, name, lhs, rhs):
        """A temporary binary op. An int operand becomes a constant."""
        rhs = self.constant(lhs.type, rhs) if isinstance(rhs, int) else rhs
        is_comparison = name.startswith("cmpi")
        result = self.temporary(
            f"arith.{name}{',' * is_comparison} {lhs}, {rhs} : {lhs.type}",
            BIT if is_comparison else lhs.type,
        )
        result.may_be_secret = lhs.may_be_secret or rhs.may_be_secret
        return result

    def select(self, condition, if_true, if_false, result=None):
        text = f"arith.select {condition}, {if_true}, {if_false} : {if_true.type}"
        return self.temporary(text, if_true.type, result)

    def scalar(self, type, public=False):
        def is_usable(value):
            return not value.type.container and not (public and value.may_be_secret)

        value = self.pick(lambda each: is_usable(each) and each.type == type)
        if not value or self.chance(0.2):
            value = self.pick(is_usable)
        if not value or self.chance(0.12):
            return self.constant(type)
        return self.cast(value, type, self.chance(0.5))

    def condition(self, public=False):
        if self.chance(0.4):
            return self.scalar(BIT, public)
        type = self.scalar_type()
        predicate = self.rng.choice(PREDICATES)
        return self.op(f"cmpi {predicate}", self.scalar(type, public), self.scalar(type, public))

    def index(self, extent):
        """A constant, public or secret index. In Scytale's text it may be out of range."""
        if self.chance(0.25):
            return self.constant(INDEX, self.rng.randrange(extent))
        raw = self.pick(lambda value: value.type == INDEX) if self.chance(0.6) else None
        if not raw:
            narrow = self.scalar(self.scalar_type(16), public=self.chance(0.3))
            raw = self.cast(narrow, INDEX, self.chance(0.3))
        if self.chance(0.3):
            raw = self.op("addi", raw, self.rng.choice([-1, 1, 2]))
        return self.confined(raw, extent)

    def confined(self, raw, extent):
        """Upstream gets the place that Scytale gives an index, even one that is out of range."""
        result = self.fresh(INDEX)
        with self.only(self.subject):
            cast = f"builtin.unrealized_conversion_cast {raw} : index to index"
            self.temporary(cast, INDEX, result)
        with self.only(self.oracle):
            wrapped = self.op("andi", raw, (1 << (extent - 1).bit_length()) - 1)
            last = self.constant(INDEX, extent - 1)
            self.temporary(f"arith.minui {wrapped}, {last} : index", INDEX, result)
        return result

    def indices(self, type):
        return listed([self.index(extent) for extent in type.shape])

    def dense(self, type):
        elements = [draw_bits(self.rng, type.width) for _ in range(type.size)]
        if type.width % 8 == 0 and self.chance(0.5):
            data = b"".join(each.to_bytes(type.width // 8, "little") for each in elements)
            return f'dense<"0x{data.hex()}">'
        return f"dense<{nest(elements, type.shape)}>"

    def tensor(self, type):
        known = self.pick(lambda value: value.type == type)
        if known and self.chance(0.8):
            return known
        if self.chance(0.3):
            return self.temporary(f"arith.constant {self.dense(type)} : {type}", type)
        if self.chance(0.2):
            return self.temporary(f"tensor.splat {self.scalar(type.element)} : {type}", type)
        elements = [self.scalar(type.element) for _ in range(type.size)]
        return self.temporary(f"tensor.from_elements {listed(elements)} : {type}", type)

    def any_tensor(self, least_rank=0, widest=64):
        """No wider than 64 bits: upstream corrupts the heap with buffers of i65."""

        def fits(type):
            return len(type.shape) >= least_rank and type.size <= 12 and type.width <= widest

        known = self.pick(lambda value: value.type.container == "tensor" and fits(value.type))
        if known and self.chance(0.85):
            return known
        while not fits(type := self.scalar_type(widest).tensor(*self.shape())):
            pass
        return self.tensor(type)

    def overwritable(self, tensor):
        """Upstream gets a copy: it may write in place to a constant that a region yielded."""
        result, type = self.fresh(tensor.type), tensor.type
        with self.only(self.subject):
            self.temporary(f"tensor.cast {tensor} : {type} to {type}", type, result)
        with self.only(self.oracle):
            self.temporary(f"bufferization.alloc_tensor() copy({tensor}) : {type}", type, result)
        return result

    def value(self, type):
        return self.tensor(type) if type.container else self.scalar(type)

    def some_types(self, most=3):
        return [
            self.any_tensor().type if self.chance(0.25) else self.scalar_type()
            for _ in range(self.rng.randint(1, most))
        ]

    def use_the_rest(self, values):
        """Mixes what the region has not used into one of `values`, so that it is not dead."""
        scalars = [i for i, value in enumerate(values) if not value.type.container]
        for value in self.scopes[-1] if scalars else []:
            if value.used or value in values or not value.type.size:
                continue
            if value.type.container:
                read = {"tensor": "tensor.extract", "memref": "memref.load"}[value.type.container]
                at = [self.constant(INDEX, self.rng.randrange(n)) for n in value.type.shape]
                text = f"{read} {value}[{listed(at)}] : {value.type}"
                value = self.temporary(text, value.type.element)
            i = self.rng.choice(scalars)
            values[i] = self.op("xori", values[i], self.cast(value, values[i].type))
        return values

    def check(self, holds, message=None):
        """Upstream's text goes on, and prints the number of each check that fails."""
        self.checks.append(message)
        if message:
            with self.only(self.subject):
                self.line(f'cf.assert {holds}, "{message}"')
        with self.only(self.oracle):
            number = self.constant(Type(64), len(self.checks))
            self.line(f"func.call @check({holds}, {number}) : (i1, i64) -> ()")

    def unrolling(self):
        """An attribute that keeps a loop rolled, as only a long one otherwise would be."""
        return f"{{scytale.unroll = {self.rng.randint(1, 2)}}}" if self.chance(0.45) else ""


PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
