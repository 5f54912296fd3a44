"""Compiled functions as pickles."""

import copy
import pickle
import subprocess
import sys

import pytest

import scytale
from scytale import U4, U8, Bool, Fixed, Secret


@scytale.compile
def double(x: Secret[U8]) -> U8:
    return x + x


def test_a_function_that_is_at_hand_comes_back_as_itself():
    assert pickle.loads(pickle.dumps(double)) is double


def test_a_function_runs_without_its_source():
    @scytale.compile
    def compare(x: Secret[U8], limit: U8 = 5) -> tuple[Bool, U8]:
        return x > limit, x + 1

    script = "import pickle, sys; f = pickle.load(sys.stdin.buffer); print(f.simulate(x=255))"
    printed = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(compare))
    assert printed == b"(True, 0)\n"


def test_a_changed_function_does_not_stand_in_for_the_pickled_one(monkeypatch):
    @scytale.compile
    def triple(x: Secret[U8]) -> U8:
        return x * 3

    pickled = pickle.dumps(double)
    monkeypatch.setitem(globals(), "double", triple)
    assert pickle.loads(pickled).simulate(2) == 4


@pytest.mark.parametrize("type", [U4, Fixed[5, 2]])
@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_clear_array_is_copied_with_its_type(type, clone):
    original = type([1, 2])
    other = clone(original)
    other[0] = 7
    assert (other.type, other.tolist(), original.tolist()) == (type, [7, 2], [1, 2])
