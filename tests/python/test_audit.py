"""`scytale audit`."""

import hashlib
import json
import math
import re
import struct

import pytest

from conftest import ROOT, SUBTRACT
from scytale import Program, ScytaleError
from scytale.audit import audit
from scytale.audit.arguments import Arguments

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


REPEAT = """\
func.func @repeat(%x: i4 {secret.secret}, %steps: tensor<2x2xi4>, %rounds: i64) -> i4 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %last = scf.for %i = %zero to %rounds step %one iter_args(%y = %x) -> i4 : i64 {
    %next = arith.muli %y, %x : i4
    scf.yield %next : i4
  }
  return %last : i4
}
"""

# The loop has only clear work, so the compiler's report does not list it.
CLEAR_LOOP = """\
func.func @offset(%x: i4 {secret.secret}, %rounds: i64) -> i4 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %hash = scf.for %i = %zero to %rounds step %one iter_args(%y = %one) -> i64 : i64 {
    %product = arith.muli %y, %i : i64
    %next = arith.addi %product, %one : i64
    scf.yield %next : i64
  }
  %low = arith.trunci %hash : i64 to i4
  %sum = arith.addi %x, %low : i4
  return %sum : i4
}
"""

INSECURE = "--allow-insecure-parameters"


@pytest.fixture
def small(shell):
    """Options for a set with the default one's ring, and a fortieth of its cost."""
    fields = json.loads((ROOT / "params" / "default.json").read_text())
    shell.write("small.json", json.dumps(fields | {"name": "small", "lwe_dimension": 16}))
    return ["--params", "small.json", INSECURE]


def run_audit(shell, *arguments):
    done = shell.run("audit", *arguments, "--json", "--threads", 1)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["passed"] else 1), done.stderr
    return report


def margins(report, inputs, stage):
    """By how many bits each prediction is above its measurement."""
    return [
        row["predicted_log2_variance"] - row["measured_log2_variance"]
        for row in report["summary"]
        if (row["inputs"], row["stage"]) == (inputs, stage)
    ]


def test_a_source_on_the_default_set(shell):
    source = shell.write("subtract.mlir", SUBTRACT)
    text = shell.succeeds("audit", source, "--calls", 4)
    assert re.match(r"subtract on \S+: 8 calls under a throw-away key\n", text)
    assert "on random inputs" in text
    assert "on worst-case inputs" in text
    assert "0 calls gave a wrong result.\nNo prediction is exceeded" in text
    assert shell.files() == [source]


@pytest.mark.parametrize(
    ("benchmark", "mapper"), [("multiply_8", "lut"), ("multiply_16", "auto"), ("sort2_16", "auto")]
)
def test_every_bootstrap_is_measured_and_as_predicted(shell, small, benchmark, mapper):
    options = [ROOT / "benchmarks" / f"{benchmark}.mlir", "--mapper", mapper, *small]
    report = run_audit(shell, *options, "--calls", 8)
    assert (report["passed"], report["wrong_calls"]) == (True, 0)

    info = json.loads(shell.run("info", *options, "--json").stdout)
    rotations = info["fed_back"]["blind_rotations"]
    # Random arguments are fresh bits, so only the later bootstraps run.
    digits = int(benchmark.split("_")[1])
    for inputs, count in (("random", rotations - digits), ("worst-case", rotations)):
        rows = [row for row in report["bootstraps"] if row["inputs"] == inputs]
        assert [row["samples"] for row in rows] == [8] * count
    # Worst-case arguments have just the noise that was assumed.
    assert min(map(abs, margins(report, "worst-case", "digit"))) < 0.02


def test_the_noise_of_tables_is_just_below_its_prediction(shell, small):
    report = run_audit(shell, shell.write("spread.mlir", SPREAD), "--mapper", "lut", *small)
    assert report["passed"]
    # The prediction is for the noisiest digit, with every selector set.
    (margin,) = margins(report, "random", "result")
    assert 0 < margin < 3


def test_packed_digits_and_wide_sums_are_measured(shell, small):
    source = shell.write(
        "forms.py",
        """
import numpy as np
from scytale import I8, U8, Secret, Tensor
def main(
    x: Secret[Tensor[[64], U8]], w: Tensor[[2, 64], I8], i: Secret[U8], t: Tensor[[256, 8], U8]
):
    sums = w.astype(np.int32) @ x
    return sums[0], sums[1] < 0, t[i]
""",
    )
    report = run_audit(shell, source, *small, "--calls", 4)
    assert report["passed"]
    for inputs in ("random", "worst-case"):
        assert len(margins(report, inputs, "sum")) > 0
        assert min(margins(report, inputs, "sum")) < 4
        assert len(margins(report, inputs, "result")) == 3


