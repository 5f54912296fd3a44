"""Classes, `match`, None and recursion mean in the circuit what they do in Python."""

import abc
import bisect
import collections
import copy
import dataclasses
import datetime
import fractions
import functools
import hashlib
import operator
import re
import runpy
import statistics
import struct
from dataclasses import InitVar, dataclass, field
from typing import NamedTuple

import numpy as np
import pytest
from agreement import assert_agrees

import scytale
from scytale import I4, I16, I32, U2, U3, U4, U8, Bool, Secret, Tensor

PROGRAMS = []


def program(function):
    PROGRAMS.append(function if hasattr(function, "simulate") else scytale.compile(function))
    return function


@dataclass(frozen=True)
class Q8:
    raw: I16

    def __mul__(self, other):
        return Q8(I16((I32(self.raw) * other.raw) >> 8))


@dataclass(frozen=True, order=True)
class Vector:
    x: int
    y: int = 1
    label: str = field(default="v", compare=False)

    def __add__(self, other):
        if not isinstance(other, Vector):
            return NotImplemented
        return Vector(self.x + other.x, self.y + other.y)

    def __radd__(self, other):
        return Vector(self.x + other, self.y + other)

    def __neg__(self):
        return dataclasses.replace(self, x=-self.x)

    def __abs__(self):
        return abs(self.x) + abs(self.y)

    def __bool__(self):
        return bool(self.x or self.y)

    @property
    def area(self):
        return self.x * self.y

    @classmethod
    def diagonal(cls, size):
        return cls(size, y=size)

    @staticmethod
    def unit():
        return Vector(1, 1)


class Account:
    fee = 1

    def __init__(self, balance):
        self.__balance, self.moves = int(balance), 0

    @property
    def balance(self):
        return self.__balance

    @balance.setter
    def balance(self, value):
        if value < 0:
            raise ValueError("overdrawn")
        self.__balance = value

    def withdraw(self, amount):
        self.balance -= int(amount) + self.fee
        self.moves += 1

    def __iadd__(self, amount):
        self.balance += int(amount)
        return self


class Premium(Account):
    fee = 0

    def __init__(self, balance, bonus):
        super().__init__(int(balance) + bonus)


class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): ...

    def twice(self):
        return 2 * self.area()


@dataclass
class Square(Shape):
    side: int
    grow: InitVar[int] = 0
    seen: list = field(default_factory=list)

    def __post_init__(self, grow):
        self.side += grow

    def area(self):
        self.seen.append(self.side)
        return self.side * self.side


@functools.total_ordering
class Version:
    __slots__ = ("major", "minor")

    def __init__(self, major, minor):
        self.major, self.minor = major, minor

    def __eq__(self, other):
        return (self.major, self.minor) == (other.major, other.minor)

    def __lt__(self, other):
        return (self.major, self.minor) < (other.major, other.minor)


class Ring:
    def __init__(self, items):
        self.items = list(items)

    def __len__(self):
        return len(self.items)

    def __getitem__(self, at):
        return self.items[int(at) % len(self)]

    def __setitem__(self, at, value):
        self.items[int(at) % len(self)] = value

    def __iter__(self):
        return iter(self.items)

    def __call__(self, at, **options):
        return self[at] + options.get("plus", 0)


class Span(NamedTuple):
    low: int
    high: int = 9

    @property
    def width(self):
        return self.high - self.low

    def __add__(self, other):
        return Span(min(self.low, other.low), max(self.high, other.high))


class Tariff:
    def __init__(self):
        self.rates, self.base = [3, 1, 4, 1], 2

    def price(self, zone):
        return self.rates[zone] + self.base


Pair = collections.namedtuple("Pair", "left right")
TARIFF, ORIGIN = Tariff(), Vector(2, 3)
CORNERS = [Vector(n, 7 - n) for n in range(4)]


@program
def small_class(amount: Secret[I16], rate: I16) -> I16:
    return (Q8(amount) * Q8(rate)).raw


@program
def operators_of_a_dataclass(a: Secret[I4], b: Secret[I4], at: Secret[U2]):
    v, w = Vector(int(a), int(b)), Vector.diagonal(int(b))
    best = v if v > w else ORIGIN
    total = sum([v, -w, Vector.unit(), CORNERS[at]])
    return abs(total), best.area, v == w, v != ORIGIN, v <= w, not v, max(v, w).x, v == 3


