"""Records, tables, dates and enums as arguments and results."""

from __future__ import annotations

import datetime
import enum
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple, TypedDict

import numpy as np
import pytest
from agreement import assert_agrees

import scytale
from scytale import (
    F32,
    I8,
    U2,
    U3,
    U4,
    U8,
    U16,
    Bool,
    CompileError,
    Fixed,
    Secret,
    Str,
    Tensor,
    UpTo,
)

PROGRAMS = []


def program(function):
    PROGRAMS.append(scytale.compile(function))
    return function


class Tier(enum.Enum):
    GOLD = "gold"
    BASIC = "basic"
    TRIAL = "trial"

    @property
    def is_paid(self):
        return self is not Tier.TRIAL


class Level(enum.IntEnum):
    LOW = -1
    HIGH = 5

    def flipped(self):
        return Level.LOW if self is Level.HIGH else Level.HIGH


class Unit(str, enum.Enum):
    METRE = "a"
    SECOND = "b"


class Point(NamedTuple):
    x: I8
    y: I8


@dataclass
class Customer:
    name: Str[3]
    tier: Tier
    home: Point
    balance: U4
    scores: Tensor[[2], U2]

    def pay(self, amount):
        self.balance -= amount


@dataclass(frozen=True)
class Sale:
    region: U2
    amount: U4


@dataclass(frozen=True)
class Reading:
    weight: Fixed[4, 2]
    glucose: F32


@dataclass
class Offer:
    price: Secret[U4]
    item: U2


class Summary(TypedDict):
    total: U8
    first: Sale


ROW = np.dtype([("name", "S2"), ("age", "u1"), ("day", "datetime64[D]"), ("marks", "i1", (2,))])
STAFF = np.array([(b"a", 3, "2020-02-29", (1, 2)), (b"ab", 0, "1999-01-01", (3, 4))], ROW)
DISCOUNTS = {Tier.GOLD: 3, Tier.BASIC: 1}
CATALOGUE = [Sale(U2(n % 4), U4(n % 11)) for n in range(80)]
LAUNCH = date(2024, 2, 29)


@program
def one_record(customer: Secret[Customer], pair: tuple[U2, Secret[U4]], offer: Offer) -> Customer:
    if customer.tier.is_paid and customer.home.x > offer.item:
        customer.pay(pair[1] + offer.price)
        customer.scores[0] = pair[0]
    return replace(customer, home=Point(customer.home.y, 0))


@program
def inferred_results(customer: Secret[Customer], sale: Secret[Sale]):
    return (
        customer,
        {"sale": sale, "pair": (sale.region, customer.name)},
        [sale, Sale(U2(1), U4(2))],
    )


@program
def enums(tier: Secret[Tier], level: Secret[Level], n: Secret[I8], unit: Secret[Unit], s: Str[5]):
    match tier:
        case Tier.GOLD:
            rank = 2
        case Tier.BASIC | Tier.TRIAL:
            rank = 1
    named = tier.name, tier.value, level.name, level.value, Tier[s] if s == "GOLD" else Tier.TRIAL
    tests = level is Level.LOW, unit == s, s == unit, tier in (Tier.GOLD, Tier.TRIAL), tier == level
    return rank, named, tests, DISCOUNTS.get(tier, 0), level.flipped(), Level(n) if n > 4 else level


@program
def days(a: Secret[date], b: Secret[date]):
    fields = a.year, a.month, a.day, a.weekday(), a.toordinal()
    age = b.year - a.year - ((b.month, b.day) < (a.month, a.day))
    return fields, age, a < b, a == LAUNCH, (a - b).days, LAUNCH - a > timedelta(30), max(a, b)


@program
def new_days(a: Secret[date], n: Secret[I8], month: Secret[U4]):
    later = a + timedelta(days=int(n)) - timedelta(weeks=1)
    return later, a.replace(month=int(month)), abs(2 * (later - a)) // timedelta(7)


@program
def a_table(customers: Secret[Tensor[[3], Customer]], i: Secret[U2], j: Secret[U2]):
    customers[i].pay(U4(1))
    customers[j].balance += 1
    richest = max(customers, key=lambda each: each.balance)
    return richest.name, [each.home for each in customers], customers[i], customers


@program
def rows_that_are_moved_and_changed(customers: Secret[Tensor[[2], Customer]]):
    customers[0], customers[1] = customers[1], customers[0]
    customers[0].scores[1] += 1
    customers[1].balance = U4(0)
    return customers


