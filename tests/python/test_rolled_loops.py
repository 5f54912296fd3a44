"""Loops and functions that stay rolled: their size, their bootstraps, and what `info` says."""

import json

import numpy as np
import pytest

from scytale import Runner


def count(program, *arguments):
    """The results of a simulation, and the blind rotations that it ran."""
    runner = Runner(program.parameters, simulate=True, digits=True)
    results = runner.call(program, *arguments, unsigned=True)
    return results, runner.report()["blind_rotations"]


def draw(bits, *shape):
    return np.random.default_rng(bits).integers(0, 2**bits, shape)


def iterate(rounds):
    return f"""
      func.func @main(%start: i16 {{secret.secret}}, %key: i16 {{secret.secret}}) -> i16 {{
        %three = arith.constant 3 : i16
        %r = affine.for %i = 0 to {rounds} iter_args(%a = %start) -> i16 {{
          %shifted = arith.shrui %a, %three : i16
          %mixed = arith.xori %shifted, %key : i16
          %next = arith.addi %mixed, %a : i16
          affine.yield %next : i16
        }}
        return %r : i16
      }}"""


def test_a_long_loop_stays_small(shell):
    sizes = []
    for rounds in (100_000, 1000):
        source = shell.write("loop.mlir", iterate(rounds))
        # A program file is compressed, so its size is a rough measure.
        shell.succeeds("compile", source, "--emit", "mlir", "-o", "compiled.mlir")
        sizes.append((shell.folder / "compiled.mlir").stat().st_size)
    assert sizes[0] < 1.2 * sizes[1]
    shell.succeeds("compile", source, "-o", "loop.scy")

    expected = 3
    for _ in range(1000):
        expected = (((expected >> 3) ^ 12345) + expected) % 2**16
    assert (
        shell.succeeds("run", "loop.scy", 3, 12345, "--simulate", "--unsigned") == f"{expected}\n"
    )


def test_rolling_costs_few_bootstraps(shell):
    def count_per_round(rounds):
        shell.succeeds("compile", shell.write("loop.mlir", iterate(rounds)), "-o", "loop.scy")
        return json.loads(shell.succeeds("info", "loop.scy", "--json"))["blind_rotations"] / rounds

    assert count_per_round(100_000) <= 1.05 * count_per_round(50)


def convolution(size, bits, rounds):
    image, result = (f"tensor<{n}x{n}xi{bits}>" for n in (size, size - 2))
    return f"""
      func.func @main(%x: {image} {{secret.secret}}) -> {result} {{
        %kernel = arith.constant dense<[[1, 3, 1], [1, 1, 3], [3, 1, 1]]> : tensor<3x3xi{bits}>
        %zeros = arith.constant dense<0> : {result}
        %y = linalg.conv_2d {{scytale.unroll = {rounds}}}
            ins(%x, %kernel : {image}, tensor<3x3xi{bits}>) outs(%zeros : {result}) -> {result}
        return %y : {result}
      }}"""


def convolve(x, bits):
    windows = np.lib.stride_tricks.sliding_window_view(x, (3, 3))
    return ((windows * [[1, 3, 1], [1, 1, 3], [3, 1, 1]]).sum(axis=(2, 3)) % 2**bits).tolist()


def test_a_rolled_convolution_bootstraps_each_pixel_once(compile_text):
    program, x = compile_text(convolution(14, 4, 3)), draw(4, 14, 14)
    results, rotations = count(program, x.tolist())
    assert results == [convolve(x, 4)]
    assert program.report["fed_back"]["exact"]
    assert rotations == program.report["fed_back"]["blind_rotations"] == 14 * 14 * 2
    assert 0 < program.report["kept_digits"] < 14 * 14 * 2


def test_kept_selectors_under_encryption(compile_text, encrypted):
    program, x = (
        compile_text(convolution(6, 2, 3).replace("unroll = 3", "unroll = 1")),
        draw(2, 6, 6),
    )
    assert program.report["kept_digits"] > 0
    assert encrypted(program).call(program, x.tolist(), unsigned=True) == [convolve(x, 2)]


def product(rounds, right):
    return f"""
      func.func @main(%a: memref<6x6xi4> {{secret.secret}}, %b: memref<6x6xi4> {{secret.secret}})
          -> memref<6x6xi4> {{
        %c = memref.alloc() : memref<6x6xi4>
        affine.for %i = 0 to 6 {{
          affine.for %j = 0 to 6 {{
            affine.for %k = 0 to 6 {{
              %x = affine.load %a[%i, %k] : memref<6x6xi4>
              %y = affine.load {right}[%k, %j] : memref<6x6xi4>
              %old = affine.load %c[%i, %j] : memref<6x6xi4>
              %p = arith.muli %x, %y : i4
              %new = arith.addi %old, %p : i4
              affine.store %new, %c[%i, %j] : memref<6x6xi4>
            }}
          }} {{scytale.unroll = {rounds}}}
        }} {{scytale.unroll = {rounds}}}
        return %c : memref<6x6xi4>
      }}"""


