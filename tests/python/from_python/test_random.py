"""Random functions are refused or agree. SCYTALE_PYTHON_SEEDS=START:STOP tries other seeds."""

import os
import runpy

import pytest
import random_functions
from agreement import assert_agrees

from scytale import CompileError
from scytale.from_python import loops

SEEDS = range(*map(int, os.environ.get("SCYTALE_PYTHON_SEEDS", "0:20").split(":")))
# What Python raises for on its own ints, where a circuit has to give some value.
PYTHON_ONLY = (ZeroDivisionError, ValueError)


@pytest.mark.parametrize("seed", SEEDS)
def test_agrees(seed, tmp_path, monkeypatch):
    if seed % 2:
        # Short loops then take the way of long ones.
        monkeypatch.setattr(loops, "_is_too_long", lambda cx, work, done, total, flow: done > 0)
    for attempt in range(50):
        path = tmp_path / f"attempt_{attempt}.py"
        path.write_text(source := random_functions.write(f"{seed} {attempt}"))
        function = runpy.run_path(str(path))["generated"]
        try:
            assert function.mlir
        except CompileError:
            continue
        print(source)
        if assert_agrees(function, calls=40, seed=seed, may_raise=PYTHON_ONLY):
            return
    pytest.fail("every function was refused")
