"""Compares a compiled function with its Python original, on seeded inputs."""

import random

import numpy as np

from scytale.from_python.annotations import parts


def random_value(rng, type):
    element, shape = parts(type)

    def draw(shape):
        if shape:
            return [draw(shape[1:]) for _ in range(shape[0])]
        corner = rng.choice([element.low, element.high, element.wrap(rng.randint(-2, 8))])
        return corner if rng.random() < 0.5 else rng.randint(element.low, element.high)

    return draw(shape)


def comparable(result):
    if isinstance(result, tuple):
        return tuple(map(comparable, result))
    return result.tolist() if isinstance(result, np.ndarray) else result


def assert_agrees(function, calls=60, seed=0, may_raise=()):
    """Returns how many calls were compared: those on which the original raised nothing."""
    rng, cases = random.Random(seed), []
    for _ in range(calls):
        arguments = [random_value(rng, each.type) for each in function.declaration.parameters]
        try:
            cases.append((arguments, function.original(*arguments)))
        except may_raise:
            continue
    simulated = function.map([arguments for arguments, _ in cases], simulate=True)
    for (arguments, expected), actual in zip(cases, simulated, strict=True):
        assert comparable(actual) == comparable(expected), arguments
    return len(cases)
