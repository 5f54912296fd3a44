"""Programs of many kinds, against results obtained by executing them with upstream MLIR."""

import functools
import json
from pathlib import Path

import pytest

from scytale import CompileOptions, Runner, compile_file

CASES = Path(__file__).parent / "cases"

each_case = pytest.mark.parametrize("name", sorted(path.stem for path in CASES.glob("*.mlir")))


@functools.cache
def compiled(name, mapper):
    return compile_file(CASES / f"{name}.mlir", CompileOptions(mapper=mapper))


def vectors(name):
    return json.loads((CASES / f"{name}.json").read_text())["vectors"]


@each_case
@pytest.mark.parametrize("mapper", ["auto", "lut"])
def test_simulated(name, mapper):
    program = compiled(name, mapper)
    calls = [vector["inputs"] for vector in vectors(name)]
    results = Runner(program.parameters, simulate=True).map(program, calls, unsigned=True)
    assert list(results) == [vector["outputs"] for vector in vectors(name)]


@each_case
def test_encrypted(name, encrypted):
    program = compiled(name, "auto")
    vector = vectors(name)[-1]
    assert encrypted(program).call(program, *vector["inputs"], unsigned=True) == vector["outputs"]
