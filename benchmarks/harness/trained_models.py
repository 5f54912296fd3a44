"""Times a trained model, and compares its accuracy with the float model's."""

import json
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import scytale
from benchmarks.harness.race import Effort
from benchmarks.harness.results import BenchError, Outcome, Race
from benchmarks.harness.server import Servers
from benchmarks.models import FAMILY, MODELS, Data, Model
from devtools.paths import ROOT
from devtools.process import Command, output_of

_CONCRETE_MODELS = ("xgboost", "random_forest", "logistic")


def race_model(name: str, servers: Servers, effort: Effort, concrete: Path | None) -> Race:
    """`concrete` is an interpreter that has Concrete ML."""
    data = MODELS[name].load()
    race = _run_scytale(MODELS[name], data, servers, effort)
    if concrete and name in _CONCRETE_MODELS:
        race["concrete-ml"] = _run_concrete(concrete, name, data)
    return race


def _run_concrete(python: Path, name: str, data: Data) -> Outcome:
    with TemporaryDirectory() as folder:
        np.savez(file := Path(folder, "data.npz"), **data._asdict())
        command: Command = ["env", "-C", folder, "OMP_NUM_THREADS=1", python.absolute(), "-I"]
        command = [*command, ROOT / "benchmarks/peers/concrete_ml.py", name, file]
        facts = json.loads(output_of(command, "running Concrete ML").splitlines()[-1])
    return Outcome(**facts | {"seconds": {1: [facts["seconds"]]}})


def _run_scytale(benchmark: Model, data: Data, servers: Servers, effort: Effort) -> Race:
    fitted, own = benchmark.fit(data)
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
