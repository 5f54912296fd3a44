"""The program that a seed stands for, with the inputs to try it on."""

import random
from dataclasses import dataclass

from fuzz import arrays, buffers, control, pipelines, scalars, whole_arrays
from fuzz.builder import INDEX, Builder, Type, draw_bits, listed, nest, signed, typed, types_of

VECTORS = 8
STATEMENTS = scalars.STATEMENTS | arrays.STATEMENTS | control.STATEMENTS | buffers.STATEMENTS


@dataclass(frozen=True)
class Argument:
    type: Type
    is_secret: bool
    sign: str
    is_written: bool
    # The bit patterns of its elements, in each vector.
    vectors: list[list[int]]

    def declare(self, name):
        return f"{name}: {self.type.spell(self.sign)}{' {secret.secret}' * self.is_secret}"

    def value(self, vector):
        """As the `scytale` command takes it."""
        elements = self.vectors[vector]
        if self.sign == "s" or self.type.is_index:
            elements = [signed(element, self.type.width) for element in elements]
        return nest(elements, self.type.shape)


@dataclass(frozen=True)
class Program:
    seed: int
    name: str
    arguments: list[Argument]
    returned: list[Type]
    subject: str
    oracle: str
    # The message of each check, or None for a loop's bound.
    checks: tuple[str | None, ...] = ()

    @property
    def written(self):
        return [argument.type for argument in self.arguments if argument.is_written]


def has_whole_arrays(seed):
    return seed // 1024 % 4 == 1


def is_wide(seed):
    """Whether the program multiplies, divides or shifts secrets of a full machine word."""
    return seed % 8 == 6 and not has_whole_arrays(seed)


def is_pipeline(seed):
    return seed % 8 in (0, 2)


def may_fail(seed):
    return seed % 4 == 3 and not has_whole_arrays(seed)


def choose_widths(rng, seed):
    widths = [rng.randint(1, 5), rng.randint(2, 8)]
    if is_wide(seed):
        return [rng.choice([16, 16, 32, 32, 64])] * 3 + widths[:1]
    if rng.random() < 0.3:
        widths.append(rng.choice([9, 12, 13, 16]))
    elif rng.random() < 0.1:
        widths.append(rng.choice([32, 33, 64, 65, 128, 256]))
    return widths


def choose_argument(b):
    type, sign = b.scalar_type(), ""
    if b.statements is pipelines.STATEMENTS:
        type = pipelines.choose_type(b)
    elif b.statements is whole_arrays.STATEMENTS:
        type = whole_arrays.choose_type(b)
    elif type.width <= 16 and b.chance(0.4):
        type = b.rng.choice([type.tensor, type.tensor, type.memref])(*b.shape())
    elif b.chance(0.2):
        sign = b.rng.choice("su")
    is_secret = b.chance(0.65)
    if not is_secret and b.chance(0.1) and b.statements is not pipelines.STATEMENTS:
        type, sign = INDEX, ""
    vectors = [[draw_bits(b.rng, type.width) for _ in range(type.size)] for _ in range(VECTORS)]
    return Argument(type, is_secret, sign, type.container == "memref" and b.chance(0.7), vectors)


def choose_results(b):
    """What no statement has used, and the buffers, so that little of the program is dead."""
    values = [
        value
        for value in b.scopes[0]
        if (value.writable or not value.used) and not value.type.layout
    ]
    return values or [b.scalar(b.scalar_type())]


def generate(seed):
    rng = random.Random(seed)
    name = f"p{seed}"
    b = Builder(rng, name, choose_widths(rng, seed), STATEMENTS)
    if has_whole_arrays(seed):
        b.statements = whole_arrays.STATEMENTS
    elif is_pipeline(seed):
        b.statements = pipelines.STATEMENTS
    if may_fail(seed):
        b.statements, b.checks = STATEMENTS | control.CHECKS, []
    arguments = [choose_argument(b) for _ in range(rng.randint(2, 4))]
    values = [b.offer(b.fresh(each.type, each.is_secret, each.is_written)) for each in arguments]

    declared = []
    for argument, value in zip(arguments, values, strict=True):
        outside = b.fresh(value.type) if argument.sign else value
        declared.append(argument.declare(outside.name))
        if argument.sign:
            with b.only(b.subject):
                cast = f"{outside} : {value.type.spell(argument.sign)} to {value.type}"
                b.assign([value], f"builtin.unrealized_conversion_cast {cast}")
    if is_wide(seed):
        b.wide_ops = 1
        scalars.wide(b)
    b.fill(rng.randint(1, 3) if is_wide(seed) or has_whole_arrays(seed) else rng.randint(3, 8))
    for argument, value in zip(arguments, values, strict=True):
        if argument.is_written:
            arrays.store(b, value)
    results = choose_results(b)
    b.line(f"return {typed(results)}")

    def assemble(kind, parameters, lines):
        header = f"func.func @{name}({parameters}) -> ({types_of(results)}) {{"
        return "\n".join([*b.finished[kind], header, *lines, "}", ""])

    return Program(
        seed,
        name,
        arguments,
        [result.type for result in results],
        assemble("subject", listed(declared), b.subject),
        assemble("oracle", control.declare(values), b.oracle),
        tuple(b.checks or ()),
    )
