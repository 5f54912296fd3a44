"""Every benchmark, by both mappers: its counts, its simulation, and an encrypted run."""

import functools
import random

import pytest

from benchmarks.operations import OPERATIONS
from scytale import CompileOptions, Runner, compile_file

BENCHMARKS = {benchmark.name: benchmark for benchmark in OPERATIONS}

METHODS = {
    "default": CompileOptions(),
    "paper": CompileOptions(mapper="lut", params="paper-1"),
}

# The most blind rotations allowed. Lower a figure whenever the compiler beats it.
ROTATIONS = {
    "default": {
        "add_64": 64,
        "compare_and_swap_32": 33,
        "compare_and_swap_64": 65,
        "divide_32": 181,
        "greater_than_64": 64,
        "multiply_8": 9,
        "multiply_16": 19,
        "multiply_32": 45,
        "multiply_64": 101,
        "population_count_64": 32,
        "read500_32": 5,
        "sort2_8": 9,
        "sort2_16": 17,
        "sort2_32": 33,
        "sort2_64": 65,
        "sort5_8": 27,
        "sort5_16": 47,
        "sort5_32": 87,
        "sort5_64": 167,
    },
    "paper": {
        "compare_and_swap_32": 34,
        "multiply_8": 15,
        "multiply_16": 87,
        "multiply_32": 370,
        "multiply_64": 1562,
        "sort2_8": 9,
        "sort2_16": 16,
        "sort2_32": 34,
        "sort2_64": 67,
        "sort5_8": 103,
        "sort5_16": 219,
        "sort5_32": 449,
        "sort5_64": 938,
    },
}

each_program = pytest.mark.parametrize(
    ("method", "name"), [(method, name) for method in ROTATIONS for name in ROTATIONS[method]]
)


@functools.cache
def compiled(method, name):
    return compile_file(BENCHMARKS[name].source, METHODS[method])


def test_every_benchmark_is_pinned():
    assert ROTATIONS["default"].keys() == BENCHMARKS.keys()


@each_program
def test_counts(method, name):
    report = compiled(method, name).report["fed_back"]
    assert report["blind_rotations"] <= ROTATIONS[method][name]
    assert report["log2_failure_per_bootstrap"] <= {"default": -128, "paper": -40}[method]


@each_program
def test_simulated(method, name):
    benchmark, program = BENCHMARKS[name], compiled(method, name)
    rng = random.Random(name)
    calls = [benchmark.draw(rng, corners=index % 2 == 0) for index in range(100)]
    results = Runner(program.parameters, simulate=True).map(program, calls, unsigned=True)
    assert list(results) == [benchmark.expected(call) for call in calls]


@each_program
def test_encrypted(method, name, encrypted):
    benchmark, program = BENCHMARKS[name], compiled(method, name)
    call = benchmark.draw(random.Random(name))
    runner = encrypted(program)
    before = runner.report()
    assert runner.call(program, *call, unsigned=True) == benchmark.expected(call)
    for counter in ("blind_rotations", "external_products"):
        ran, predicted = runner.report()[counter] - before[counter], program.report[counter]
        is_bound = name.startswith("read") and not program.report["exact"]
        assert ran <= predicted if is_bound else ran == predicted
