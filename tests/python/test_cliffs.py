"""An element of a large program costs what one of a small program does, in each language."""

import itertools

import numpy as np
import pytest

from cliffs.families import FAMILIES, MOST_RISE, measure
from scytale import Runner
from scytale.frontends.python.source.annotations import parts

CASES = {f"{x.name}-{language}": (x, language) for x in FAMILIES for language in x.languages}
# These become a wide sum or a hashed table, which needs no loop.
WHOLE = {"total", "dot_product", "membership"}


def assert_agrees(program, function):
    rng, types = np.random.default_rng(0), [parts(x.type) for x in function.declaration.parameters]
    arguments = [rng.integers(0, element.high + 1, shape) for element, shape in types]
    runner = Runner(program.parameters, simulate=True)
    (result,) = runner.call(program, *(x.tolist() for x in arguments), unsigned=True)
    assert np.array_equal(result, function.original(*arguments))


@pytest.mark.parametrize("case", CASES)
def test_no_cliff(case):
    family, language = CASES[case]
    programs = [family.compile(language, size) for size in family.sizes]
    assert not programs[0].report["rolled_loops"]
    assert programs[-1].report["rolled_loops"] or family.name in WHOLE
    points = [measure(family, *pair) for pair in zip(family.sizes, programs, strict=True)]
    for small, large in itertools.combinations(points, 2):
        assert large.cost <= MOST_RISE * small.cost, (small, large)
    assert_agrees(programs[-1], family.function(family.sizes[-1]))
