"""Programs at the size that users bring: their counts, their files and their results."""

import math
import runpy
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from from_c.native import Native
from scytale import CompileOptions, Runner, compile_file

WORKLOADS = Path(__file__).with_name("workloads")


@dataclass(frozen=True)
class Workload:
    rotations: int
    """The most for arguments that are digits. Lower it whenever the compiler beats it."""
    smaller: dict[str, str]
    """What to replace in the source, for a size that can run encrypted."""
    kilobytes: int
    """The most for its file."""
    products: float = math.inf
    unroll_limit: int | None = 100
    """Keeps the loops of that size rolled."""


ALL = {
    "stencil.py": Workload(16_384, {"128": "12", "126": "10"}, 50),
    "life.py": Workload(20_000, {"N = 100": "N = 6"}, 50),
    "edges.py": Workload(97_288, {"N = 128": "N = 6"}, 50),
    "dense.py": Workload(3_633, {"784": "24", "128": "6"}, 200, products=10_000),
    "convolutional.py": Workload(9_611, {"N = 28": "N = 6"}, 300),
    "nearest.py": Workload(8_898, {"1000, 8": "260, 1", "[8]": "[1]", "256, 8": "256, 1"}, 250),
    "blocklist.py": Workload(71, {"10_000": "100"}, 250),
    "price_list.py": Workload(9, {}, 300, unroll_limit=None),
    "top_five.py": Workload(14_507, {"1000": "300", "U16": "U2", "2**16": "4"}, 200),
    "swaps.c": Workload(68, {"ROUNDS 16": "ROUNDS 6"}, 100),
    "histogram.c": Workload(448, {"COUNT 64": "COUNT 6"}, 100),
    "limbs.c": Workload(12_522, {"N 16": "N 2"}, 900, unroll_limit=20),
}


FRESH = {
    "lookup.py": (0, 3),
    "scores.py": (0, 1),
    "payroll.py": (30, 3),
    "price_list.py": (0, 0.15),
    "stencil.py": (0, 12),
    "period_total.py": (750, 25),
    "dense.py": (2_065, 25),
    "best_match.py": (25_382, 260),
}
"""The most rotations, and estimated seconds, for arguments as `encrypt` sends them."""


def draw_call(source, program, folder):
    """Arguments, and the results of plain Python or of the native build."""
    rng = np.random.default_rng(0)
    if source.suffix == ".py":
        module = runpy.run_path(source)
        arguments = module["_example"](rng)
        return [np.asarray(x).tolist() for x in arguments], [
            np.asarray(module["main"](*arguments)).tolist()
        ]
    ports = [each.ports[0] for each in program.signature.parameters]
    arguments = [rng.integers(0, 2**port.width, port.shape).tolist() for port in ports]
    return arguments, Native(source, program.signature, folder, CompileOptions()).call(arguments)


@pytest.mark.parametrize("name", ALL)
def test_full_size(name, tmp_path):
    workload, program = ALL[name], compile_file(WORKLOADS / name)
    counts = program.report["fed_back"]
    assert counts["blind_rotations"] <= workload.rotations
    assert counts["external_products"] <= workload.products
    program.save(tmp_path / "program.scy")
    assert (tmp_path / "program.scy").stat().st_size <= 1000 * workload.kilobytes

    arguments, expected = draw_call(WORKLOADS / name, program, tmp_path)
    runner = Runner(program.parameters, simulate=True, digits=True)
    assert runner.call(program, *arguments) == expected
    assert runner.report()["blind_rotations"] <= counts["blind_rotations"]


@pytest.mark.parametrize("name", FRESH)
def test_full_size_with_fresh_arguments(name):
    rotations, seconds = FRESH[name]
    program, module = compile_file(WORKLOADS / name), runpy.run_path(WORKLOADS / name)
    assert program.report["blind_rotations"] <= rotations
    assert program.report["estimated_seconds"] <= seconds

    arguments = module["_example"](np.random.default_rng(0))
    expected = module["main"](*arguments)
    runner = Runner(program.parameters, simulate=True)
    assert runner.call(program, *arguments) == [
        np.asarray(each).tolist() for each in (expected if type(expected) is tuple else [expected])
    ]
    assert runner.report()["blind_rotations"] <= rotations


@pytest.mark.parametrize("name", ALL)
def test_encrypted(name, tmp_path, encrypted):
    workload, text = ALL[name], (WORKLOADS / name).read_text()
    for old, new in workload.smaller.items():
        assert old in text
        text = text.replace(old, new)
    source = tmp_path / name
    source.write_text(text)
    program = compile_file(source, CompileOptions(unroll_limit=workload.unroll_limit))
    assert bool(program.report["rolled_loops"]) == bool(workload.unroll_limit)
    arguments, expected = draw_call(source, program, tmp_path)
    assert encrypted(program).call(program, *arguments) == expected
