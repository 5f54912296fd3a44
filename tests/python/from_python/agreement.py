"""Compares a compiled function with its Python original, on seeded inputs."""

import collections
import dataclasses
import datetime
import enum
import os
import random
import re
import traceback
from typing import NamedTuple

import numpy as np

from scytale import CheckError
from scytale.frontends.python.model.integers import IntegerType, OddWidth
from scytale.frontends.python.model.schema import RecordType
from scytale.frontends.python.model.types import TensorType
from scytale.values.annotations import TextType
from scytale.values.fixed import FixedNumber

KINDS = {
    AssertionError: "assertion",
    LookupError: "index",
    ZeroDivisionError: "division",
    ValueError: "value",
    OverflowError: "overflow",
}
# NumPy raises the same for an index and for a stored scalar that need over 63 bits.
TOO_WIDE = "index or overflow"


class Failed(NamedTuple):
    kind: str
    line: int


def random_value(rng, type):
    if isinstance(type, TensorType):
        rows, *inner = type.shape
        row = TensorType(tuple(inner), type.element) if inner else type.element
        return [
            random_value(rng, row) for _ in range(rng.randint(0, rows) if type.is_bounded else rows)
        ]
    if isinstance(type, RecordType):
        return {field.name: random_value(rng, field.type) for field in type.fields}
    if isinstance(type, TextType):
        return random_text(rng, type)
    if isinstance(type, enum.EnumMeta):
        return rng.choice(list(type))
    if type is datetime.date:
        day = rng.choice(
            [1, 3_652_059, rng.randint(1, 3_652_059), *rng.sample(range(738_900, 739_300), 5)]
        )
        return datetime.date.fromordinal(day)
    if not isinstance(type, IntegerType):
        return rng.randint(-16, 15) / 4
    small = [type.wrap(rng.randint(-2, 8)) for _ in range(2)]
    corner = rng.choice([type.low, type.high, *small])
    return corner if rng.random() < 0.6 else rng.randint(type.low, type.high)


def random_text(rng, type):
    """Of few characters, so that searches find them."""
    alphabet = rng.choice(["ab", "aé", "aab\0é€😀", "aAzZ9 \n@[`{"])
    data = "".join(rng.choices(alphabet, k=type.capacity)).encode()
    data = data[: rng.choice([type.capacity, rng.randint(0, type.capacity)])]
    return data.decode(errors="ignore") if type.is_text else data


def random_calls(function, calls, seed):
    rng, parameters = random.Random(seed), function.declaration.parameters
    return [[random_value(rng, each.type) for each in parameters] for _ in range(calls)]


def comparable(result):
    if isinstance(result, CheckError):
        return Failed(result.kind, result.line)
    if isinstance(result, np.ndarray | np.generic | OddWidth | FixedNumber):
        return comparable(result.tolist())
    if dataclasses.is_dataclass(result):
        return type(result), comparable(vars(result))
    if isinstance(result, dict):
        return {name: comparable(value) for name, value in result.items()}
    if isinstance(result, tuple):
        return tuple(map(comparable, result))
    return list(map(comparable, result)) if isinstance(result, list) else result


def outcome_in_python(function, arguments):
    """The original's result, or how and where it raises."""
    try:
        return comparable(function.original(*arguments))
    except CheckError as error:
        return comparable(error)
    except tuple(KINDS) as error:
        frames = traceback.extract_tb(error.__traceback__)
        frame = [x for x in frames if x.filename == function.position.file][-1]
        if re.search(r"\braise\b", frame.line):
            return Failed("raise", frame.lineno)
        kind = next(kind for base, kind in KINDS.items() if isinstance(error, base))
        return Failed(TOO_WIDE if str(error).endswith("to C long") else kind, frame.lineno)


def fails_in_the_clear(function, arguments, failure):
    """Such a failure does not depend on the secrets, and is reported before those that do."""
    parameters = function.declaration.parameters
    calls = [
        [
            new if each.secret else old
            for each, old, new in zip(parameters, arguments, call, strict=True)
        ]
        for call in random_calls(function, 100, seed=0)
    ]
    is_real = any(outcome_in_python(function, call) == failure for call in calls)
    return is_real and all(comparable(x) == failure for x in function.map(calls, simulate=True))


def assert_agrees(function, calls=60, seed=0):
    """Counts the calls by how they end: by the kind of their failure, or None if they return."""
    cases, ends = random_calls(function, calls, seed), collections.Counter()
    for arguments, row in zip(cases, function.map(cases, simulate=True), strict=True):
        actual, expected = comparable(row), outcome_in_python(function, arguments)
        failed = isinstance(expected, Failed)
        assert isinstance(actual, Failed) == failed, (arguments, actual, expected)
        if failed:
            assert os.path.basename(row.file) == os.path.basename(function.position.file)
            if expected.kind == TOO_WIDE and actual.kind in ("index", "overflow"):
                expected = expected._replace(kind=actual.kind)
        if actual != expected:
            assert failed, (arguments, actual, expected)
            assert fails_in_the_clear(function, arguments, actual), (arguments, actual, expected)
        ends[expected.kind if failed else None] += 1
    return ends
