"""What is known of a scalar: the types that it may have in Python, and its range in each.

After `best = 0` and `if c: best = x`, Python holds either an int, which never wraps, or a value of
x's type, which does. A circuit has one representation for both. That is right for as long as no
operation tells them apart, which the ranges prove.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from scytale.frontends.position import Position
from scytale.frontends.python.model import integers
from scytale.frontends.python.model.integers import BOOL, INT64, IntegerType
from scytale.frontends.python.model.refusal import Refusal
from scytale.frontends.python.model.types import MAX_WIDTH
from scytale.support.errors import abridge


@dataclass(frozen=True)
class Interval:
    low: int
    high: int

    @staticmethod
    def of(type: IntegerType) -> Interval:
        return Interval(type.low, type.high)

    @staticmethod
    def around(values: Iterable[int]) -> Interval:
        ordered = sorted(values)
        return Interval(ordered[0], ordered[-1])

    def __or__(self, other: Interval) -> Interval:
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def __and__(self, other: Interval) -> Interval:
        return Interval(max(self.low, other.low), min(self.high, other.high))

    def __add__(self, other: Interval) -> Interval:
        return Interval(self.low + other.low, self.high + other.high)

    def __mul__(self, other: Interval) -> Interval:
        return _corners(int.__mul__, self, other)

    def __neg__(self) -> Interval:
        return Interval(-self.high, -self.low)

    def __contains__(self, value: int) -> bool:
        return self.low <= value <= self.high

    def fits(self, type: IntegerType) -> bool:
        return type.low <= self.low and self.high <= type.high

    @property
    def ends(self) -> tuple[int, int]:
        return self.low, self.high

    @property
    def near_zero(self) -> list[int]:
        """Some of its values, among which is every way that one of them compares with 0."""
        return [value for value in (*self.ends, 0) if value in self]

    @property
    def narrowest(self) -> IntegerType:
        if self.low >= 0:
            return IntegerType(max(1, self.high.bit_length()), signed=False)
        return IntegerType(max(~self.low, self.high).bit_length() + 1, signed=True)


ZERO = Interval(0, 0)
_UNBOUNDED = Interval(-1 << 2 * MAX_WIDTH, 1 << 2 * MAX_WIDTH)

Tag = IntegerType | type[int]
"""One of our types, or Python's `int` or `bool`, or a subclass such as an `IntEnum`."""


@dataclass(frozen=True)
class Wrap:
    """An operation that may have wrapped, and the range of its exact result."""

    operation: str
    type: IntegerType
    span: Interval
    position: Position


@dataclass(frozen=True)
class Kind:
    cases: tuple[tuple[Tag, Interval], ...]
    is_array: frozenset[bool] = frozenset([False])
    """Some NumPy functions give a scalar as an array of no axes, which `+=` changes in place.

    This holds both answers if the path decides.
    """
    wrap: Wrap | None = field(default=None, compare=False)
    """Only for the warning of `wrapping`."""

    @staticmethod
    def of(tag: Tag, span: Interval | None = None) -> Kind:
        return Kind(((tag, span or Interval.of(tag if isinstance(tag, IntegerType) else BOOL)),))

    @staticmethod
    def union(cases: Iterable[tuple[Tag, Interval]]) -> Kind:
        spans: dict[Tag, Interval] = {}
        for tag, span in cases:
            if span.low <= span.high:
                spans[tag] = spans.get(tag, span) | span
        return Kind(tuple(sorted(spans.items(), key=lambda case: describe(case[0]))))

    def __or__(self, other: Kind) -> Kind:
        cases = Kind.union(self.cases + other.cases).cases
        return Kind(cases, self.is_array | other.is_array, other.wrap or self.wrap)

    def with_cases(self, cases: Iterable[tuple[Tag, Interval]]) -> Kind:
        return replace(self, cases=Kind.union(cases).cases)

    def __str__(self) -> str:
        return " or ".join(map(describe, self.tags))

    @property
    def tags(self) -> list[Tag]:
        return [tag for tag, _ in self.cases]

    @property
    def is_truth(self) -> bool:
        return all(tag in (bool, BOOL) for tag in self.tags)

    @property
    def is_mixed(self) -> bool:
        """Whether it is one of our types on some paths, and one of Python's on others."""
        return len({isinstance(tag, IntegerType) for tag in self.tags}) > 1

    @cached_property
    def span(self) -> Interval:
        return Interval.around(end for _, span in self.cases for end in span.ends)

    @property
    def python_span(self) -> Interval | None:
        """Its range on the paths where it has one of Python's types, if there are any."""
        spans = [span for tag, span in self.cases if not isinstance(tag, IntegerType)]
        return Interval.around(end for span in spans for end in span.ends) if spans else None

    @cached_property
    def carrier(self) -> IntegerType:
        """The type of its MLIR value.

        Ints all take 64 bits, so that a sum of them stays one sum. The compiler drops idle bits.
        """
        typed = [Interval.of(tag) for tag in self.tags if isinstance(tag, IntegerType)]
        if not typed and not self.is_truth and self.span.fits(INT64):
            return INT64
        return Interval.around(end for span in (self.span, *typed) for end in span.ends).narrowest


