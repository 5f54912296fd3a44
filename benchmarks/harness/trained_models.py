"""Times a trained model, and compares its accuracy with the float model's."""

import json
import os
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

import scytale
from benchmarks.harness.race import Effort
from benchmarks.harness.results import BenchError, Outcome, Race
from benchmarks.harness.server import Servers
from benchmarks.models import FAMILY, MODELS, Data, Fitted, Model, list_weights
from devtools.paths import ROOT

_CONCRETE_LIMIT = 40
"""Seconds for each of compiling, making keys and one prediction."""


def race_model(name: str, servers: Servers, effort: Effort, concrete: Path | None) -> Race:
    """`concrete` is an interpreter that has Concrete ML."""
    data = MODELS[name].load()
    fitted, own = MODELS[name].fit(data)
    race = _run_scytale(MODELS[name], data, (fitted, own), servers, effort)
    if concrete:
        race["concrete-ml"] = _run_concrete(concrete, name, data, list_weights(fitted))
    return race


def _run_concrete(python: Path, name: str, data: Data, weights: Sequence[NDArray[Any]]) -> Outcome:
    with TemporaryDirectory() as folder:
        np.savez(file := Path(folder, "data.npz"), *weights, **data._asdict())
        script = ROOT / "benchmarks/peers/concrete_ml.py"
        done = subprocess.run(
            [python.absolute(), "-I", script, name, file, str(_CONCRETE_LIMIT)],
            cwd=folder,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
        )
    if done.returncode not in (0, -signal.SIGALRM):
        raise BenchError(f"Concrete ML failed on {name}:\n{done.stderr}")
    facts: dict[str, Any] = {}
    for line in done.stdout.splitlines():
        facts |= json.loads(line) if line.startswith("{") else {}
    step = "running" if facts.pop("is_running", False) else "making keys" if facts else "compiling"
    if done.returncode:
        facts["stopped"] = f"after {_CONCRETE_LIMIT} s of {step}"
    else:
        facts["seconds"] = {1: [round(facts["seconds"], 4)]}
    return Outcome(**facts)


def _run_scytale(
    benchmark: Model, data: Data, trained: Fitted, servers: Servers, effort: Effort
) -> Race:
    fitted, own = trained
    compile_model = scytale.compile_model
    start = time.perf_counter()
    model = compile_model(fitted, data.train)
    outcome = Outcome(
        parameters=model.program.parameters.name,
        compile_seconds=time.perf_counter() - start,
        ceiling_seconds=benchmark.ceiling,
    )
    # All the test rows are simulated, and the timed ones must give the same encrypted.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", scytale.RangeWarning)
        ours = model.predict(data.test, simulate=True)
    outcome.accuracy = float((ours == data.test_labels).mean())
    outcome.agreement = float((ours == own).mean())

    name = model.program.parameters.name
    command = (sys.executable, "-Wignore", "-m", "benchmarks.harness.scytale_server", name)
    server = servers.start([command])[command]
    shape = model.program.signature.arguments[0].shape or (-1,)
    with TemporaryDirectory() as folder:
        model.program.save(path := Path(folder, "model.scy"))
        job = {"program": str(path), "form": "fresh", "family": FAMILY}
        for row, wanted in zip(data.test[: effort.repeat], ours, strict=False):
            for threads in filter(lambda n: effort.wants_more(outcome, n), effort.threads):
                arguments = [row.reshape(shape).tolist()]
                answer = server.ask(job | {"arguments": arguments, "threads": threads})
                if answer["words"] != [wanted]:
                    raise BenchError(f"a model gave {answer['words']}, and {wanted} in simulation")
                outcome.record(threads, answer, model.program)
    return {"scytale": outcome, "float": Outcome(accuracy=float((own == data.test_labels).mean()))}
