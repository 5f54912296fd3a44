"""What crosses a compiled function's boundary: its own classes, data frames and --bind."""

import enum
import pickle
from dataclasses import dataclass

import pytest

import scytale
from scytale import U8, Fixed, Secret, Str


def make():
    class Side(enum.Enum):
        LEFT = 1
        RIGHT = 2

    @dataclass
    class Step:
        side: Side
        size: U8

    @scytale.compile
    def longer(step: Secret[Step]) -> Step:
        return Step(step.side, step.size + 1)

    return longer, Step, Side


def test_each_function_gives_its_own_classes():
    made = [make(), make()]
    for longer, step, side in made * 2:
        given, expected = step(side.RIGHT, 1), step(side.RIGHT, 2)
        assert longer.simulate(given) == longer.original(given) == expected


def test_a_function_of_local_classes_is_pickled():
    longer, step, side = make()
    assert pickle.loads(pickle.dumps(longer)).simulate((2, 7)) == step(side.RIGHT, 8)


def test_a_call_for_each_row_of_a_data_frame():
    pandas = pytest.importorskip("pandas")
    longer, step, side = make()
    frame = pandas.DataFrame({"note": [0.5, 1.5], "size": [1, 9], "side": ["RIGHT", "LEFT"]})
    assert longer.map(frame, simulate=True) == [step(side.RIGHT, 2), step(side.LEFT, 10)]


@scytale.compile
def price(code: Secret[Str[2]], wanted: Str[2], amount: Fixed[4, 2]) -> Fixed[4, 2]:
    return amount if code == wanted else -amount


def test_bound_values_are_encoded_by_their_types(shell):
    bound = ["--entry", "price", "--bind", "wanted=07", "--bind", "amount=3"]
    assert shell.succeeds("run", __file__, *bound, "07", "--simulate") == "3.0\n"
