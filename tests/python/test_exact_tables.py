"""Real arithmetic on at most 16 bits becomes one table."""

import math

import numpy as np
import pytest

from real_numbers import as_bits, as_floats, run
from scytale import CompileError

SQUASH = """
func.func private @squash(%x: f64) -> f64 {
  %scale = arith.constant -6.0 : f64
  %one = arith.constant 1.0 : f64
  %top = arith.constant 15.0 : f64
  %scaled = arith.divf %x, %scale : f64
  %power = math.exp %scaled : f64
  %below = arith.addf %one, %power : f64
  %y = arith.divf %top, %below : f64
  return %y : f64
}
"""


def squash(x):
    return 15 / (1 + math.exp(min(x / -6, 700)))


def rotations(program):
    return program.report["fed_back"]["blind_rotations"]


def test_two_arguments_a_branch_and_a_loop(compile_text):
    program = compile_text(
        SQUASH
        + """
      func.func @main(%a: i8 {secret.secret}, %b: i8 {secret.secret}) -> i8 {
        %x = arith.sitofp %a : i8 to f64
        %y = arith.uitofp %b : i8 to f64
        %less = arith.cmpf olt, %x, %y : f64
        %start = scf.if %less -> f64 {
          %ratio = arith.divf %x, %y : f64
          scf.yield %ratio : f64
        } else {
          %angle = math.atan2 %y, %x : f64
          scf.yield %angle : f64
        }
        %end = affine.for %i = 0 to 3 iter_args(%value = %start) -> f64 {
          %next = func.call @squash(%value) : (f64) -> f64
          affine.yield %next : f64
        }
        %scale = arith.constant 16.0 : f64
        %scaled = arith.mulf %end, %scale : f64
        %whole = arith.fptoui %scaled : f64 to i8
        %result = arith.xori %whole, %a : i8
        return %result : i8
      }"""
    )
    assert rotations(program) == 8
    calls = [[a, b] for a in range(-128, 128, 15) for b in range(1, 256, 23)]
    for (a, b), (got,) in zip(calls, run(program, calls), strict=True):
        start = a / b if a < b else math.atan2(b, a)
        assert got == (int(16 * squash(squash(squash(start)))) ^ a) % 256


@pytest.mark.parametrize(("width", "length"), [(8, 4), (8, 1000), (16, 6), (12, 100)])
def test_whole_array_ops_share_a_table_for_each_element(compile_text, width, length):
    text = """
      func.func @main(%raw: tensor<NxW> {secret.secret}) -> (tensor<Nxi8>, tensor<Nxi8>) {
        %x = arith.sitofp %raw : tensor<NxW> to tensor<Nxf64>
        %scale = arith.constant dense<100.0> : tensor<Nxf64>
        %sin = math.sin %x : tensor<Nxf64>
        %high = arith.mulf %sin, %scale : tensor<Nxf64>
        %first = arith.fptosi %high : tensor<Nxf64> to tensor<Nxi8>
        %cos = math.cos %x : tensor<Nxf64>
        %wide = arith.mulf %cos, %scale : tensor<Nxf64>
        %second = arith.fptosi %wide : tensor<Nxf64> to tensor<Nxi8>
        return %first, %second : tensor<Nxi8>, tensor<Nxi8>
      }"""
    program = compile_text(text.replace("N", str(length)).replace("W", f"i{width}"))
    assert rotations(program) == length * width // 2
    assert len(program.data) < 400_000
    x = np.random.default_rng(1).integers(-(2 ** (width - 1)), 2 ** (width - 1), length).tolist()
    wanted = [[int(100 * function(each)) % 256 for each in x] for function in (math.sin, math.cos)]
    assert run(program, [[x]]) == [wanted]


def test_a_few_bits_of_a_wide_word_with_public_ones(compile_text):
    program = compile_text(
        SQUASH
        + """
      func.func @main(%word: i64 {secret.secret}, %step: i4) -> (i64, i64) {
        %shift = arith.constant 58 : i64
        %factor = arith.constant 100000 : i64
        %top = arith.shrui %word, %shift : i64
        %large = arith.muli %top, %factor : i64
        %x = arith.sitofp %large : i64 to f64
        %y = arith.sitofp %step : i4 to f64
        %log = math.log1p %x : f64
        %sum = arith.addf %log, %y : f64
        %secret = func.call @squash(%sum) : (f64) -> f64
        %public = func.call @squash(%y) : (f64) -> f64
        %0 = arith.bitcast %secret : f64 to i64
        %1 = arith.bitcast %public : f64 to i64
        return %0, %1 : i64, i64
      }"""
    )
    assert rotations(program) == 3
    calls = [[top << 58 | 12345, step] for top in (0, 1, 63) for step in (-8, 0, 7)]
    for (word, step), got in zip(calls, run(program, calls), strict=True):
        wanted = [squash(math.log1p((word >> 58) * 100_000) + step), squash(step)]
        assert as_floats(got, 64).tolist() == wanted


def test_a_rolled_loop_reads_its_counter_and_constant_arrays(compile_text):
    weights = [n / 64 for n in range(200)]
    program = compile_text(f"""
      func.func @main(%x: memref<200xi4> {{secret.secret}},
                      %y: memref<200xi16> {{scytale.output}}) {{
        %weights = arith.constant dense<{weights}> : tensor<200xf64>
        affine.for %i = 0 to 200 {{
          %raw = affine.load %x[%i] : memref<200xi4>
          %value = arith.uitofp %raw : i4 to f64
          %weight = tensor.extract %weights[%i] : tensor<200xf64>
          %product = arith.mulf %value, %weight : f64
          %root = math.log1p %product : f64
          %half = arith.truncf %root : f64 to f16
          %bits = arith.bitcast %half : f16 to i16
          affine.store %bits, %y[%i] : memref<200xi16>
        }} {{scytale.unroll = 2}}
        return
      }}""")
    assert program.report["rolled_loops"]
    assert rotations(program) == 400
    x = [n * 7 % 16 for n in range(200)]
    wanted = [math.log1p(value * weight) for value, weight in zip(x, weights, strict=True)]
    assert run(program, [[x]]) == [[as_bits(np.array(wanted, dtype=np.float16))]]


def test_one_bit_too_many_is_refused(compile_text):
    with pytest.raises(CompileError, match="exp is exact only as a table"):
        compile_text(
            SQUASH
            + """
          func.func @main(%raw: i17 {secret.secret}) -> i8 {
            %x = arith.sitofp %raw : i17 to f64
            %y = func.call @squash(%x) : (f64) -> f64
            %whole = arith.fptoui %y : f64 to i8
            return %whole : i8
          }"""
        )
