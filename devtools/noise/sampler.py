"""Runs the kernel's `measure_noise` example, which takes the samples."""

import json
import subprocess
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from devtools import cargo
from devtools.paths import ROOT
from devtools.process import DevError, core_count

ParameterSet = Mapping[str, Any]
"""The fields of a parameter file."""

_EXAMPLE = "measure_noise"


def shipped_sets() -> dict[str, ParameterSet]:
    """By name, with the default first."""
    folder = ROOT / "params"
    paths = [folder / "default.json", *sorted(folder.glob("*.json"))]
    return {fields["name"]: fields for fields in (json.loads(path.read_text()) for path in paths)}


def default_set() -> ParameterSet:
    return next(iter(shipped_sets().values()))


def sample(fields: ParameterSet, seeds: range, experiment: str, **plan: object) -> list[Any]:
    """What an experiment gives under the key of each seed. Keys are spread over the cores."""
    executable = cargo.build_example(_EXAMPLE)

    def run(share: range) -> list[Any]:
        request = {"parameters": fields, "seeds": list(share), "experiment": {experiment: plan}}
        done = subprocess.run(
            [executable], input=json.dumps(request), stdout=subprocess.PIPE, text=True, check=False
        )
        if done.returncode != 0:
            raise DevError(f"{_EXAMPLE} failed on {fields['name']}")
        return [json.loads(line) for line in done.stdout.splitlines()]

    cores = min(len(seeds), core_count())
    with ThreadPoolExecutor(cores) as pool:
        shares = pool.map(run, [seeds[first::cores] for first in range(cores)])
    return [key for share in shares for key in share]
