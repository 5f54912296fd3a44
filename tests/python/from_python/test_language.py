"""Python's own constructs mean the same in the circuit. Narrow types keep compiling quick."""

import enum
import functools
import itertools
import math
import operator
from typing import NamedTuple

import pytest
from agreement import assert_agrees

import scytale
from scytale import I3, I4, I8, U2, U3, U4, U8, U16, U64, U70, Bool, Secret, Tensor

PROGRAMS = []
SQUARES = [n * n - 20 for n in range(16)]
GRID = [[3 * row - column for column in range(3)] for row in range(4)]
PAIRS = ((1, 2), (3, 5), (8, 13), (21, 34))
SETTINGS = {"offset": 3}


class Limits(NamedTuple):
    low: int
    high: int


class Level(enum.IntEnum):
    HIGH = 200


LIMITS = Limits(2, 9)


def program(function):
    PROGRAMS.append(function if hasattr(function, "simulate") else scytale.compile(function))
    return function


@program
def division(a: Secret[I4], b: Secret[I4], c: Secret[U3]):
    return a // b, a % b, divmod(a, 3), divmod(a, -3), a // 4, a % 4, divmod(c, U3(b)), 7 // c


@program
def shifts(a: Secret[I4], b: Secret[I4], c: Secret[U3]):
    return a << b, a >> b, c << c, c >> U3(b), 1 << c, a << 5, a >> 7, 1 << int(c), -9 >> int(c)


@program
def mixed_types(a: Secret[I8], b: Secret[U8], c: Secret[U3], d: U64):
    return a + b, b - c, a ^ c, a < b, a == d, b > -1, b < 300, I3(b), U16(a), Bool(c), U70(a) >> 66


@program
def subclass_of_int(a: Secret[U8], b: Secret[U3]):
    return a + Level.HIGH, b + Level.HIGH, int(b) + Level.HIGH, a == Level.HIGH, b + True


@program
def unary(a: Secret[I4], b: Secret[U3], c: Secret[Bool]):
    return -a, +a, ~a, abs(a), -b, ~b, ~c, not a, a.bit_count(), a**2, b ** U2(b), pow(b, 3), c * a


@program
def exact_ints(a: Secret[U4], b: Secret[I3]):
    x, y = int(a), int(b)
    return x * 1000 - y, ~x, x // 3 - (y % 3), abs(y) + (x > y), (x << 70) >> 68, -x & y


@program
def branches(a: Secret[U4], b: Secret[U4], flag: Bool):
    if a > b:
        larger, sign = a, 1
    elif a == b:
        larger, sign = 0, 0
    else:
        larger, sign = b, -1
    both = a and b
    return larger, sign, both, a or b or 7, 2 < a <= b != 9, a if flag and not b else 3


@program
def early_returns(a: Secret[U4], xs: Secret[Tensor[[4], U4]]) -> I8:
    if a == 0:
        return -2
    for i, x in enumerate(xs):
        if x == a:
            return i
        if x == 0:
            if i % 2:
                break
            continue
        a += 1
    else:
        return -1
    return 100 + I8(a)


@program
def nested_loops(xs: Secret[Tensor[[3], U3]], ys: Secret[Tensor[[3], U3]]):
    pairs = 0
    for x in xs:
        for j, y in enumerate(reversed(ys), 1):
            if y > x:
                break
            pairs += j
    return pairs, [x ^ y for x, y in zip(xs, ys[::-1], strict=True)]


@program
def long_loop_with_exits(x: Secret[U4], limit: U8) -> I8:
    count = 0
    for i in range(5, 400, 3):
        if i % 2:
            continue
        if i > limit:
            break
        if i % 50 == 0:
            count += 1
        if i == 200:
            return x
    return count - i % 7


@program
def long_count(xs: Secret[Tensor[[40], Bool]]):
    count, wrapped = 0, U3(0)
    for x in xs:
        count += x
        wrapped += x
    return count, wrapped


