"""Public weights as rotation amounts, from the source to encrypted results."""

import numpy as np
import pytest

import scytale
from scytale import I32, U2, Runner, Secret, Tensor

ROWS, TERMS = 3, 300
WEIGHTS = np.random.default_rng(0).integers(-7, 8, (ROWS, TERMS))
MATRIX = f"tensor<{ROWS}x{TERMS}xi4>"


def layer(is_constant):
    """On the complements of its inputs, which keeps its sums in circuits."""
    argument = "" if is_constant else f", %weights: {MATRIX}"
    constant = f"%weights = arith.constant dense<{WEIGHTS.tolist()}> : {MATRIX}"
    return f"""
      func.func @main(%xs: tensor<{TERMS}xi2> {{secret.secret}}{argument}) -> tensor<{ROWS}xi16> {{
        {constant if is_constant else ""}
        %zero = arith.constant 0 : i16
        %empty = tensor.splat %zero : tensor<{ROWS}xi16>
        %totals = affine.for %row = 0 to {ROWS} iter_args(%done = %empty) -> tensor<{ROWS}xi16> {{
          %total = affine.for %i = 0 to {TERMS} iter_args(%sum = %zero) -> i16 {{
            %given = tensor.extract %xs[%i] : tensor<{TERMS}xi2>
            %ones = arith.constant -1 : i2
            %x = arith.xori %given, %ones : i2
            %w = tensor.extract %weights[%row, %i] : {MATRIX}
            %wide_x = arith.extui %x : i2 to i16
            %wide_w = arith.extsi %w : i4 to i16
            %product = arith.muli %wide_x, %wide_w : i16
            %next = arith.addi %sum, %product : i16
            affine.yield %next : i16
          }}
          %more = tensor.insert %total into %done[%row] : tensor<{ROWS}xi16>
          affine.yield %more : tensor<{ROWS}xi16>
        }} {{scytale.unroll = 1}}
        return %totals : tensor<{ROWS}xi16>
      }}"""


@pytest.mark.parametrize(("is_constant", "rotations"), [(True, 11), (False, 20)])
def test_a_rolled_layer(compile_text, encrypted, is_constant, rotations):
    program = compile_text(layer(is_constant))
    assert program.report["fed_back"]["blind_rotations"] == TERMS + ROWS * rotations

    def check(runner, xs):
        arguments = [(3 - xs).tolist()] + [WEIGHTS.tolist()] * (not is_constant)
        assert runner.call(program, *arguments) == [(WEIGHTS @ xs).tolist()]

    # Each row's greatest and least total reach the two ends of its tables.
    extremes = [3 * (sign * row > 0) for row in WEIGHTS for sign in (1, -1)]
    for xs in extremes:
        check(Runner(program.parameters, simulate=True), xs)
    check(encrypted(program), extremes[0])


def test_a_carried_weight_is_not_taken_for_the_counter():
    @scytale.compile(unroll_limit=40)
    def scale(xs: Secret[Tensor[[80], U2]], start: I32):
        out, first, second = np.zeros(80, np.int32), start, I32(1)
        for i in range(80):
            out[i] = first * xs[i] + second * xs[0]
            first, second = first * 3 + 1, second * 3
        return out

    xs = np.full(80, 3, np.uint8)
    with np.errstate(over="ignore"):
        expected = scale.original(xs, np.int32(127))
    assert scale.program.report["rolled_loops"]
    assert np.array_equal(scale.simulate(xs, 127), expected)
