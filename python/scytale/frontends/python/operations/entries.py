"""The entries of dicts and sets, which are a list of keys with their values, in Python's order."""

import math
from collections.abc import Sequence
from typing import Any

from scytale.frontends.python.emission import checks
from scytale.frontends.python.emission.context import Context, changes_constant
from scytale.frontends.python.model.integers import BOOL
from scytale.frontends.python.model.refusal import Refusal, attempt
from scytale.frontends.python.model.symbols import (
    ABSENT,
    Cell,
    List,
    Rounds,
    Scalar,
    Value,
    describe,
)
from scytale.frontends.python.operations import (
    arrays,
    forms,
    lookups,
    merging,
    objects,
    sequences,
    tensors,
)
from scytale.frontends.python.operations.sequences import Pair, Truth


class Known(tuple[tuple[Any, Value], ...]):
    """Entries whose keys are all known, and so can be hashed."""

    places: dict[Any, int]

    def __new__(cls, entries: Sequence[Value], places: dict[Any, int] | None = None) -> "Known":
        made = super().__new__(cls, entries)
        made.places = places or {key: at for at, (key, _) in enumerate(entries)}
        return made


def _held(cx: Context, entries: Value) -> Value:
    found = sequences.held(cx, entries)
    if isinstance(found, Known) or not isinstance(found, tuple | list):
        return found
    return Known(found) if all(cx.is_known(key) for key, _ in found) else found


def _check_key(cx: Context, key: Value) -> None:
    if isinstance(key, tuple):
        for part in key:
            _check_key(cx, part)
    elif arrays.is_array(key) or isinstance(key, List) or not objects.python_type(key).__hash__:  # type: ignore[truthy-function]
        raise Refusal(f"{describe(key)} cannot be hashed, and so cannot be a key")


def _hits(cx: Context, pairs: Sequence[Pair], key: Value) -> list[Truth]:
    def equal(own: Value) -> Truth:
        return forms.same(own, key) or lookups.equal(cx, own, key)

    for number, (present, (own, _)) in enumerate(pairs):
        # So it is for a key that a loop has just taken from these entries.
        is_there = present is True or (getattr(present, "name", None), True) in cx.state.path
        if is_there and forms.same(own, key):
            return [at == number for at in range(len(pairs))]
    return [sequences.both(cx, present, equal(own)) for present, (own, _) in pairs]


def contains(cx: Context, entries: Value, key: Value) -> Truth:
    _check_key(cx, key)
    found = _held(cx, entries)
    if not isinstance(found, Known):
        return sequences.any_of(cx, _hits(cx, sequences.pairs(cx, found), key))
    if cx.is_known(key):
        return attempt(found.places.__contains__, key)
    return lookups.contains(cx, list(found.places), key)


def find(cx: Context, entries: Value, key: Value) -> tuple[Truth, Value]:
    """Whether a key is there, and if so, its value."""
    _check_key(cx, key)
    found = _held(cx, entries)
    if isinstance(found, Known):
        if cx.is_known(key) or not found:
            at = attempt(found.places.get, key) if found else None
            return (False, None) if at is None else (True, found[at][1])
        return lookups.get(cx, list(found.places), [value for _, value in found], key)
    pairs = sequences.pairs(cx, found)
    hits = zip(_hits(cx, pairs, key), pairs, strict=True)
    possible = [(hit, value) for hit, (_, (_, value)) in hits if hit is not False]
    if certain := [pair for pair in possible if pair[0] is True or len(possible) == 1]:
        return certain[0]
    if not possible:
        return False, None
    tests, values = zip(*possible, strict=True)
    marks = arrays.read_only(tensors.from_elements(cx, (len(tests),), BOOL, tests))
    return lookups.pick(cx, marks, values)


def _changeable(entries: Value) -> List:
    if not isinstance(entries, List):
        raise changes_constant()
    return entries


