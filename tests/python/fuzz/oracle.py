"""Runs programs with upstream MLIR: lowered to LLVM, and executed by mlir-runner."""

import itertools
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from fuzz.builder import listed, nest
from fuzz.program import VECTORS

# No pass that optimizes: the less upstream rewrites, the better a reference it is.
LOWERING = [
    "--lower-affine",
    "--convert-elementwise-to-linalg",
    "--one-shot-bufferize=bufferize-function-boundaries "
    "allow-return-allocs-from-loops function-boundary-type-conversion=identity-layout-map",
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-math-to-funcs",
    "--convert-scf-to-cf",
    "--arith-expand",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


CHECK = """func.func @check(%holds: i1, %number: i64) {
  scf.if %holds {} else { func.call @print_i64(%number) : (i64) -> () }
  return }"""


@dataclass(frozen=True)
class Outcome:
    # The messages of the checks that failed, in order. None is a loop that passed its bound.
    failed: list[str | None]
    # As bit patterns.
    results: list


def positions(type):
    return [listed(f"%c{i}" for i in at) for at in itertools.product(*map(range, type.shape))]


def drive(program):
    """A function that calls the program on one vector, and prints each result in 64-bit pieces.

    Before the results come the numbers of the checks that failed, and a 0.
    """
    names = (f"%t{n}" for n in itertools.count())
    most = max(
        32,
        *(argument.type.size for argument in program.arguments),
        *(each.size for each in program.returned),
    )
    tables, lines = [], [f"%c{i} = arith.constant {i} : index" for i in range(most)]

    def define(text):
        lines.append(f"{(name := next(names))} = {text}")
        return name

    def pass_in(number, argument):
        type, symbol = argument.type, f"@{program.name}_input{number}"
        table = type.memref(VECTORS, type.size)
        values = (
            argument.vectors if not type.is_index else [[argument.value(v)] for v in range(VECTORS)]
        )
        tables.append(f'memref.global "private" constant {symbol} : {table} = dense<{values}>')
        rows = define(f"memref.get_global {symbol} : {table}")
        elements = [
            define(f"memref.load {rows}[%vector, %c{i}] : {table}") for i in range(type.size)
        ]
        if type.container == "tensor":
            return define(f"tensor.from_elements {listed(elements)} : {type}")
        if not type.container:
            return elements[0]
        buffer = define(f"memref.alloc() : {type}")
        for element, at in zip(elements, positions(type), strict=True):
            lines.append(f"memref.store {element}, {buffer}[{at}] : {type}")
        return buffer

    def print_out(value, type):
        read = {"tensor": "tensor.extract", "memref": "memref.load"}.get(type.container)
        for at in positions(type):
            element = define(f"{read} {value}[{at}] : {type}") if read else value
            wide = f"i{64 * pieces(type)}"
            if str(type.element) != wide:
                cast = "index_castui" if type.is_index else "extui"
                element = define(f"arith.{cast} {element} : {type.element} to {wide}")
            lines.append(f"func.call @print_{wide}({element}) : ({wide}) -> ()")

    arguments = list(itertools.starmap(pass_in, enumerate(program.arguments)))
    results = [next(names) for _ in program.returned]
    signature = f"({listed(a.type for a in program.arguments)}) -> ({listed(program.returned)})"
    lines.append(
        f"{listed(results)} = func.call @{program.name}({listed(arguments)}) : {signature}"
    )
    lines += ["%end = arith.constant 0 : i64", "func.call @print_i64(%end) : (i64) -> ()"]
    results += [v for v, a in zip(arguments, program.arguments, strict=True) if a.is_written]
    for value, type in zip(results, program.returned + program.written, strict=True):
        print_out(value, type)
    header = f"func.func @{program.name}_drive(%vector: index) {{"
    return "\n".join([*tables, header, *lines, "return }"])


def pieces(type):
    return -(-type.width // 64)


def printer(count):
    """A function that prints an integer of `count` pieces, lowest first."""
    type = f"i{64 * count}"
    lines = [f"func.func @print_{type}(%x: {type}) {{"]
    if count == 1:
        lines += ["func.call @printU64(%x) : (i64) -> ()", "func.call @printNewline() : () -> ()"]
    for i in range(count if count > 1 else 0):
        lines += [
            f"%n{i} = arith.constant {64 * i} : {type}",
            f"%s{i} = arith.shrui %x, %n{i} : {type}",
            f"%p{i} = arith.trunci %s{i} : {type} to i64",
            f"func.call @print_i64(%p{i}) : (i64) -> ()",
        ]
    return "\n".join([*lines, "return }"])


class UpstreamError(Exception):
    pass


def run_tool(command, text):
    try:
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=120)
    except subprocess.TimeoutExpired as error:
        raise UpstreamError(f"{command[0]} did not end") from error
    if done.returncode:
        raise UpstreamError(f"{command[0]} ended with {done.returncode}: {done.stderr[:500]}")
    return done.stdout


def execute(programs):
    """For each program and each of its vectors, the `Outcome`."""
    module = [
        CHECK,
        "func.func private @printU64(i64)",
        "func.func private @printNewline()",
        *map(printer, range(1, 5)),
        *(program.oracle + drive(program) for program in programs),
        "func.func @main() {",
        *(
            f"affine.for %v = 0 to {VECTORS} {{ func.call @{each.name}_drive(%v) : (index) -> () }}"
            for each in programs
        ),
        "return }",
    ]
    options = ["--allow-unregistered-dialect", "--mlir-disable-threading"]
    lowered = run_tool(["mlir-opt", *options, *LOWERING], "\n".join(module))
    libraries = Path(shutil.which("mlir-runner")).resolve().parents[1] / "lib"
    printing = next(libraries.glob("libmlir_c_runner_utils.so*"))
    command = ["mlir-runner", "-O0", "--entry-point-result=void", f"--shared-libs={printing}"]
    numbers = map(int, run_tool(command, lowered).split())

    def read(type):
        elements = [
            sum(next(numbers) << (64 * i) for i in range(pieces(type))) for _ in range(type.size)
        ]
        return nest(elements, type.shape)

    def read_outcome(program):
        failed = [program.checks[number - 1] for number in iter(numbers.__next__, 0)]
        return Outcome(failed, [read(type) for type in program.returned + program.written])

    return [[read_outcome(each) for _ in range(VECTORS)] for each in programs]
