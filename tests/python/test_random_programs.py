"""A quick run of the generator in `fuzz`. `./dev fuzz` makes longer ones."""

import dataclasses
import re
from collections import Counter
from pathlib import Path

import pytest

from fuzz import oracle
from fuzz.compare import MAPPERS, PARAMETER_SETS, RUN, compare, isolate, join
from fuzz.program import generate
from scytale import CompileOptions
from scytale.compiler.driver import Module
from scytale.frontends.source import Source


@pytest.mark.parametrize("params", PARAMETER_SETS)
def test_both_mappers_agree_with_upstream(params):
    first = RUN * PARAMETER_SETS.index(params)
    differences, tally = compare(range(first, first + RUN))
    assert differences == []
    # Only a program that fails on every call may be refused.
    assert tally["accepted"] >= 0.85 * RUN * (len(MAPPERS) + 1)
    assert tally["passed"] > 0
    assert tally["failed"] > 0


def test_packed_tables_and_wide_sums_agree_with_upstream():
    seeds = range(1056, 1056 + RUN)
    assert compare(seeds, ["auto"])[0] == []
    source = Source(Path("random.mlir"), join([generate(seed) for seed in seeds]))
    text = Module(source, CompileOptions()).mlir().decode()
    assert {"packed_lookup", "packed_store", "wide_sum"} <= set(re.findall(r"bulk\.(\w+)", text))


def plant(seeds, culprit, swapped):
    programs = [generate(seed) for seed in seeds]
    expected = oracle.execute(programs)
    at = seeds.index(culprit)
    text = re.sub("|".join(swapped), lambda match: swapped[match[0]], programs[at].subject)
    programs[at] = dataclasses.replace(programs[at], subject=text)
    return [each.seeds for each in isolate(programs, expected, CompileOptions())]


def test_a_wrong_program_is_found_among_others():
    assert plant([4, 5, 8, 9], 5, {"addi": "subi", "xori": "andi", "minui": "maxui"}) == [(5,)]


def test_a_lost_check_is_found():
    failing = (
        seed
        for seed in range(3, 100, 4)
        if any(any(each.failed) for each in oracle.execute([generate(seed)])[0])
    )
    seed = next(failing)
    assert plant([seed], seed, {"cf.assert": "// cf.assert"}) == [(seed,)]


def test_few_values_are_unused():
    text = "".join(generate(seed).subject.replace("%v", f"%p{seed}v") for seed in range(200))
    mentions = Counter(re.findall(r"%p\d+v\d+", text))
    assert sum(count == 1 for count in mentions.values()) < 0.05 * len(mentions)


def test_a_seed_fixes_the_program():
    assert generate(7) == generate(7) != generate(8)