def describe(tag: Tag) -> str:
    return str(tag) if isinstance(tag, IntegerType) else f"a Python {tag.__name__}"


def _corners(function: Callable[[int, int], int], a: Interval, b: Interval) -> Interval:
    return Interval.around(itertools.starmap(function, itertools.product(a.ends, b.ends)))


def _quotient(a: Interval, b: Interval) -> Interval:
    divisors = [x for x in (*b.ends, -1, 1) if x and x in b]
    return Interval.around([x // y for x in a.ends for y in divisors] + [0] * (0 in b))


def _bitwise(a: Interval, b: Interval) -> Interval:
    return Interval.of((a | b).narrowest)


def _masked(a: Interval, b: Interval) -> Interval:
    masks = [x for x in (a, b) if x.low >= 0]
    # A constant mask alone sets the range, so that the range settles at once in a loop.
    masks = [x for x in masks if x.low == x.high] or masks
    return Interval(0, min(x.high for x in masks)) if masks else _bitwise(a, b)


def _shifted_left(a: Interval, b: Interval) -> Interval:
    if b.high > MAX_WIDTH:
        return _UNBOUNDED
    shifted = _corners(lambda x, y: x << max(y, 0), a, b)
    return shifted | ZERO if b.low < 0 else shifted


def _shifted_right(a: Interval, b: Interval) -> Interval:
    far = 2 * MAX_WIDTH
    return _corners(lambda x, y: x >> min(y, far), a, b if b.low >= 0 else Interval(0, far))


def _power(a: Interval, b: Interval) -> Interval:
    base, exponent = max(1, -a.low, a.high), max(0, b.high)
    if (base.bit_length() - 1) * exponent > MAX_WIDTH:
        return _UNBOUNDED
    return Interval(0 if a.low >= 0 else -(base**exponent), base**exponent)


EXACT: dict[str, Callable[[Interval, Interval], Interval]] = {
    "add": Interval.__add__,
    "subtract": lambda a, b: a + -b,
    "multiply": Interval.__mul__,
    "floor_divide": _quotient,
    "remainder": lambda _, b: Interval(min(0, b.low + 1), max(0, b.high - 1)),
    "power": _power,
    "left_shift": _shifted_left,
    "right_shift": _shifted_right,
    "bitwise_and": _masked,
    "bitwise_or": _bitwise,
    "bitwise_xor": _bitwise,
    "minimum": lambda a, b: _corners(min, a, b),
    "maximum": lambda a, b: _corners(max, a, b),
}
_LOGICAL = ("bitwise_and", "bitwise_or", "bitwise_xor")
ARITHMETIC = tuple(EXACT)


def _in_numpy(tag: Tag) -> IntegerType:
    if isinstance(tag, IntegerType):
        return tag
    return BOOL if tag is bool else INT64


def promote(first: tuple[Tag, Interval], second: tuple[Tag, Interval]) -> IntegerType:
    """The type in which NumPy computes with two values. A Python int takes the other's type."""
    known = [_in_numpy(tag) for tag, _ in (first, second) if tag is not int]
    if len(known) == 2:
        common = integers.promote(*known)
        if common is None:
            raise Refusal(f"NumPy makes a float of {known[0]} with {known[1]}; cast one of them")
        return common
    common = known[0] if known and known[0] != BOOL else INT64
    for tag, span in (first, second):
        if tag is int and not span.fits(common):
            raise Refusal(f"{describe_misfit(span, common)}; cast one side, to widen or to wrap")
    return common


def describe_misfit(span: Interval, type: IntegerType) -> str:
    end = span.low if span.low < type.low else span.high
    value = abridge(str(end if end.bit_length() < 2000 else hex(end)), 40)
    subject = value if span.low == span.high else f"an int here can reach {value}, which"
    return f"{subject} does not fit in {type}"


def common_type(first: Kind, second: Kind) -> IntegerType:
    """The element type of an array that is made from two values."""
    found = {promote(a, b) for a in first.cases for b in second.cases}
    if len(found) > 1:
        raise ambiguity(first, second)
    return found.pop()


def ambiguity(*kinds: Kind) -> Refusal:
    mixed = next((x for x in kinds if len(x.cases) > 1), "a scalar or an array of no axes")
    return Refusal(
        f"a value here is {mixed}, depending on the path taken, and the result would differ; "
        "cast it to one type, as in U16(x), or start it with one, as in total = U16(0)"
    )


def combine(
    operation: str, first: Kind, second: Kind, *, by_numpy: bool
) -> tuple[Kind, IntegerType | None]:
    """The kind of a result, and the type at which it wraps if it can."""
    results = []
    for a, b in itertools.product(first.cases, second.cases):
        tag: Tag
        if by_numpy or isinstance(a[0], IntegerType) or isinstance(b[0], IntegerType):
            tag = promote(a, b)
        else:
            tag = bool if a[0] is b[0] is bool and operation in _LOGICAL else int
            if operation == "power" and b[1].low < 0:
                raise Refusal("this exponent can be negative, which makes a float")
        if tag == BOOL and operation not in (*_LOGICAL, "multiply", "minimum", "maximum"):
            raise Refusal(
                "Python and NumPy disagree on arithmetic between two Bools; "
                "cast one, as in U8(a > b), or use &, | or ^"
            )
        if operation == "power" and a[0] == BOOL:
            raise Refusal("cast a Bool to an integer type before raising it to a power")
        results.append((tag, EXACT[operation](a[1], b[1])))
    return settle(results, first, second)


def settle(results: list[tuple[Tag, Interval]], *operands: Kind) -> tuple[Kind, IntegerType | None]:
    """Wraps exact results. One circuit serves all cases if wrapping spoils none of them."""
    wraps = {tag for tag, span in results if isinstance(tag, IntegerType) and not span.fits(tag)}
    wrap = min(wraps, key=lambda type: type.width, default=None)
    if wrap is None:
        kind = Kind.union(results)
        if kind.carrier.width > MAX_WIDTH:
            raise Refusal(
                f"this Python int can grow past {MAX_WIDTH} bits; give it a type, as in U64(x)"
            )
        return kind, None
    if len(wraps) > 1 or not all(tag == wrap or span.fits(wrap) for tag, span in results):
        raise ambiguity(*operands)
    whole = Interval.of(wrap)
    return Kind.union((tag, whole if tag == wrap else span) for tag, span in results), wrap
