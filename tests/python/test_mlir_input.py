"""MLIR that the random programs leave out, and the faults that they have found."""

import random
import re
from pathlib import Path

import pytest

from fuzz import oracle
from fuzz.builder import Type, draw_bits
from fuzz.compare import MAPPERS, describe
from fuzz.program import VECTORS, Argument, Program
from scytale import CompileOptions, Runner

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.mlir"))
TYPE = r"(?:(tensor|memref)<((?:\d+x)*))?i(\d+)>?( \{secret)?"


def read_program(path):
    """Gives the function that is named after its file some inputs."""
    text, rng = path.read_text(), random.Random(path.stem)
    declared, returned = re.search(rf"@{path.stem}\((.*)\) -> (.*) {{", text).groups()

    def parse(types):
        for container, shape, width, secret in re.findall(TYPE, types):
            yield Type(int(width), tuple(map(int, shape.split("x")[:-1])), container), bool(secret)

    def draw(type):
        return [[draw_bits(rng, type.width) for _ in range(type.size)] for _ in range(VECTORS)]

    arguments = [Argument(type, secret, "", False, draw(type)) for type, secret in parse(declared)]
    return Program(0, path.stem, arguments, [type for type, _ in parse(returned)], text, text)


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_agrees_with_upstream(path):
    programs = [read_program(path)]
    expected = oracle.execute(programs)
    for mapper in MAPPERS:
        assert describe(programs, expected, CompileOptions(mapper=mapper)) is None


def simulate(program, *arguments):
    return Runner(program.parameters, simulate=True).call(program, *arguments, unsigned=True)


# Upstream cannot execute the next few, so their results are worked out here.


def test_gather_and_scatter(compile_text):
    program = compile_text("""
      func.func @main(%table: tensor<3x2xi8>, %rows: tensor<2x1xi2> {secret.secret})
          -> (tensor<2x2xi8>, tensor<3x2xi8>) {
        %picked = tensor.gather %table[%rows] gather_dims([0])
            : (tensor<3x2xi8>, tensor<2x1xi2>) -> tensor<2x2xi8>
        %new = arith.constant dense<[[[10, 11]], [[20, 21]]]> : tensor<2x1x2xi8>
        %placed = tensor.scatter %new into %table[%rows] scatter_dims([0]) unique
            : (tensor<2x1x2xi8>, tensor<3x2xi8>, tensor<2x1xi2>) -> tensor<3x2xi8>
        return %picked, %placed : tensor<2x2xi8>, tensor<3x2xi8>
      }""")
    assert simulate(program, [[1, 2], [3, 4], [5, 6]], [[2], [0]]) == [
        [[5, 6], [1, 2]],
        [[20, 21], [3, 4], [10, 11]],
    ]


def test_pack_and_unpack(compile_text):
    program = compile_text("""
      func.func @main(%x: tensor<3x3xi8> {secret.secret}) -> (tensor<2x3x2xi8>, tensor<3x3xi8>) {
        %filler = arith.constant 99 : i8
        %blank = tensor.empty() : tensor<2x3x2xi8>
        %packed = linalg.pack %x padding_value(%filler : i8) outer_dims_perm = [1, 0]
            inner_dims_pos = [1] inner_tiles = [2] into %blank : tensor<3x3xi8> -> tensor<2x3x2xi8>
        %plain = tensor.empty() : tensor<3x3xi8>
        %back = linalg.unpack %packed outer_dims_perm = [1, 0]
            inner_dims_pos = [1] inner_tiles = [2] into %plain : tensor<2x3x2xi8> -> tensor<3x3xi8>
        return %packed, %back : tensor<2x3x2xi8>, tensor<3x3xi8>
      }""")
    x = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
    assert simulate(program, x) == [[[[1, 2], [4, 5], [7, 8]], [[3, 99], [6, 99], [9, 99]]], x]