def store(cx: Context, entries: Value, key: Value, value: Value) -> None:
    _check_key(cx, key)
    cell, found = _changeable(entries), _held(cx, entries)
    if isinstance(found, Known) and cx.is_known(key):
        at = attempt(found.places.get, key)
        if at is None:
            cx.store(cell, Known((*found, (key, value)), found.places | {key: len(found)}))
        else:
            cx.store(
                cell, Known((*found[:at], (found[at][0], value), *found[at + 1 :]), found.places)
            )
        return
    pairs = sequences.pairs(cx, found)
    hits = _hits(cx, pairs, key)
    changed: list[Pair] = [
        (present, (own, merging.either(cx, hit, value, old, "a value of this dict")))
        for hit, (present, (own, old)) in zip(hits, pairs, strict=True)
    ]
    limit = _count_values(cx, [key, *(own for _, (own, _) in pairs)])
    is_new = sequences.negated(cx, sequences.any_of(cx, hits))
    if isinstance(found, Known) and len(found) == limit:
        is_new = False
    if is_new is not False:
        changed.append((is_new, (key, value)))
    if limit is not None and len(changed) > limit:
        changed = sequences.without_a_gap(cx, changed)
    is_known = isinstance(found, Known) and is_new is False
    cx.store(cell, sequences.of_pairs(changed, None if is_known else limit))


def add(cx: Context, entries: Value, key: Value, value: Value) -> None:
    """For a key that is not there. The other values stay the very lists and objects they are."""
    if sequences.is_value(value) or cx.is_known(key):
        store(cx, entries, key, value)
    else:
        sequences.extend(cx, _changeable(entries), ((key, value),))


def _count_values(cx: Context, keys: Sequence[Value]) -> int | None:
    """How many values some keys can take between them, if that is easy to tell."""
    form = forms.join_all(
        [forms.Fixed(ABSENT, cx.state), *(forms.Fixed(x, cx.state) for x in keys)]
    )
    leaves = [leaf for _, leaf in forms.leaves(form)]
    if not leaves or not all(isinstance(leaf, forms.Number) for leaf in leaves):
        return None
    if any(isinstance(x, Cell) for x in keys):
        return None
    return math.prod(leaf.kind.span.high - leaf.kind.span.low + 1 for leaf in leaves)


def remove(cx: Context, entries: Value, key: Value) -> None:
    """Does nothing if the key is not there."""
    _check_key(cx, key)
    cell, pairs = _changeable(entries), sequences.pairs(cx, _held(cx, entries))
    kept = [
        (sequences.both(cx, present, sequences.negated(cx, hit)), entry)
        for hit, (present, entry) in zip(_hits(cx, pairs, key), pairs, strict=True)
    ]
    cx.store(cell, sequences.of_pairs(kept))


def rounds(cx: Context, entries: Value, part: int | None) -> Rounds:
    """The keys for 0, the values for 1, or both. Values may change while a loop goes over them."""
    start = sequences.held(cx, entries)
    first = sequences.pairs(cx, start)

    def item(at: int | Scalar) -> Value:
        now = sequences.held(cx, entries)
        pairs = first if now is start else sequences.pairs(cx, now)
        if now is not start:
            before, after = (
                tuple((x, key) for x, (key, _) in y[: len(first)]) for y in (first, pairs)
            )
            if not forms.same(before, after):
                raise Refusal("a dict or a set cannot change its keys while a loop goes over it")
            is_same = sequences.negated(
                cx, sequences.any_of(cx, [x for x, _ in pairs[len(first) :]])
            )
            checks.require(cx, is_same, "value", "the dict changed its size in a loop over it")
        if isinstance(at, int):
            entry = pairs[at][1]
            return entry if part is None else entry[part]
        items = [entry if part is None else entry[part] for _, entry in pairs[: len(first)]]
        return sequences.at_place(cx, items, at)

    def present(at: int | Scalar) -> Truth:
        return sequences.as_truth(cx, merging.choose(cx, at, [there for there, _ in first]))

    is_complete = all(there is True for there, _ in first)
    return Rounds(len(first), item, is_iterator=False, present=None if is_complete else present)
