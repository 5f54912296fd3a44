"""Fixed-point numbers in plain Python, against exact fractions."""

import itertools
import math
import operator
import pickle
from fractions import Fraction

import numpy as np
import pytest

from scytale import U4, Fixed, sigmoid

Small = Fixed[3, 2]
EVERY = [Small.from_raw(raw) for raw in range(-16, 16)]


def exactly(x):
    return Fraction(*x.as_integer_ratio())


def rounded(value, type):
    return type.from_raw(math.floor(value * 2**type.fraction_bits + Fraction(1, 2)))


@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "floordiv", "mod"])
def test_a_result_is_exact_until_it_is_rounded_once(name):
    function = getattr(operator, name)
    for a, b in itertools.product(EVERY, [*EVERY[::3], 3, -0.3]):
        if b:
            assert function(a, b) == rounded(function(exactly(a), exactly(b)), Small), (a, b)


def test_a_tie_goes_up():
    assert Small([0.125, -0.125, -0.375]).tolist() == [0.25, 0, -0.25]
    assert [round(Small(x)) for x in (0.5, -0.5, 2.5)] == [1, 0, 3]


def test_types_widen_to_hold_both_operands():
    assert (Small(1) + Fixed[2, 6](1)).type == Fixed[3, 6]
    assert (np.uint8(200) * Small(0.5)).type == Fixed[9, 2]
    assert (U4(15) * Small(1)).type == Fixed[5, 2]
    assert Small([3.75] * 5).sum() == 18.75


def test_a_float_that_does_not_fit_is_an_error():
    with pytest.raises(OverflowError, match=r"does not fit in Fixed\[3, 2\]"):
        Small(3.9)
    with pytest.raises(ValueError, match="NaN"):
        Small(math.nan)


@pytest.mark.parametrize("function", [np.sqrt, np.exp, np.log, np.tanh, np.sin, np.cos, sigmoid])
def test_functions_are_correctly_rounded_and_saturate(function):
    type = Fixed[12, 20]
    xs = type(np.random.default_rng(0).uniform(0.001, 30, 40))
    expected = np.minimum(function(np.asarray(xs)), 2048 - 2**-20)
    assert np.abs(np.asarray(function(xs)) - expected).max() <= 2**-21


def test_it_pickles():
    xs = Small([1, -2.25])
    assert repr(pickle.loads(pickle.dumps(xs))) == "Fixed[3, 2]([1.0, -2.25])"
