"""Reading values, and checking them against a signature."""

import re

import pytest

from scytale import ScytaleError
from scytale.values.literals import parse_value
from scytale.values.signature import Port


def port(width=8, signedness="signless", shape=()):
    return Port("x", width, signedness, shape, secret=True)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("42", 42),
        ("-42", -42),
        ("+7", 7),
        ("010", 10),
        ("0xfF", 255),
        ("-0x80", -128),
        ("true", 1),
        ("100.0", 100),
        ("-0.00", 0),
        ("1.000000000000000000e+02", 100),
        ("9007199254740993.0", 2**53 + 1),
        ("[100.0, 1.000, 2.5e1]", [100, 1, 25]),
        (" [[1, -2], [0x10,-0x1]] ", [[1, -2], [16, -1]]),
        ('["18446744073709551615", "0x10", false]', [2**64 - 1, 16, 0]),
    ],
)
def test_spellings(text, value):
    assert parse_value(text) == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "'' is not an integer"),
        ("1.5", "'1.5' is not an integer"),
        ("1.0000000000000000000000000000000001", "is not an integer"),
        ("1.000", "'1.000' may mean 1 or 1000"),
        ("1.23457E+11", "may have been rounded"),
        ("1e999999999", "is not an integer"),
        ("@file", "'@file' is not an integer"),
        ("1_000", "'1_000' is not an integer"),
        ("1,000", "'1,000' may mean 1 or 1000"),
        ("\N{ARABIC-INDIC DIGIT THREE}", "is not an integer"),
        ("[1e3]", "'1e3' may have been rounded"),
        ("[NaN]", "'NaN' is not an integer"),
        ("[null]", "'null' is not an integer"),
        ("[1, 2", "'[1, 2' is not a JSON list"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param("9" * 100_000, "too many digits", id="long"),
    ],
)
def test_bad_spellings(text, message):
    with pytest.raises(ScytaleError, match=re.escape(message)):
        parse_value(text)


@pytest.mark.parametrize(
    ("width", "signedness", "low", "high"),
    [
        (8, "signless", -128, 255),
        (8, "signed", -128, 127),
        (8, "unsigned", 0, 255),
        (1, "signless", -1, 1),
        (256, "signless", -(2**255), 2**256 - 1),
    ],
)
def test_ranges(width, signedness, low, high):
    scalar = port(width, signedness)
    assert scalar.flatten(low) + scalar.flatten(high) == [low, high]
    for value in (low - 1, high + 1):
        with pytest.raises(ScytaleError, match=f"^{value} is out .* x: .* {low} to {high}$"):
            scalar.flatten(value)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (5, "argument x must be a list of 2 values, not 5"),
        ([1, 2, 3, 4, 5, 6], "argument x must be a list of 2 values, not a list of 6"),
        ([[1, 2, 3], [4]], "argument x[1] must be a list of 3 values, not a list of 1"),
        ([[1, 2, 3], [4, [5], 6]], "argument x[1][1] must be an integer, not [5]"),
        ([[1, 2, 300], [4, 5, 6]], "300 is out of range for argument x[0][2]"),
    ],
)
def test_shape_errors_name_the_element(value, message):
    with pytest.raises(ScytaleError, match=re.escape(message)):
        port(shape=(2, 3)).flatten(value)


def test_results_are_nested_and_signed():
    patterns = [0, 127, 128, 255]
    assert port(shape=(2, 2)).nest(patterns) == [[0, 127], [-128, -1]]
    assert port(signedness="signed", shape=(4,)).nest(patterns, unsigned=True) == patterns
    assert port(signedness="unsigned").nest([255]) == 255
    assert port(width=1).nest([1]) == 1
