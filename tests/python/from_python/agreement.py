"""Compares a compiled function with its Python original, on seeded inputs."""

import collections
import os
import random
import re
import traceback
from typing import NamedTuple

import numpy as np

from scytale import CheckError
from scytale.frontends.python.source.annotations import parts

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
    element, shape = parts(type)

    def draw(shape):
        if shape:
            return [draw(shape[1:]) for _ in range(shape[0])]
        small = [element.wrap(rng.randint(-2, 8)) for _ in range(2)]
        corner = rng.choice([element.low, element.high, *small])
        return corner if rng.random() < 0.6 else rng.randint(element.low, element.high)

    return draw(shape)


def random_calls(function, calls, seed):
    rng, parameters = random.Random(seed), function.declaration.parameters
    return [[random_value(rng, each.type) for each in parameters] for _ in range(calls)]


def comparable(result):
    if isinstance(result, CheckError):
        return Failed(result.kind, result.line)
    if isinstance(result, tuple):
        return tuple(map(comparable, result))
    return result.tolist() if isinstance(result, np.ndarray) else result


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