@program
def objects_that_change(a: Secret[U4], b: Secret[U3], is_premium: Secret[Bool]):
    plain, premium = Account(a), Premium(a, bonus=2)
    alias = plain
    if is_premium:
        premium.withdraw(b)
    else:
        alias.withdraw(b)
    alias += 3
    return plain.balance, premium.balance, plain.moves, alias is plain, isinstance(premium, Account)


@program
def objects_at_a_secret_index(i: Secret[U2], j: Secret[U2], amount: Secret[U3]):
    accounts = [Account(5 * n) for n in range(3)]
    payer, payee = accounts[i], accounts[j]
    payer.withdraw(amount)
    payee.balance += int(amount)
    return [each.balance for each in accounts], payer.balance, payer is payee


@program
def an_object_in_a_long_loop(xs: Secret[Tensor[[120], U2]]):
    account = Account(1000)
    for x in xs:
        if x > 1:
            account.withdraw(x)
    return account.balance, account.moves


@program
def dataclass_hooks_and_copies(a: Secret[U3]):
    square = Square(int(a), grow=1)
    shallow, deep = copy.copy(square), copy.deepcopy(square)
    shallow.side = 0
    return square.twice(), len(shallow.seen), len(deep.seen), square == deep, square.side


@program
def an_order_of_its_own(xs: Secret[Tensor[[4], U2]]):
    versions = [Version(x >> 1, n % 2) for n, x in enumerate(xs)]
    ranked = sorted(range(4), key=lambda n: versions[n], reverse=True)
    return versions[0] >= versions[1], min(versions).minor, sorted(versions)[2].major, ranked


@program
def a_container_of_its_own(xs: Secret[Tensor[[3], U3]], at: Secret[U3]):
    ring, options = Ring(xs), {"plus": 1}
    ring[at] += 1
    return len(ring), ring(int(at) + 1, **options), U3(2) in ring, list(ring)


@program
def named_tuples(a: Secret[U3], b: Secret[U3]):
    span = Span(a) if a > b else Span(low=a, high=b)._replace(low=U3(0))
    low, high = span + Span(b, b)
    pair = Pair(a, b) if a else Pair(b, a)
    return int(low), int(high), Span(int(a)).width, pair.right, pair._asdict()["left"], pair[1]


@program
def constant_objects(zone: Secret[U3]):
    return TARIFF.price(zone), (ORIGIN + Vector(int(zone))).x, operator.attrgetter("base")(TARIFF)


@program
def pure_calls_on_constants(x: Secret[U8]):
    known = [
        len("a,b".upper().split(",")),
        int.from_bytes(hashlib.sha256(b"key").digest()[:1], "big"),
        struct.unpack("<H", b"\1\0")[0],
        int(fractions.Fraction(7, 2) * 2),
        len(re.findall("a", "banana")),
        statistics.median(n for n in (1, 5, 9)),
        bisect.bisect([1, 5, 9], 6),
        (datetime.date(2024, 3, 1) - datetime.date(2024, 2, 1)).days,
        len("-".join(f"{n:02}" for n in range(3))),
        int(np.linalg.norm([3, 4])),
        getattr(TARIFF, "missing", 4),
    ]
    kinds = isinstance(x, np.integer), isinstance(x, int), isinstance(known, list | tuple)
    return [int(x) + n for n in known], kinds, hasattr(x, "dtype"), type(x) is np.uint8


@program
def match_values(op: Secret[U3], a: U4, b: Secret[U4]):
    match op:
        case 0:
            return a + b
        case 1 | 2 if a > b:
            return a - b
        case (3 | 4) as same:
            return U4(same)
        case other if other > 6:
            raise ValueError("no such operation")
        case _:
            return b


@program
def match_structures(a: Secret[U2], b: Secret[U2]):
    n = rest = 9
    match a, Vector(b, a), {"k": b}:
        case 0, Vector(x=0), _:
            found = 1
        case (1, Vector(n, 1), _) | (n, Vector(3), _):
            found = 2
        case _, _, {"k": 1, **others}:
            found = 3 + len(others)
        case [_, str() | Span(), *_]:
            found = 4
        case [_, *more]:
            found, rest = 5, len(more)
    return found, int(n), rest


@program
def match_in_a_loop(ops: Secret[Tensor[[40], U2]]):
    total = U4(0)
    for op in ops:
        match op:
            case 0:
                continue
            case 1:
                total += 1
            case 2 if total > 5:
                break
    return total


def first_above(xs, limit):
    for x in xs:
        if x > limit:
            return x
    return None


