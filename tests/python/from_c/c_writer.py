"""Writes seeded random programs of several files. The entry is in C or C++, and its helpers too.

A program's only undefined behaviour is what the sanitizers report. Every assignment is also XORed
into its own element of a result, so that no operation is dead.
"""

import random

TYPES = ["bool", *(f"{sign}int{width}_t" for sign in ("", "u") for width in (8, 16, 32, 64))]

HEADER = """#include <assert.h>
#include <scytale.h>
#include <stdlib.h>
#include <string.h>
typedef struct {{ {u} u; uint8_t z[2]; {v} v; }} S;
typedef {real} Real;
typedef struct {{ Real x, y; }} Point;
#ifdef __cplusplus
extern "C" {{
#endif
extern uint8_t calls;
S turn(S s);
Point flip(Point point);
uint64_t bits(Real real);
int16_t whole(Real real);
#ifdef __cplusplus
}}
#endif
"""

HELPERS = """#include <shared.h>
uint8_t calls = 3;
static int own(void) { return ++calls; }
S turn(S s) { S t; t.u = s.v, t.z[0] = s.z[1], t.z[1] = s.z[0] + own(), t.v = s.u; return t; }
Point flip(Point point) { Point other = {-point.y, point.x}; return other; }
uint64_t bits(Real real) {
  uint64_t word = 0; if (real == real) memcpy(&word, &real, sizeof real); return word; }
int16_t whole(Real real) { return real > -3e4f && real < 3e4f ? (int16_t)real : 7; }
"""

