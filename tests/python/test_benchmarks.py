"""Every benchmark, by both mappers: its counts, its simulation, and an encrypted run."""

import functools
import random

import pytest

from benchmarks import all_benchmarks
from scytale import CompileOptions, Runner, compile_file

BENCHMARKS = {benchmark.name: benchmark for benchmark in all_benchmarks()}

METHODS = {
    "default": CompileOptions(),
    "paper": CompileOptions(mapper="lut", params="paper-1"),
}

# The most blind rotations allowed. Lower a figure whenever the compiler beats it.
ROTATIONS = {
    "default": {
        "add_64": 65,
        "compare_and_swap_32": 33,
        "compare_and_swap_64": 66,
        "divide_32": 380,
        "multiply_8": 10,
        "multiply_16": 22,
        "multiply_32": 50,
        "multiply_64": 110,
        "population_count_64": 32,
        "read500_32": 5,
        "sort2_8": 9,
        "sort2_16": 17,
        "sort2_32": 33,
        "sort2_64": 66,
        "sort5_8": 90,
        "sort5_16": 170,
        "sort5_32": 330,
        "sort5_64": 660,
    },
    "paper": {
        "compare_and_swap_32": 40,
        "multiply_8": 16,
        "multiply_16": 97,
        "multiply_32": 415,
        "multiply_64": 1770,
        "sort2_8": 8,
        "sort2_16": 20,
        "sort2_32": 40,
        "sort2_64": 80,
        "sort5_8": 170,
        "sort5_16": 400,
        "sort5_32": 800,
        "sort5_64": 1600,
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
    report = compiled(method, name).report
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
        assert runner.report()[counter] - before[counter] == program.report[counter]