def test_a_rolled_matrix_product_costs_what_an_unrolled_one_does(compile_text):
    a, b = draw(4, 2, 6, 6)
    rolled = compile_text(product(1, "%b"))
    results, rotations = count(rolled, a.tolist(), b.tolist())
    assert results == [(a @ b % 16).tolist()]
    assert rotations == rolled.report["fed_back"]["blind_rotations"]
    assert rotations <= compile_text(product(6, "%b")).report["fed_back"]["blind_rotations"]


def test_the_count_is_exact_where_reads_alias(compile_text):
    a, program = draw(4, 6, 6), compile_text(product(1, "%a"))
    results, rotations = count(program, a.tolist(), a.tolist())
    assert results == [(a @ a % 16).tolist()]
    assert rotations == program.report["fed_back"]["blind_rotations"]


def test_a_shared_function_bootstraps_its_key_once(compile_text):
    program = compile_text("""
      func.func private @mix(%x: i8, %key: i8) -> i8 attributes {no_inline} {
        %y = arith.addi %x, %key : i8
        return %y : i8
      }
      func.func @main(%x: i8 {secret.secret}, %key: i8 {secret.secret}) -> i8 {
        %y = affine.for %i = 0 to 10 iter_args(%a = %x) -> i8 {
          %b = func.call @mix(%a, %key) : (i8, i8) -> i8
          affine.yield %b : i8
        }
        return %y : i8
      }""")
    assert count(program, 1, 7) == ([71], 44)
    assert program.report["fed_back"]["blind_rotations"] == 44


SUM = """
  func.func @main(%xs: tensor<200xi4> {secret.secret}, %n: index) -> i16 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i16
    LOOP
      %x = tensor.extract %xs[%i] : tensor<200xi4>
      %five = arith.constant 5 : i4
      %mixed = arith.xori %x, %five : i4
      %wide = arith.extui %mixed : i4 to i16
      %next = arith.addi %sum, %wide : i16
    END
  }"""
COUNTED = SUM.replace(
    "LOOP", "%total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i16 {"
).replace("END", "scf.yield %next : i16 } return %total : i16")
BRANCHING = SUM.replace(
    "LOOP",
    """cf.br ^test(%c0, %zero : index, i16)
    ^test(%i: index, %sum: i16):
      %more = arith.cmpi slt, %i, %n : index
      cf.cond_br %more, ^body, ^done
    ^body:""",
).replace(
    "END",
    """%j = arith.addi %i, %c1 : index
      cf.br ^test(%j, %next : index, i16)
    ^done:
      return %sum : i16""",
)


@pytest.mark.parametrize("source", [COUNTED, BRANCHING], ids=["scf", "cf"])
def test_a_run_time_bound_runs_rounds_in_groups(compile_text, source):
    program, xs = compile_text(source), draw(4, 200).tolist()
    (loop,) = program.report["fed_back"]["run_time_loops"]
    assert [group["rounds"] for group in loop["groups"]] == [64, 16, 4]
    for n in (-1, 0, 1, 4, 63, 64, 85, 200):
        results, rotations = count(program, xs, n)
        assert results == [sum(x ^ 5 for x in xs[: max(n, 0)])]
        assert rotations <= max(n, 0) * loop["blind_rotations"]
    # The elements need 400, and single rounds would take 2,000.
    assert rotations <= 480


@pytest.mark.parametrize("bound", ["1000", "%n"])
def test_a_deep_nest_compiles(compile_text, bound):
    depth = range(1, 31)
    program = compile_text(
        "func.func @main(%a0: i4 {secret.secret}, %n: index) -> i4 {"
        + "".join(
            f"%r{d} = affine.for %i{d} = 0 to {bound} iter_args(%a{d} = %a{d - 1}) -> i4 {{\n"
            for d in depth
        )
        + "%r31 = arith.muli %a30, %a0 : i4\n"
        + "".join(f"affine.yield %r{d + 1} : i4 }}\n" for d in reversed(depth))
        + "return %r1 : i4 }"
    )
    if bound == "%n":
        assert count(program, 3, 1)[0] == [9]
    else:
        assert program.report["fed_back"]["blind_rotations"] == 2**64 - 1


def test_a_padded_image_leaves_the_kernel_unrolled(compile_text):
    program = compile_text("""
      func.func @main(%x: tensor<40x40xi2> {secret.secret}) -> tensor<40x40xi2> {
        %zero = arith.constant 0 : i2
        %padded = tensor.pad %x low[3, 3] high[3, 3] {
        ^bb0(%i: index, %j: index):
          tensor.yield %zero : i2
        } : tensor<40x40xi2> to tensor<46x46xi2>
        %kernel = arith.constant dense<1> : tensor<7x7xi2>
        %zeros = arith.constant dense<0> : tensor<40x40xi2>
        %y = linalg.conv_2d ins(%padded, %kernel : tensor<46x46xi2>, tensor<7x7xi2>)
            outs(%zeros : tensor<40x40xi2>) -> tensor<40x40xi2>
        return %y : tensor<40x40xi2>
      }""")
    # One for each pixel and about one for each sum. A rolled kernel takes one for each row of it.
    assert program.report["fed_back"]["blind_rotations"] <= 2 * 46 * 46
