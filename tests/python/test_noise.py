"""Holds the noise of real runs to the predictions in their program files."""

import json
import math
import subprocess

import pytest

from conftest import ROOT

# Many result digits for few bootstraps. None is a copy of an argument's, which would be louder.
SPREAD = """\
func.func @spread(%x: i8 {secret.secret}) -> i128 {
  %wide = arith.extui %x : i8 to i128
  %factor = arith.constant 0x9e3779b97f4a7c15f39cc0605cedc837 : i128
  %product = arith.muli %wide, %factor : i128
  return %product : i128
}
"""

# The loop stays a loop, so its body is checked against an assumed noise.
ROLLED = """\
func.func @largest(%values: tensor<4xi4> {secret.secret}, %first: i4 {secret.secret}) -> i4 {
  %largest = affine.for %i = 0 to 4 iter_args(%best = %first) -> i4 {
    %value = tensor.extract %values[%i] : tensor<4xi4>
    %next = arith.maxui %best, %value : i4
    affine.yield %next : i4
  } {scytale.unroll = 1}
  return %largest : i4
}
"""


def audit(shell, source, *options, calls):
    """The measurements at the bootstraps, and those at the results."""
    shell.succeeds("compile", source, "-o", "program.scy", *options)
    # The whole workspace is selected so that cargo reuses its build of tfhe.
    build = ["cargo", "build", "--release", "--locked", "--workspace", "--example", "audit_noise"]
    built = subprocess.run(
        [*build, "--message-format=json-render-diagnostics"],
        cwd=ROOT / "backends" / "tfhe_rs",
        stdout=subprocess.PIPE,
        check=True,
    )
    messages = map(json.loads, built.stdout.splitlines())
    (tool,) = filter(None, (message.get("executable") for message in messages))
    output = subprocess.check_output([tool, shell.folder / "program.scy", str(calls)])
    lines = [json.loads(line) for line in output.splitlines()]
    return [[line for line in lines if line["site"] == site] for site in ("bootstrap", "result")]


def pooled(lines):
    """The number of samples, and their mean square in units of the predicted variance."""
    samples = sum(line["samples"] for line in lines)
    ratios = (
        line["samples"] * line["measured_variance"] / line["predicted_variance"] for line in lines
    )
    return samples, sum(ratios) / samples


def assert_not_above_prediction(lines):
    """Allows what chance gives a true prediction once in 10^6 (Laurent and Massart's bound)."""
    for group in [lines, *([line] for line in lines)]:
        samples, ratio = pooled(group)
        slack = math.log(1e6) / samples
        assert ratio < 1 + 2 * math.sqrt(slack) + 2 * slack, group


@pytest.mark.parametrize(
    ("benchmark", "mapper", "params"),
    [
        ("multiply_8", "lut", "paper-1"),
        ("multiply_16", "auto", "default"),
        ("sort2_16", "auto", "default"),
    ],
)
def test_noise_at_bootstraps_and_results(shell, benchmark, mapper, params):
    source = ROOT / "benchmarks" / f"{benchmark}.mlir"
    bootstraps, results = audit(shell, source, "--mapper", mapper, "--params", params, calls=6)
    assert_not_above_prediction(bootstraps)
    assert_not_above_prediction(results)
    assert pooled(bootstraps)[1] > 1 / 2


@pytest.mark.parametrize("params", ["default", "paper-1", "paper-2"])
def test_noise_of_tables_is_just_below_its_prediction(shell, params):
    source = shell.write("spread.mlir", SPREAD)
    bootstraps, results = audit(shell, source, "--mapper", "lut", "--params", params, calls=16)
    assert_not_above_prediction(bootstraps)
    assert_not_above_prediction(results)
    # The prediction is for the noisiest digit, with every selector set.
    assert pooled(results)[1] > 1 / 8


def test_noise_carried_round_a_loop(shell):
    bootstraps, results = audit(shell, shell.write("rolled.mlir", ROLLED), calls=6)
    assert_not_above_prediction(bootstraps)
    assert_not_above_prediction(results)
