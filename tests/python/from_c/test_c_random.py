"""Seeded random C programs, free of undefined behaviour, must agree with their native builds."""

import os
import random

import pytest
from native import check_against_native

from scytale import CompileOptions, compile_file

SEEDS = range(int(os.environ.get("SCYTALE_C_SEEDS", "6")))
TYPES = ["uint8_t", "int8_t", "uint8_t", "int8_t", "uint16_t", "int16_t", "bool"]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []
        self.labels = 0

    def choose(self, *options):
        """Calls only the option that is chosen, if it is a function."""
        chosen = self.random.choice(options)
        return chosen() if callable(chosen) else chosen

    def index(self, length):
        return self.choose(
            str(self.random.randrange(length)),
            lambda: f"(uint8_t){self.choose('n', 'x', *self.counters, *self.counters)} % {length}",
        )

    def record(self):
        return self.choose("s", "(*q)", lambda: f"t[{self.index(2)}]")

    def place(self):
        return self.choose(
            "x",
            "y",
            "*p",
            lambda: f"a[{self.index(4)}]",
            lambda: f"*(a + {self.index(3)} + 1)",
            lambda: f"((uint8_t *)w)[{self.index(4)}]",
            lambda: f"w[{self.index(2)}]",
            lambda: f"{self.record()}.{self.choose('u', 'v')}",
            lambda: f"{self.record()}.z[{self.index(2)}]",
        )

    def value(self, depth=2):
        if depth == 0:
            return self.choose(
                self.place, self.place, self.random.randint(-3, 9), "n", *self.counters
            )

        def operand():
            return f"({self.value(depth - 1)})"

        return self.choose(
            lambda: self.value(0),
            lambda: f"{operand()} {self.choose(*'+-^&|<>', '==', '&&', '||')} {operand()}",
            lambda: f"{operand()} {self.choose('>> 2', '* 3', '% 4', '/ 2')}",
            lambda: f"{self.choose('~', '!', '-', f'({self.choose(*TYPES)})')}{operand()}",
            lambda: f"{operand()} ? {operand()} : {operand()}",
        )

    def test(self):
        return f"({self.value(1)}) {self.choose('<', '>=', '!=', '&')} {self.value(0)}"

    def loop(self, depth):
        i = f"i{len(self.counters)}"
        head = self.choose(
            f"for (int {i} = 0; {i} < 3; {i}++)",
            f"for (int {i} = n & 3; {i} > 0; {i}--)",
            f"for (uint8_t {i} = 0, end = (x & 1) + 1; {i} < end; {i}++)",
            lambda: f"for (int {i} = 0; {i} < 2 && ({self.test()}); {i}++)",
        )
        self.counters.append(i)
        body = self.block(depth - 1, 2)
        self.counters.pop()
        return f"{head} {body}"

    def skip(self, depth):
        self.labels += 1
        label = f"label{self.labels}"
        return f"if ({self.test()}) goto {label};\n{self.block(depth - 1, 1)}\n{label}:;"

    def statement(self, depth):
        exits = ["return y;", *(["break;", "continue;"] * bool(self.counters))]
        simple = [
            *[lambda: f"{self.place()} {self.choose('=', '+=', '^=')} {self.value()};"] * 4,
            lambda: f"p = {self.choose('a', 's.z', 't[1].z')} + {self.index(2)};",
            lambda: f"q = ({self.test()}) ? &s : &t[{self.index(2)}];",
            lambda: f"{self.record()} = turn({self.record()});",
            lambda: f"if ({self.test()}) {self.choose(*exits)}",
        ]
        nested = [
            lambda: (
                f"if ({self.test()}) {self.block(depth - 1, 2)} else {self.block(depth - 1, 1)}"
            ),
            lambda: (
                f"switch (({self.value(1)}) & 3) {{ case 0: {self.block(depth - 1, 1)}\n"
                f"case 2: {self.block(depth - 1, 1)} break; default: {self.block(0, 1)} }}"
            ),
            *[lambda: self.loop(depth)] * 3,
            lambda: self.skip(depth),
        ]
        return self.choose(*simple, *(nested if depth else []))

    def block(self, depth, length):
        return "{\n" + "\n".join(self.statement(depth) for _ in range(length)) + "\n}"

    def program(self):
        u, v, x, y = (self.choose(*TYPES) for _ in range(4))
        return f"""#include <scytale.h>
typedef struct {{ {u} u; uint8_t z[2]; {v} v; }} S;
static S turn(S s) {{ return (S){{s.v, {{s.z[1], s.z[0]}}, s.u}}; }}
SCYTALE_PROGRAM {y} f(SCYTALE_SECRET {x} x, uint8_t n, SCYTALE_SECRET uint8_t a[4],
                      SCYTALE_SECRET S t[2], uint16_t w[2]) {{
S s = t[0], *q = t + 1;
uint8_t *p = a;
{y} y = x;
{self.block(2, 5)}
return y ^ s.u ^ s.v ^ s.z[1] ^ *p ^ q->v;
}}
"""


@pytest.mark.parametrize("seed", SEEDS)
def test_agrees_with_its_native_build(seed, tmp_path):
    path = tmp_path / "random.c"
    path.write_text(Writer(seed).program())
    check_against_native(path, compile_file(path), CompileOptions(), tmp_path)