@program
def a_long_table(sales: Secret[Tensor[[70], Sale]], at: Secret[U8]):
    total = sum(U16(sale.amount) for sale in sales if sale.region == 1)
    return total, sales[at], sales[10:][at & 7].amount, CATALOGUE[at], sales[0] in CATALOGUE


@program
def a_public_number_of_rows(sales: Secret[Tensor[[UpTo[12]], Sale]], region: Secret[U2]) -> Summary:
    totals = {}
    for sale in sales:
        totals[sale.region] = totals.get(sale.region, 0) + int(sale.amount)
    return {"total": totals.get(region, len(sales)), "first": min(sales, key=lambda x: x.amount)}


@program
def rows_as_results(sales: Secret[Tensor[[UpTo[5]], Sale]], least: Secret[U4]):
    large = [sale for sale in sales if sale.amount > least]
    top = sorted(sales, key=lambda sale: sale.amount, reverse=True)[:2]
    return large, top, [sale.region for sale in sales], sales[-1]


@program
def too_many_rows(xs: Secret[Tensor[[4], U2]]):
    return [x for x in xs if x][:2]


@program
def numbers_in_a_public_number_of_rows(xs: Secret[Tensor[[UpTo[6], 2], U3]], at: U3):
    total = U8(0)
    for x, y in xs:
        total += U8(x) * y
    return total, len(xs), (xs > 2).sum(), xs[:, 0].max(), xs[at], xs + 1


@program
def real_numbers(readings: Secret[Tensor[[3], Reading]], at: Secret[U2]):
    heaviest = sorted(readings, key=lambda each: each.weight)[-1]
    return heaviest, readings[at].glucose > 1, sum(each.weight for each in readings)


@program
def a_structured_array(staff: Secret[Tensor[[3], ROW]], at: Secret[U2], name: Secret[Str[2]]):
    staff["age"] ^= 1
    staff[at]["marks"][0] = 7
    old = staff[staff["age"] > 3]
    staff[0] = STAFF[at & 1]
    early = (staff["day"] < np.datetime64("2020-01-01")).sum()
    names = (
        (staff["name"] == name.encode().strip(b"\0")).sum(),
        sum(len(row["name"]) for row in old),
    )
    return staff[at]["age"], len(old), old["age"].sum(), early, names, np.sort(staff, order="age")


@program
def structured_rows_of_a_public_number(staff: Secret[Tensor[[UpTo[3]], ROW]], is_old: Secret[Bool]):
    kept = staff[(staff["age"] > 3) == is_old]
    return len(staff), sum(int(row["marks"][1]) for row in staff), kept["age"].sum(), kept


@pytest.mark.parametrize("function", PROGRAMS, ids=lambda function: function.__name__)
def test_agrees(function):
    assert None in assert_agrees(function, calls=100)


def test_every_kind_of_day():
    @scytale.compile
    def tomorrow(day: Secret[date]):
        return day + timedelta(1), day.weekday()

    years = (1, 100, 400, 1899, 1900, 2000, 2023, 2024, 9998)
    days = [
        date(year, 1, 1) + timedelta(n) for year in years for n in (0, 30, 58, 59, 60, 364, 365)
    ]
    results = tomorrow.map([[day] for day in days], simulate=True)
    assert results == [(day + timedelta(1), day.weekday()) for day in days]


def test_the_size_of_a_table_does_not_show_in_its_program():
    @scytale.compile
    def query(customers: Secret[Tensor[[UpTo[100_000]], Customer]], name: Secret[Str[3]]):
        found = [each for each in customers if each.name == name]
        return len(found), sum(U16(each.balance) for each in found), max(x.home.x for x in found)

    assert query.mlir.count("\n") < 400


def test_encrypted():
    @scytale.compile
    def is_due(customer: Secret[tuple[Str[2], Tier]], day: Secret[date]):
        return customer[0] == "é" and day < LAUNCH, customer[1]

    assert is_due(("é", Tier.BASIC), date(2024, 2, 28)) == (True, Tier.BASIC)


@dataclass
class Vague:
    point: Point
    name: str


@dataclass
class Nested:
    rows: Tensor[[UpTo[3]], U8]


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        (Vague, r"in the field Vague.name: str is not a type of Scytale's; use Str\[n\]"),
        (Nested, "only a whole argument or result can have UpTo"),
        (list[Sale], r"use Tensor\[\[n\], T\]"),
        (datetime.datetime, "use datetime.date"),
    ],
)
def test_an_annotation_that_has_no_size(annotation, cause):
    def function(x):
        return x

    function.__annotations__ = {"x": annotation}
    with pytest.raises(CompileError, match=cause):
        scytale.compile(function).simulate(0)
