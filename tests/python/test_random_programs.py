"""A quick run of the generator in `fuzz`. `./dev fuzz` makes longer ones."""

import dataclasses
import re

import pytest

from fuzz import oracle
from fuzz.compare import compare, isolate
from fuzz.program import generate

BATCH = 20


@pytest.mark.parametrize("first", range(0, 100, BATCH))
def test_both_mappers_agree_with_upstream(first):
    assert compare(range(first, first + BATCH)) == []


def test_a_wrong_program_is_found_among_others():
    programs = [generate(seed) for seed in range(4, 8)]
    expected = oracle.execute(programs)
    swapped = {"addi": "subi", "xori": "andi", "minui": "maxui"}
    text = re.sub("|".join(swapped), lambda match: swapped[match[0]], programs[1].subject)
    programs[1] = dataclasses.replace(programs[1], subject=text)
    assert [each.seeds for each in isolate(programs, expected, "auto")] == [(5,)]


def test_a_seed_fixes_the_program():
    assert generate(7) == generate(7) != generate(8)