CLASSES = """#include <algorithm>
#include <array>
#include <numeric>
namespace tools {
template <class T> struct Box {
  T held;
  template <class U> Box &operator+=(const U &more) { held += more; return *this; }
  explicit operator T() const { return held; }
};
struct Guard { uint8_t &to; uint8_t by; ~Guard() { to ^= by; } };
struct Base { virtual int get(int x) const { return x ^ 5; } };
struct Derived : Base {
  int by; Derived(int by) : by(by) {} int get(int x) const override { return x + by; } };
constexpr int pick(bool) { return 1; }
constexpr int pick(long) { return 2; }
template <class T> constexpr int pick(T) { return sizeof(T); }
}
using namespace tools;
"""


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []
        self.labels = 0
        self.assignments = 0
        # More would leave few calls that return, and take long to compile.
        self.hazards = self.random.choice([0, 1, 2, 3])
        self.products = 1
        self.reals = 2
        self.is_cpp = seed % 2 == 1

    def choose(self, *options):
        """Calls only the option that is chosen, if it is a function."""
        chosen = self.random.choice(options)
        return chosen() if callable(chosen) else chosen

    def index(self, length):
        return self.choose(
            str(self.random.randrange(length)),
            lambda: f"(uint8_t){self.choose('n', 'x', *self.counters, *self.counters)} % {length}",
        )

    def hazard(self):
        """A statement that fails for some arguments."""
        if self.hazards == 0:
            return self.assign()
        self.hazards -= 1
        first, second = self.choose("n", "x", "a[1]"), self.choose("n", "a[2]", *self.counters)
        byte = f"(uint8_t)({first} + {second})"
        rare = f"({byte} % 8 == 3)"
        stop = self.choose("abort()", "exit(0)", "__builtin_trap()", "__builtin_unreachable()")
        outside = self.choose(
            f"a[{byte} % 5]",
            f"*(w + {byte} % 3)",
            f"s.z[{byte} % 3]",
            f"a[{self.choose('k', *self.counters)} + (n & 1) + 1]",
        )
        guard = f"k {self.choose('<', '<=', '!=')} {self.choose(3, 4)}"
        return self.choose(
            lambda: f"assert(!{rare} || ({self.test()}));",
            lambda: f"if ({rare}) {stop};",
            lambda: f"for (k = 0; k < 3 && !((a[k] ^ n) & 2); k++); if (k == 3) {stop};",
            lambda: f"for (k = 0; !((a[k] ^ n) & 2); k++) if (k == 2) {stop};",
            lambda: f"k = {byte} % 5; if ({guard}) {self.assign(place='a[k]')} k &= 3;",
            lambda: self.assign(place=outside),
            lambda: self.assign(value=outside),
            lambda: self.assign(value=f"({rare} ? NULL : &s)->u"),
            lambda: f"memmove(a + 1, w, {byte} % 5);",
        )

    def assign(self, place=None, value=None):
        self.assignments += 1
        assignment = (
            f"{place or self.place()} {self.choose('=', '+=', '^=')} {value or self.value()}"
        )
        return f"log[{self.assignments - 1}] ^= ({assignment});"

    def product(self):
        """A product or a quotient of two variables, once."""
        if self.products == 0 or self.counters:
            return self.value(0)
        self.products -= 1
        left, right = self.place(), self.place()
        return self.choose(f"{left} * {right}", f"{left} {self.choose(*'/%')} (({right} & 6) + 1)")

    def wide(self):
        """An operation on 64 bits."""
        kind = self.choose("int64_t", "uint64_t")
        left, right = f"({kind})big", f"({kind})({self.place()})"
        return self.choose(
            f"{left} {self.choose('<<', '>>')} ({right} & 63)",
            f"{left} {self.choose(*'/%')} {self.choose(10, 1_000_003)}",
            f"{left} {self.choose(*'+-<')} {right}",
            f"(int64_t)((__int128){left} * (uint8_t){right} >> 64)",
            f"__builtin_{self.choose('popcountll', 'ctzll', 'clzll')}(big | 256)",
        )

    def real(self):
        return self.choose("r.x", "r.y", "(Real)0.1", "-0.0f", lambda: f"(Real)({self.place()})")

    def real_statement(self):
        """A few, since each takes long to compile."""
        if self.reals == 0 or self.counters:
            return "r = flip(r);"
        self.reals -= 1
        left, right = self.choose("r.x", "r.y"), self.real()
        value = self.choose(
            f"{left} {self.choose(*'+-*/')} {right}",
            f"{left} {self.choose('<', '>=', '!=')} {right} ? {right} : -{left}",
            f"__builtin_{self.choose('floor', 'fabs', 'round', 'trunc')}({left})",
            f"__builtin_{self.choose('isnan', 'isfinite', 'isnormal')}({left}) ? {right} : 2",
            f"(float){left}",
        )
        return f"r.y = {value};" + self.assign("big", self.choose("bits(r.y)", "whole(r.y)"))

    def cpp_statement(self):
        whole = "b.begin(), b.end()"
        return self.choose(
            lambda: f"{{ auto &to = {self.place()}; {self.assign(place='to')} }}",
            lambda: (
                f"[&, old = {self.place()}](auto more) "
                f"{{ {self.assign(value='old + more')} }}({self.value(1)});"
            ),
            lambda: (
                f"{{ Box<{self.choose(*TYPES)}> box{{}}; "
                f"(box += {self.place()}) += 3; {self.assign(value='box.held')} }}"
            ),
            lambda: f"{{ Guard guard{{b[1], a[0]}}; {self.statement(0)} }}",
            lambda: (
                f"{{ Base one; Derived two(n); const Base &any = ({self.test()}) ? one : two; "
                f"{self.assign(value='any.get(x)')} }}"
            ),
            lambda: f"for (auto &each : b) {{ {self.assign(place='each')} }}",
            lambda: (
                f"std::{self.choose('sort', 'reverse', 'next_permutation')}({whole}); "
                f"{self.assign(value='b[1]')}"
            ),
            lambda: f"std::swap(b[{self.index(3)}], *std::max_element({whole}));",
            lambda: self.assign(value=f"std::accumulate({whole}, pick({self.place()}))"),
            lambda: self.assign(value=f"std::find({whole}, n) - b.begin()"),
        )

    def record(self):
        return self.choose("s", "(*q)", lambda: f"t[{self.index(2)}]")

    def place(self):
        return self.choose(
            "x",
            "y",
            "big",
            "*p",
            "a[k]",
            lambda: f"a[{self.index(4)}]",
            lambda: f"*(a + {self.index(3)} + 1)",
            lambda: f"((uint8_t *)w)[{self.index(16)} % (2 * sizeof *w)]",
            lambda: f"w[{self.index(2)}]",
            lambda: f"{self.record()}.{self.choose('u', 'v')}",
            lambda: f"{self.record()}.z[{self.index(2)}]",
        )

    def value(self, depth=2):
        if depth == 0:
            wide = f"{self.random.getrandbits(self.choose(8, 16, 32, 64))}u"
            constant = self.choose(self.random.randint(-3, 9), wide)
            return self.choose(*[self.place] * 4, constant, "n", *self.counters)

        def operand():
            return f"({self.value(depth - 1)})"

        return self.choose(
            self.product,
            lambda: f"{operand()} {self.choose(*'+-^')} {operand()}",
            lambda: f"(uint64_t){operand()} {self.choose('<<', '>>')} {self.random.randrange(64)}",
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
            f"for (uint8_t {i} = x & 3; {i}; {i} >>= 1)",
            f"for (int {i} = 0; {i} < 3; {i} += 1 + (a[{i}] & 1))",
            f"for (int {i} = 0, end = 3; {i} < end; "
            f"y & 1 ? (end = ({i} + end) / 2) : ({i} = ({i} + end) / 2 + 1))",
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
            *[self.assign] * 4,
            *[self.hazard] * 2,
            *[self.cpp_statement] * 4 * self.is_cpp,
            self.real_statement,
            lambda: f"p = {self.choose('a', 's.z', 't[1].z')} + {self.index(2)};",
            lambda: f"k = {self.index(4)};",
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

    def files(self):
        """By name, with the entry's first."""
        u, v, x, y = (self.choose(*TYPES) for _ in range(4))
        # Its bytes are written too, and not every byte is a `bool`.
        w = self.choose(*TYPES[1:])
        body = self.block(2, 4) + self.real_statement() + self.assign(value=self.wide())
        body += (self.cpp_statement() if self.is_cpp else "") + self.hazard()
        entry = f"""#include <shared.h>
{CLASSES * self.is_cpp}
static int own(void) {{ return calls; }}
SCYTALE_PROGRAM {y} f(SCYTALE_SECRET {x} x, uint8_t n, SCYTALE_SECRET uint8_t a[4],
                      SCYTALE_SECRET S t[2], {w} w[2], SCYTALE_SECRET uint64_t big,
                      uint64_t log[{self.assignments + 1}]) {{
S s = t[0], *q = t + 1;
uint8_t *p = a, k = 0;
{y} y = x;
Point r = {{0, 0.75}};
memcpy(&r.x, &big, sizeof r.x);
{"std::array<uint8_t, 3> b{a[3], n, uint8_t(x)};" * self.is_cpp}
memset(log, 0, {self.assignments + 1} * sizeof *log);
{body}
return k ^ x ^ y ^ s.u ^ s.v ^ s.z[0] ^ s.z[1] ^ *p ^ q->v ^ own();
}}
"""
        return {
            "entry.cc" if self.is_cpp else "entry.c": entry,
            self.choose("helpers.c", "helpers.cpp"): HELPERS,
            "include/shared.h": HEADER.format(u=u, v=v, real=self.choose("float", "double")),
        }