def test_buffers_start_afresh_and_empty_arrays_vanish(compile_text):
    program = compile_text("""
      memref.global "private" @calls : memref<i8> = dense<40>
      func.func @main(%x: memref<2xi8> {secret.secret}) -> (i8, tensor<3xi8>) {
        %calls = memref.get_global @calls : memref<i8>
        %two = arith.constant 2 : i8
        %before = memref.generic_atomic_rmw %calls[] : memref<i8> {
        ^bb0(%old: i8):
          %new = arith.addi %old, %two : i8
          memref.atomic_yield %new : i8
        }
        %after = memref.load %calls[] : memref<i8>
        %copy = bufferization.clone %x : memref<2xi8> to memref<2xi8>
        %longer = memref.realloc %copy : memref<2xi8> to memref<3xi8>
        %t = bufferization.to_tensor %longer : memref<3xi8> to tensor<3xi8>
        %none = tensor.extract_slice %t[1] [0] [1] : tensor<3xi8> to tensor<0xi8>
        %joined = tensor.concat dim(0) %none, %t : (tensor<0xi8>, tensor<3xi8>) -> tensor<3xi8>
        return %after, %joined : i8, tensor<3xi8>
      }""")
    assert simulate(program, [7, 8]) == simulate(program, [7, 8]) == [42, [7, 8, 0]]


def test_wide_elements(compile_text):
    program = compile_text("""
      func.func @main(%x: tensor<3xi300> {secret.secret}, %i: i2 {secret.secret}) -> i300 {
        %at = arith.index_castui %i : i2 to index
        %picked = tensor.extract %x[%at] : tensor<3xi300>
        %one = arith.constant 1 : i300
        %next = arith.addi %picked, %one : i300
        return %next : i300
      }""")
    values = [2**299 - 1, 2**64 - 1, 2**300 - 1]
    assert [simulate(program, values, i) for i in range(4)] == [[2**299], [2**64], [0], [0]]


def test_a_wide_switch_compares_every_bit(compile_text):
    program = compile_text("""
      func.func @main(%x: i128 {secret.secret}) -> i2 {
        %0 = arith.constant 0 : i2
        %1 = arith.constant 1 : i2
        %2 = arith.constant 2 : i2
        cf.switch %x : i128, [default: ^done(%0 : i2), 5: ^done(%1 : i2), 9: ^done(%2 : i2)]
      ^done(%result: i2):
        return %result : i2
      }""")
    assert [simulate(program, x) for x in (5, 9, 6, 2**64 + 5)] == [[1], [2], [0], [0]]


def test_undefined_results_under_encryption(compile_text, encrypted):
    program = compile_text("""
      func.func @main(%x: i4 {secret.secret}, %zero: i4 {secret.secret}) -> (i4, i4, i4, i4, i4) {
        %quotient = arith.divsi %x, %zero : i4
        %remainder = arith.remui %x, %zero : i4
        %emptied = arith.shli %x, %x : i4
        %filled = arith.shrsi %x, %x : i4
        %table = arith.constant dense<[1, 2, 3]> : tensor<3xi4>
        %at = arith.index_cast %x : i4 to index
        %last = tensor.extract %table[%at] : tensor<3xi4>
        return %quotient, %remainder, %emptied, %filled, %last : i4, i4, i4, i4, i4
      }""")
    assert encrypted(program).call(program, -5, 0) == [-1, -5, 0, -1, 3]


def test_a_misspelt_mark_is_an_error(shell):
    source = """
      func.func @f(%a: i8 {secret.secrt}, %b: i8 {secrets.secret}, %c: i8 {secret.secret}) -> i8 {
        %s = arith.addi %a, %b : i8
        %t = arith.addi %s, %c : i8
        return %t : i8
      }"""
    error = shell.fails("info", shell.write("typo.mlir", source))
    assert "typo.mlir:2:20: error: unknown attribute 'secret.secrt'; did you mean" in error


def test_many_bound_values(compile_text):
    weights = [100_000 + n for n in range(400_000)]
    program = compile_text(
        """
      func.func @main(%x: i32 {secret.secret}, %weights: tensor<400000xi32>) -> i32 {
        %last = arith.constant 399999 : index
        %weight = tensor.extract %weights[%last] : tensor<400000xi32>
        %sum = arith.addi %x, %weight : i32
        return %sum : i32
      }""",
        bind={"weights": weights},
    )
    assert simulate(program, 1) == [500_000]


