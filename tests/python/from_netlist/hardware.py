"""What the tests of hardware frontends share, and Icarus Verilog as their independent simulator."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scytale import CompileOptions, Runner, compile_file
from scytale.frontends.netlist import verilog

DESIGNS = Path(__file__).parent / "designs"
_YOSYS = """import sys
from pyosys import libyosys as yosys
design = yosys.Design()
for command in sys.argv[1:]:
    yosys.run_pass(command, design)
"""


def needs(program):
    """CI installs these, so there a missing one is a failure."""
    may_skip = not os.environ.get("SCYTALE_REQUIRE_TOOLS") and not shutil.which(program)
    return pytest.mark.skipif(may_skip, reason=f"{program} is not installed; see .ci/run")


def build(paths, **options):
    return compile_file(paths, CompileOptions(**options))


def simulate(program, *arguments):
    return Runner(program.parameters, simulate=True, threads=1).call(program, *arguments)


def run_yosys(script, folder):
    """There, `designs/` has the tests' designs."""
    (folder / "designs").symlink_to(DESIGNS)
    command = [sys.executable, "-c", _YOSYS, *script]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def random_calls(program, count):
    generator = random.Random(1)

    def value(port, shape):
        if shape:
            return [value(port, shape[1:]) for _ in range(shape[0])]
        low, high = port.bounds
        corner = generator.choice([low, high, 0, min(high, 1), max(low, -1), min(high, 3)])
        return corner if generator.random() < 0.25 else generator.randint(low, high)

    return [[value(x, x.shape) for x in program.signature.arguments] for _ in range(count)]


def run_icarus(source, top, program, calls, cycles, folder):
    """Each call's outputs, as strings of 0, 1, x and z. The clock is `clk`."""
    outputs = [port for port in verilog.read([source], top, {}).ports if not port.is_input]
    lines = ["module bench;", "reg clk = 0;"]
    steps = [[] for _ in range(cycles or 1)]
    shown = []
    for number, call in enumerate(calls):
        pins = [".clk(clk)"] if cycles else []
        for port, value in zip(program.signature.arguments, call, strict=True):
            lines.append(f"reg [{port.width - 1}:0] {port.name}_{number};")
            pins.append(f".{port.name}({port.name}_{number})")
            for step, element in zip(steps, value if port.shape else [value], strict=False):
                step.append(f"{port.name}_{number} = {port.width}'d{element % 2**port.width};")
        for port in outputs:
            lines.append(f"wire [{len(port.bits) - 1}:0] {port.name}_{number};")
            pins.append(f".{port.name}({port.name}_{number})")
        lines.append(f"{top} copy_{number}({', '.join(pins)});")
        names = ", ".join(f"{port.name}_{number}" for port in outputs)
        shown.append(f'$display("{"%b " * len(outputs)}", {names});')
    lines.append("initial begin")
    for step in steps:
        lines += ["#1;", *step, "#1 clk = 1; #1 clk = 0;"]
    (folder / "bench.sv").write_text("\n".join([*lines, "#1;", *shown, "end", "endmodule"]))
    command = ["iverilog", "-g2012", "-sbench", "-o", folder / "bench", source, folder / "bench.sv"]
    subprocess.run(command, cwd=source.parent, check=True)
    printed = subprocess.check_output(["vvp", folder / "bench"], cwd=source.parent, text=True)
    rows = [line.split() for line in printed.splitlines()[-len(calls) :]]
    return [dict(zip((port.name for port in outputs), row, strict=True)) for row in rows]


def assert_agrees_with_icarus(program, source, top, folder, cycles=None, count=48):
    """On every bit that Icarus defines, which must include all of each output at some point."""
    calls = random_calls(program, count)
    expected = run_icarus(source, top, program, calls, cycles, folder)
    runner = Runner(program.parameters, simulate=True, threads=1)
    actual = runner.map(program, calls, unsigned=True)
    for call, results, wanted in zip(calls, actual, expected, strict=True):
        for result, (name, bits) in zip(results, wanted.items(), strict=True):
            got = f"{result:0{len(bits)}b}"
            assert all(a == b or b in "xz" for a, b in zip(got, bits, strict=True)), (
                f"{name} is {got}, not {bits}, for {call}"
            )
    for name in expected[0]:
        assert any(not row[name].strip("01") for row in expected), f"{name} is never defined"
