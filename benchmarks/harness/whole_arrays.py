"""Times a workload, beside a sample of it on tfhe-rs."""

from collections.abc import Sequence
from dataclasses import replace

from benchmarks.harness.contestants import Contestant
from benchmarks.harness.race import Effort, race
from benchmarks.harness.results import Race
from benchmarks.harness.server import Servers
from benchmarks.workloads import Workload

PATIENCE = 2.0


def race_workload(
    workload: Workload, contestants: Sequence[Contestant], servers: Servers, effort: Effort
) -> Race:
    by_name = {contestant.name: contestant for contestant in contestants}
    effort = replace(effort, least_runs=1)
    outcomes = race(workload.benchmark, [by_name["scytale"]], servers, effort)
    outcomes["scytale"].ceiling_seconds = workload.ceiling
    if workload.sample and "tfhe-rs" in by_name:
        once = replace(effort, threads=[1], repeat=1)
        (sampled,) = race(workload.sample, [by_name["tfhe-rs"]], servers, once).values()
        outcomes["tfhe-rs"] = replace(
            sampled,
            seconds={1: [round(workload.scale * each, 1) for each in sampled.seconds[1]]},
            blind_rotations=round(workload.scale * (sampled.blind_rotations or 0)),
            peak_bytes=None,
            scaled_by=workload.scale,
        )
    return outcomes