def test_foreign_attributes(shell):
    source = """
      module @model attributes {tf.versions = {producer = 1}, ml.target = #ml.device<"cpu">} {
        func.func @serve(%x: tensor<2xi8, #ml.layout<row>> {secret.secret, ml.role = #ml.input})
            -> (i8 {ml.role = #ml.output}) attributes {ml.kind = !ml.graph} {
          %c1 = arith.constant 1 : index
          %a = tensor.extract %x[%c1] : tensor<2xi8, #ml.layout<row>>
          %b = arith.addi %a, %a {ml.op = #ml.add} : i8 loc(fused<#ml.scope<"dense">>["m.py":3:1])
          return %b : i8
        }
      }"""
    assert (
        shell.succeeds("run", shell.write("model.mlir", source), "[1,21]", "--simulate") == "42\n"
    )


def test_dma(compile_text):
    program = compile_text("""
      func.func @main(%x: memref<3x4xi8> {secret.secret}) -> (memref<4xi8, 1>, memref<2x3xi8>) {
        %c2 = arith.constant 2 : index
        %c3 = arith.constant 3 : index
        %c4 = arith.constant 4 : index
        %tag = memref.alloc() : memref<1xi32>
        %tile = memref.alloc() : memref<4xi8, 1>
        affine.dma_start %x[1, 1], %tile[0], %tag[0], %c4, %c4, %c2
            : memref<3x4xi8>, memref<4xi8, 1>, memref<1xi32>
        affine.dma_wait %tag[0], %c4 : memref<1xi32>
        %back = memref.alloc() : memref<2x3xi8>
        affine.dma_start %tile[0], %back[0, 1], %tag[0], %c4, %c3, %c2
            : memref<4xi8, 1>, memref<2x3xi8>, memref<1xi32>
        return %tile, %back : memref<4xi8, 1>, memref<2x3xi8>
      }""")
    x = [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]
    assert simulate(program, x) == [[5, 6, 9, 10], [[0, 5, 6], [0, 9, 10]]]


def test_a_bound_argument_sizes_a_result(compile_text):
    source = """
      func.func @main(%x: i8 {secret.secret}, %n: index) -> tensor<?xi8> {
        %ramp = tensor.generate %n {
        ^bb0(%i: index):
          %step = arith.index_cast %i : index to i8
          %sum = comb.add %x, %step, %step : i8
          tensor.yield %sum : i8
        } : tensor<?xi8>
        return %ramp : tensor<?xi8>
      }"""
    assert simulate(compile_text(source, bind={"n": 3}), 10) == [[10, 12, 14]]


def test_outputs_and_unused_optional_arguments_take_no_value(compile_text):
    program = compile_text("""
      func.func @main(%out: memref<2xi8> {scytale.output}, %x: i8 {secret.secret},
                      %spare: i8 {secret.secret, scytale.optional = "a"},
                      %flag: i1 {scytale.optional = "b"}, %idle: i8 {scytale.optional = "b"}) {
        %square = comb.mul %x, %x : i8
        %chosen = comb.mux %flag, %square, %x : i8
        affine.store %chosen, %out[1] : memref<2xi8>
        return
      }""")
    assert [each.name for each in program.signature.arguments] == ["x", "flag", "idle"]
    assert [simulate(program, 7, flag, 0) for flag in (0, 1)] == [[[0, 7]], [[0, 49]]]


def test_deep_brackets_are_refused(shell):
    source = shell.write("deep.mlir", "module {\n" * 50_000 + "}" * 50_000)
    assert "deep.mlir:1001: error: brackets nest" in shell.fails("compile", source, "-o", "x.scy")


def test_brackets_in_strings_and_comments_do_not_nest(compile_text):
    program = compile_text(f"""
      // {"(" * 2000}
      func.func @main(%x: i8) -> i8 attributes {{note = "\\"{"[" * 2000}"}} {{ return %x : i8 }}""")
    assert simulate(program, 5) == [5]