@program
def run_time_ranges(x: Secret[U4], n: U4, m: Secret[U2]):
    total = 0
    for i in range(n, 2, -3):
        total += i
    for _ in range(m):
        x += 3
    return total, x


@program
@scytale.compile(max_iter=8)
def euclid(a: Secret[U3], b: Secret[U3]):
    steps = 0
    while b != 0:
        a, b = b, a % b
        steps += 1
    return a, steps


@scytale.max_iter(5)
def lowest_set_bit(x):
    place = 0
    while True:
        if x & 1 or place == 4:
            return place
        x >>= 1
        place += 1


@program
def while_in_helper(x: Secret[U4], n: U8):
    if n == 0:
        return 0, 0
    halvings = 0
    while n % 2 == 0:
        n //= 2
        halvings += 1
    return lowest_set_bit(x), halvings


def clamp(x, low=0, *, high):
    return min(max(x, low), high)


def parity(bits):
    return bits[0] if len(bits) == 1 else parity(bits[::2]) ^ parity(bits[1::2])


@scytale.compile
def widened(x: Secret[U8]) -> U4:
    return x * 32 >> 5


@program
def helpers(x: Secret[U4], bits: Secret[Tensor[[5], Bool]]):
    def shifted(by=1):
        return x + by + SETTINGS["offset"]

    first = shifted()
    x += 1
    doubled = list(map(lambda v: v * 2, (x, first)))  # noqa: C417
    return clamp(x, LIMITS.low, high=LIMITS.high), parity(bits), shifted(2), widened(x), doubled


@program
def tables(i: Secret[I4], row: Secret[U2], column: Secret[I3]):
    low, high = PAIRS[row]
    return SQUARES[i], GRID[row][column % 3], high - low, b"scyt"[row], i in (1, -3), i in range(3)


@program
def secret_indices(xs: Secret[Tensor[[5], U3]], i: Secret[I3], j: Secret[U2]):
    before = xs[i]
    xs[j] += 1
    xs[1:][j] ^= 2
    counts = [0] * 4
    counts[j] += 1
    return before, xs, counts, xs[::-1][j], xs[-1]


@program
def builtins(xs: Secret[Tensor[[4], U3]], t: Secret[U3]):
    return (
        sum(xs),
        sum(int(x) for x in xs if x > t),
        sum(x > t for x in xs),
        min(xs),
        max(t, *xs[:2]),
        max(range(len(xs)), key=lambda i: xs[i]),
        any(x == t for x in xs),
        all(xs),
        math.prod(xs[:2]),
        functools.reduce(operator.xor, xs),
        (t, xs[0]) < (xs[1], xs[2]),
    )


@program
def lists(xs: Secret[Tensor[[4], U3]]):
    first, *rest = xs
    alias = rest
    alias.append(first)
    rest += [xs[1]]
    windows = []
    for i in range(len(rest) - 1):
        windows.append(sum(rest[i : i + 2]))
    rows = [[0] * 2] * 2
    rows[0][1] = first
    return windows, rows, sorted(xs[:3]), [a - b for a, b in itertools.pairwise(xs)]


@program
def bubble_sort(xs: Secret[Tensor[[4], U2]]) -> Tensor[[4], U2]:
    for i in range(len(xs)):
        for j in range(len(xs) - 1 - i):
            if xs[j] > xs[j + 1]:
                xs[j], xs[j + 1] = xs[j + 1], xs[j]
    return xs


@program
def double_buffering(xs: Secret[Tensor[[3], U2]]):
    current, following = xs, xs.copy()
    for _ in range(7):
        for i in range(3):
            following[i] = current[i - 1] ^ (current[i] >> 1)
        current, following = following, current
    return current, xs


@pytest.mark.parametrize("function", PROGRAMS, ids=lambda function: function.__name__)
def test_agrees(function):
    assert assert_agrees(function).keys() == {None}
