"""Writes random Python functions, each from a seed."""

import random

HEADER = """\
import numpy as np
import scytale
from scytale import Bool, I3, I4, I8, U2, U3, U5, U8, Secret, Tensor

TABLE = [3, -1, 4, 1, -5, 9]
WEIGHTS = np.array([2, -3, 1], dtype=np.int8)

def helper(p, q):
    if p > q:
        return q
    return p ^ q
"""
TYPES = ("I3", "I4", "U2", "U3", "U5", "I8", "U8")
OPERATORS = ("+", "+", "-", "-", "*", "&", "|", "^", "//", "%", "<<", ">>")
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
ALIASING = (
    *("zs = xs", "zs = xs[::-1]", "zs = xs.copy()", "xs, zs = zs, xs", "zs[:2] = xs[1:]"),
    *("zs ^= xs", "xs += zs[0]", "zs = zs + 1", "ys = ys[::-1]", "ys = [*zs]", "ys.reverse()"),
)


class Writer:
    """Variables are given mixed types and plain ints on purpose, so some functions are refused."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.type = self.rng.choice(TYPES)
        self.names = ["a", "b", "c", "total", "count"]
        self.counters = []

    def pick(self, *makers):
        return self.rng.choice(makers)()

    def literal(self):
        return str(self.rng.randint(0, 3))

    def number(self, depth=2):
        if depth == 0:
            return self.rng.choice([*self.names, *self.counters, self.literal(), "xs[1]"])
        choice = self.rng.choice

        def inner():
            return self.number(self.rng.randrange(depth))

        return self.pick(
            *[lambda: f"({inner()} {choice(OPERATORS)} {inner()})"] * 5,
            *[lambda: f"{self.type}({inner()})"] * 2,
            lambda: f"{choice([*TYPES, 'int', 'abs', '-', '~'])}({inner()})",
            lambda: f"{choice(['min', 'max', 'helper', 'np.minimum'])}({inner()}, {inner()})",
            lambda: f"({inner()} if {self.test(depth - 1)} else {inner()})",
            lambda: f"({inner()} {choice(['and', 'or'])} {inner()})",
            lambda: f"{choice(['xs', 'ys', 'TABLE'])}[{self.index(depth - 1)}]",
            lambda: f"{self.type}({choice(['np.sum', 'np.argmax', 'max'])}({self.array(1)}))",
            lambda: f"sum({inner()} for y in xs if y > {self.literal()})",
        )

    def index(self, depth):
        return f"int({self.number(depth)}) % 6 - 3"

    def array(self, depth):
        if depth == 0:
            return self.rng.choice(["xs", "xs[::-1]", "np.roll(xs, 1)"])
        return self.pick(
            lambda: self.array(0),
            lambda: f"({self.array(0)} {self.rng.choice(OPERATORS)} {self.number(0)})",
            lambda: f"np.where({self.array(0)} > {self.number(0)}, {self.array(0)}, WEIGHTS)",
        )

    def test(self, depth=1):
        def compare():
            return f"{self.rng.choice(COMPARISONS)} {self.number(depth)}"

        return self.pick(
            *[lambda: f"{self.number(depth)} {compare()}"] * 3,
            lambda: f"{self.number(0)} {compare()} {compare()}",
            lambda: f"not {self.number(0)}",
            lambda: f"(flag {self.rng.choice(['and', 'or'])} {self.number(0)} {compare()})",
        )

    def block(self, depth, in_loop):
        lines = [x for _ in range(self.rng.randint(1, 2)) for x in self.statement(depth, in_loop)]
        return [f"    {line}" for line in lines]

    def statement(self, depth, in_loop):
        choice = self.rng.choice
        exits = [f"return {self.results()}", *["break", "continue"] * 2 * in_loop]
        simple = [
            lambda: [f"{choice(self.names)} = {self.number()}"],
            lambda: [f"{choice(self.names)} = {self.type}({self.number()})"],
            lambda: [f"total {choice(OPERATORS[:8])}= {self.number(1)}"],
            lambda: [f"count {choice('++-')}= {choice(['1', '2', 'flag', 'a > b'])}"],
            lambda: [f"{choice(['xs', 'ys'])}[{self.index(0)}] = {self.type}({self.number(1)})"],
            lambda: [f"xs = {self.type}({self.array(1)})"],
            lambda: [choice(ALIASING)],
            lambda: [f"if {self.test()}:", f"    {choice(exits)}"],
        ]
        if depth == 0:
            return self.pick(*simple)
        compound = [lambda: self.branch(depth, in_loop), lambda: self.loop(depth, in_loop)]
        return self.pick(*simple, *compound * 3)

    def branch(self, depth, in_loop):
        lines = [f"if {self.test()}:", *self.block(depth - 1, in_loop)]
        if self.rng.random() < 0.3:
            lines += [f"elif {self.test()}:", *self.block(depth - 1, in_loop)]
        return lines + (["else:", *self.block(depth - 1, in_loop)] * (self.rng.random() < 0.5))

    def loop(self, depth, in_loop):
        counter = f"i{depth}"
        heading = self.pick(
            lambda: [f"for {counter} in range({self.rng.choice(['2', '4', '3, -1, -1'])}):"],
            lambda: [f"for {counter} in range(U2({self.rng.choice('abc')})):"],
            lambda: [f"for {counter}, b in enumerate(xs):"],
            lambda: [
                f"{counter} = 0",
                f"while {counter} < 3 and {self.test(0)}:",
                f"    {counter} += 1",
            ],
        )
        self.counters.append(counter)
        body = self.block(depth - 1, in_loop=True)
        self.counters.pop()
        return heading + body + ["else:", *self.block(0, in_loop)] * (self.rng.random() < 0.2)

    def results(self):
        return f"{self.number(1)}, total, count, xs, ys, zs"

    def function(self):
        type, other = self.type, self.rng.choice([self.type, *TYPES])
        arguments = (
            f"a: Secret[{type}], b: Secret[{type}], c: {other}, flag: Secret[Bool], "
            f"xs: Secret[Tensor[[3], {type}]]"
        )
        body = ["total, count, ys, zs = 0, 0, [a, 1, b], ~xs"]
        body += [line for _ in range(3) for line in self.statement(2, in_loop=False)]
        body.append(f"return {self.results()}")
        lines = ["@scytale.compile(max_iter=3)", f"def generated({arguments}):"]
        return "\n".join([HEADER, *lines, *(f"    {line}" for line in body), ""])


def write(seed):
    return Writer(seed).function()