@program
def values_that_may_be_none(xs: Secret[Tensor[[4], U8]], limit: Secret[U8]):
    found, least = first_above(xs, limit), None
    for x in xs:
        if x & 1 and (least is None or x < least):
            least = x
    match least:
        case None:
            least = U8(0)
    later = next((n for n, x in enumerate(xs) if x == limit), -1)
    return U8(0) if found is None else found + 1, found or U8(7), found == limit, least, later


@program
def a_variable_of_the_outer_function(xs: Secret[Tensor[[3], U3]]):
    count = 0

    def note(x):
        nonlocal count
        if x > 3:
            count += 1

    for x in xs:
        note(x)
    return count


@program
def clamped_counter(xs: Secret[Tensor[[30], U3]], n: U8):
    q = 0
    for i in range(n):
        if xs[i] > 3:
            q = min(q + 3, 300)
    return q


@program
def counters_that_are_reset(xs: Secret[Tensor[[90], Bool]], n: U4):
    run = longest = level = 0
    for i in range(int(n) * 6):
        run = run + 1 if xs[i] else 0
        longest = max(longest, run)
        level = max(0, min(level + (2 if xs[i] else -1), 7))
    return longest, level


def best(xs):
    return max(best(xs[1:]), xs[0] + best(xs[2:])) if len(xs) else U4(0)


@functools.lru_cache
def best_cached(xs):
    return max(best_cached(xs[1:]), xs[0] + best_cached(xs[2:])) if len(xs) else U4(0)


@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@program
def recursion_with_a_cache(xs: Secret[Tensor[[26], U4]]):
    return best_cached(tuple(xs)), best(xs[:9]), best(list(xs[:9])), fibonacci(80) % 7


@program
def edit_distance(a: Secret[Tensor[[6], U2]], b: Secret[Tensor[[5], U2]]):
    @functools.lru_cache(maxsize=None)  # noqa: UP033 - as people write it
    def distance(i, j):
        if i == 0 or j == 0:
            return i + j
        if a[i - 1] == b[j - 1]:
            return distance(i - 1, j - 1)
        return 1 + min(distance(i - 1, j), distance(i, j - 1), distance(i - 1, j - 1))

    return distance(len(a), len(b))


@program
def recursion_in_a_loop(prices: Secret[Tensor[[8], U2]]):
    @functools.cache
    def cut(n):
        return max((int(prices[i]) + cut(n - i - 1) for i in range(n)), default=0)

    return cut(8)


@program
def recursion_that_can_fail(xs: Secret[Tensor[[5], U2]]):
    @functools.cache
    def walk(n):
        if n < 2:
            return [1, 2, 3][xs[n]]
        return walk(n - 1) if xs[n] else walk(n - 2) + 1

    return walk(4)


@pytest.mark.parametrize("function", PROGRAMS, ids=lambda function: function.__name__)
def test_agrees(function):
    assert None in assert_agrees(function)


def test_a_match_with_many_cases(tmp_path):
    cases = "".join(f"  case {n}: y = {n * n % 251}\n" for n in range(250))
    heading = "from scytale import U8, Secret, compile\n@compile\ndef f(x: Secret[U8]):\n"
    (tmp_path / "long.py").write_text(f"{heading} y = 7\n match x:\n{cases} return y")
    function = runpy.run_path(str(tmp_path / "long.py"))["f"]
    assert function.map([[0], [20], [249], [250]], simulate=True) == [0, 149, 4, 7]


def test_a_repeated_call_is_lowered_once():
    @scytale.compile
    def plain(xs: Secret[Tensor[[60], U4]]):
        return best(tuple(xs))

    assert plain.mlir.count("arith.max") < 2 * 60


def test_a_clamped_counter_takes_the_bits_of_its_limit():
    assert "-> (ui9)" in scytale.compile(clamped_counter).mlir


def test_a_change_to_a_constant_object_is_seen(monkeypatch):
    function = scytale.compile(constant_objects)
    assert function.simulate(2)[0] == 6
    monkeypatch.setattr(TARIFF, "base", 5)
    assert function.simulate(2)[0] == 9
    monkeypatch.setattr(Tariff, "price", lambda self, zone: self.rates[zone])
    assert function.simulate(2)[0] == 4


def test_using_none_fails_the_call():
    @scytale.compile
    def careless(xs: Secret[Tensor[[2], U3]]):
        return first_above(xs, 3) + 1

    assert careless.simulate([1, 5]) == 6
    with pytest.raises(scytale.CheckError, match="is None"):
        careless.simulate([1, 2])
