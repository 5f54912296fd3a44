"""Dicts, sets and lists, with secret keys and of secret lengths, agree with Python."""

import collections
import operator
from dataclasses import asdict, astuple, dataclass

import pytest
from agreement import assert_agrees

import scytale
from scytale import I3, U2, U3, U4, U8, U16, Bool, Fixed, Secret, Tensor

PROGRAMS = []
PAIR = {ord("A"): ord("T"), ord("T"): ord("A"), ord("C"): ord("G"), 0: 1, 2: 3}
SPARSE = {n * n * 9: (n, -n) for n in range(80)}
RATES = {0: {1: 10, 2: 20}, 1: {1: 11, 2: 21}, 3: {2: 5}}
MOVES = {(state, key): (state + key) % 3 for state in range(3) for key in range(2)}
PRIMES = frozenset([2, 3, 5, 7])


def program(function):
    PROGRAMS.append(scytale.compile(function))
    return function


@dataclass
class Bid:
    price: int
    bidder: int


@program
def constant_dicts(base: Secret[U8], wide: Secret[U16]):
    n, negated = SPARSE.get(wide, (99, 0))
    known = PAIR.get(base, ord("N")), base in PAIR, base in PAIR.values(), base not in PRIMES
    return *known, n + negated, PAIR.get(base) is None


@program
def lists_of_secret_length_compare(xs: Secret[Tensor[[3], U2]], ys: Secret[Tensor[[2], U2]]):
    a, b = [x for x in xs if x > 1], [y for y in ys if y > 1]
    return a == b, sorted(a) != sorted(b), a < b, a >= b, a == [3], b == []


@program
def totals_by_key(keys: Secret[Tensor[[3], U2]], amounts: Secret[Tensor[[3], Fixed[5, 2]]]):
    totals = collections.defaultdict(int)
    for key, amount in zip(keys, amounts, strict=True):
        totals[key] += amount
    return totals[0], totals[3], len(totals)


@dataclass
class Lot:
    number: int
    bids: list[Bid]


@program
def dataclasses_unpack(a: Secret[U2], b: Secret[U2]):
    lot = Lot(a, [Bid(b, 7)])
    number, [(price, _)] = astuple(lot)
    return number, price, asdict(lot)["bids"][0]["price"]


@program
def missing_keys(a: Secret[U2], b: Secret[U2]):
    return RATES[a][b], MOVES[a, b & 1]


@program
def known_keys(a: Secret[U3], b: Secret[U3]):
    fields = {"a": a, "rest": [b], "c": 1}
    fields["rest"].append(a)
    if a > b:
        fields["a"] += 1
    squares = {n: n * int(a) for n in range(4) if n != 2}
    del squares[0]
    mine = dict(PAIR) | {2: b}
    return fields["a"], fields["rest"], len(fields), sum(squares.values()), list(squares), mine[2]


@program
def secret_keys(keys: Secret[Tensor[[5], U3]], key: Secret[U3]):
    last = {}
    for at, each in enumerate(keys):
        last[each] = at
    removed, kept = last.pop(key, -1), last.setdefault(key ^ 1, 7)
    order = sum(n * int(k) for n, k in enumerate(last))
    for k in last:
        last[k] += 1
    return len(last), removed, kept, order, sum(last.values()), last[keys[0]]


@program
def counting(votes: Secret[Tensor[[6], U2]]):
    counts, groups = collections.Counter(votes), collections.defaultdict(int)
    for at, vote in enumerate(votes):
        groups[vote] += at
    winner, most = counts.most_common(1)[0]
    return winner, most, counts[3], max(groups, key=groups.get), counts.total(), groups == {0: 15}


@program
def a_dict_in_a_long_loop(votes: Secret[Tensor[[100], U2]]):
    counts = {}
    for vote in votes:
        counts[vote] = counts.get(vote, 0) + 1
    return [counts.get(n, 0) for n in range(4)], next(iter(counts))


@program
def sets(xs: Secret[Tensor[[4], U3]], y: Secret[U3]):
    seen, repeats = set(), 0
    for x in xs:
        if x in seen:
            repeats += 1
        seen.add(x)
    odd = {x for x in xs if x & 1}
    seen.discard(y)
    sizes = len(seen | {y}), len(seen & PRIMES), len(seen - odd), len(seen ^ odd)
    return repeats, sizes, odd <= seen, seen == odd, max(seen, default=y), sorted(odd | {y})[0]


@program
def list_methods(xs: Secret[Tensor[[4], U2]], at: Secret[I3], x: Secret[U2]):
    items = list(xs)
    items.insert(at, x)
    items.remove(xs[1])
    del items[0]
    items += [x]
    items.sort(key=lambda item: item & 1, reverse=True)
    pairs = list(zip(xs, items, strict=True))
    return items, items.index(x, 1), pairs.count((x, x)), (x, x) in pairs


@program
def a_filtered_list(xs: Secret[Tensor[[5], U3]], at: Secret[I3]):
    big = [x for x in xs if x > 2]
    weighted = sum(n * int(x) for n, x in enumerate(big))
    products = sum(int(a) * int(b) for a, b in zip(big, reversed(big), strict=True))
    return len(big), weighted, products, sum(big[1:3]), min(big), big[at], big[-1], sorted(big)[0]


@program
def a_stack(tokens: Secret[Tensor[[6], U2]]):
    stack = []
    for token in tokens:
        if token < 2:
            stack.append(token)
        elif not stack or stack.pop() != token - 2:
            return -1
    stack.insert(1, U2(3))
    stack[0] = U2(1)
    return len(stack) + 8 * stack.count(1)


@program
def long_filtered_lists(xs: Secret[Tensor[[300], U3]]):
    rises = []
    for at in range(1, len(xs)):
        if xs[at] > xs[at - 1]:
            rises.append((at, xs[at]))
    small = [x for x in xs if x < 2]
    return len(rises), rises[0][0], sum(int(x) for _, x in rises), len(small), U3(1) in small


@program
def lists_of_public_length(xs: Secret[Tensor[[15], U3]], n: U4):
    doubled, odd = [], []
    for i in range(n):
        doubled.append(xs[i] + xs[i])
        if xs[i] & 1:
            odd.append(i)
    return len(doubled), sum(doubled), sum(odd), max(doubled, default=U3(0)), doubled[-1]


@program
def sorted_by_keys(prices: Secret[Tensor[[5], U2]], down: Secret[Bool]):
    bids = [Bid(price, n) for n, price in enumerate(prices)]
    ranked = sorted(bids, key=operator.attrgetter("price"), reverse=True)
    ranked[0].price = U2(0)
    pairs = sorted(((p, -n) for n, p in enumerate(prices)), reverse=bool(down))
    first = min(bids, key=lambda bid: (bid.price, -bid.bidder))
    return [bid.bidder for bid in ranked], [n for _, n in pairs], first.bidder


@program
def a_long_sort_by_key(prices: Secret[Tensor[[70], U2]]):
    bids = [Bid(price, n) for n, price in enumerate(prices)]
    top = sorted(bids, key=lambda bid: bid.price, reverse=True)[:3]
    return [bid.bidder for bid in top], max(bids, key=lambda bid: bid.price).bidder


@pytest.mark.parametrize("function", PROGRAMS, ids=lambda function: function.__name__)
def test_agrees(function):
    assert None in assert_agrees(function)


@pytest.mark.parametrize("function", [a_dict_in_a_long_loop, long_filtered_lists])
def test_the_loops_are_kept(function):
    assert scytale.compile(function).mlir.count("\n") < 1500
