"""A blind rotation of the kernel's, in a batch of 8 and alone, beside tfhe-rs's own."""

import json

from benchmarks.harness.results import Outcome, Race
from devtools import cargo
from devtools.process import output_of
from scytale.parameters import parameter_file

_RUNS = 21


def race_rotations(parameters: str) -> Race:
    file = str(parameter_file(parameters).absolute())
    command = [str(cargo.build_example("costs")), file, "--runs", str(_RUNS)]
    costs = json.loads(output_of(command, "timing the kernel"))
    times = {
        "scytale": costs["rotation"]["8"],
        "scytale-alone": costs["rotation"]["1"],
        "tfhe-rs": costs["tfhe_rotation"],
    }
    return {
        name: Outcome({1: [round(run, 6) for run in runs]}, costs["parameters"])
        for name, runs in times.items()
    }