def test_noise_carried_round_a_loop(shell, small):
    report = run_audit(shell, shell.write("rolled.mlir", ROLLED), *small, "--calls", 4)
    assert report["passed"]
    assert max(row["samples"] for row in report["bootstraps"]) > 4


def test_a_public_number_of_rounds_is_small_unless_it_is_given(shell, small):
    options = [shell.write("repeat.mlir", REPEAT), *small, "--calls", 4]

    def bootstraps_run(*more):
        return sum(row["samples"] for row in run_audit(shell, *options, *more)["bootstraps"])

    assert 0 < bootstraps_run() < bootstraps_run("--arg", "rounds=400") / 2


def test_a_clear_loop_of_ages_is_given_up(shell, small):
    assert run_audit(shell, shell.write("clear.mlir", CLEAR_LOOP), *small, "--calls", 4)["passed"]


def test_a_piece_of_an_argument_can_be_given(shell):
    shell.succeeds("compile", shell.write("repeat.mlir", REPEAT), "-o", "repeat.scy")
    program = Program.load(shell.folder / "repeat.scy")
    arguments = Arguments(program, [("steps[1]", [7, 8]), ("steps[0][1]", 9)])
    assert arguments.random()[1][1:] == [9, 7, 8]
    assert [arguments.extreme(turn)[0] for turn in range(6)] == [[15], [7], [8], [5], [10], [0]]


def tampered(data, change):
    """The program file with `change(number, log2)` for each bootstrap's predicted variance."""
    prediction = re.compile(rb"(?s)(\xa9bootstrap\x92.{2,5}\x92\xcb.{8}\xcb)(.{8})")
    numbers = iter(range(1000))

    def edit(match):
        return match[1] + struct.pack(">d", change(next(numbers), *struct.unpack(">d", match[2])))

    payload, found = prediction.subn(edit, data[88:])
    assert found > 0
    return data[:56] + hashlib.sha256(data[:56] + payload).digest() + payload


@pytest.fixture
def multiply(shell, small):
    """A program file, and the variance of its switches."""
    options = [ROOT / "benchmarks" / "multiply_16.mlir", *small]
    assert shell.run("compile", *options, "-o", "multiply.scy").returncode == 0
    report = json.loads(shell.run("info", *options, "--json").stdout)
    return (shell.folder / "multiply.scy").read_bytes(), 2 ** report["switching_log2_variance"]


def test_predictions_that_are_all_a_little_low_fail(shell, multiply):
    data, switches = multiply
    lowered = tampered(data, lambda _, log2: math.log2((2**log2 + switches) / 2))
    done = shell.run("audit", shell.write("low.scy", lowered), INSECURE, "--calls", 8)
    assert done.returncode == 1
    assert "EXCEEDED" in done.stdout
    assert "error: the audit found more noise than the compiler predicted" in done.stderr


def test_one_wrong_prediction_among_many_is_named(shell, multiply):
    data, switches = multiply
    last = data.count(b"\xa9bootstrap\x92") - 1

    def lower(number, log2):
        return math.log2((2**log2 - switches) / 2**14 + switches) if number == last else log2

    report = run_audit(shell, shell.write("one.scy", tampered(data, lower)), INSECURE, "--calls", 8)
    assert {row["sites"][0] for row in report["bootstraps"] if row["exceeded"]} == {last}


def test_a_program_with_nothing_secret_passes(shell, small):
    source = shell.write("clear.mlir", SUBTRACT.replace(" {secret.secret}", ""))
    report = run_audit(shell, source, *small)
    assert (report["passed"], report["summary"]) == (True, [])


def test_wrong_calls(shell, subtract_program):
    assert "--key" in shell.fails("audit", subtract_program, "--key", "client.key", status=2)
    assert "expected 4 to" in shell.fails("audit", subtract_program, "--calls", 1, status=2)
    assert "out of range" in shell.fails("audit", subtract_program, "--arg", "a=256")
    assert "given twice" in shell.fails("audit", subtract_program, "--arg=a=1", "--arg=0=2")
    assert "missing.scy" in shell.fails("audit", "missing.scy")


def test_the_library_refuses_too_few_calls_to_aggregate(subtract_program):
    with pytest.raises(ScytaleError, match="at least 4 calls"):
        audit(Program.load(subtract_program), calls=1)
