"""Scytale takes over from the real heir-opt, after each of its early stages."""

import json
from pathlib import Path

import pytest

from benchmarks.harness.heir import run_tool
from scytale import Runner, compile_file

CASES = Path(__file__).parent / "cases"

WRAP = ["--wrap-generic"]
DISTRIBUTE = [*WRAP, "--secret-distribute-generic"]


def heir_opt(source, passes, output):
    output.write_text(run_tool("heir-opt", Path(source).read_text(), *passes))
    return output


def simulate(path, calls):
    program = compile_file(path)
    return list(Runner(program.parameters, simulate=True).map(program, calls, unsigned=True))


@pytest.mark.parametrize(
    ("name", "passes"),
    [(path.stem, WRAP) for path in sorted(CASES.glob("*.mlir"))]
    + [(name, DISTRIBUTE) for name in ("second_price_auction", "twelve_digits", "tariff_lookup")],
    ids=lambda value: value if isinstance(value, str) else value[-1],
)
def test_secret_dialect(name, passes, tmp_path):
    path = heir_opt(CASES / f"{name}.mlir", passes, tmp_path / "wrapped.mlir")
    assert "!secret.secret<" in path.read_text()
    vectors = json.loads((CASES / f"{name}.json").read_text())["vectors"]
    calls = [vector["inputs"] for vector in vectors]
    assert simulate(path, calls) == [vector["outputs"] for vector in vectors]


# Only what HEIR itself turns into a correct netlist.
ARITHMETIC = """
func.func @main(%a: i4 {secret.secret}, %b: i4 {secret.secret}, %p: i4) -> (i4, i1) {
  %product = arith.muli %a, %b : i4
  %sum = arith.addi %product, %p : i4
  %less = arith.cmpi slt, %a, %b : i4
  return %sum, %less : i4, i1
}
"""


def expected_arithmetic(a, b, p):
    return [(a * b + p) % 16, int(a ^ 8 < b ^ 8)]


@pytest.mark.parametrize(
    ("mode", "op"), [("LUT3", "comb.truth_table"), ("LUT4", "comb."), ("Boolean", "comb.nand")]
)
@pytest.mark.parametrize("later", [[], ["--canonicalize", "--secret-distribute-generic"]], ids=len)
def test_netlists(mode, op, later, tmp_path):
    (tmp_path / "source.mlir").write_text(ARITHMETIC)
    passes = [*WRAP, f"--yosys-optimizer=mode={mode}", *later]
    path = heir_opt(tmp_path / "source.mlir", passes, tmp_path / "netlist.mlir")
    assert op in path.read_text()
    calls = [(a, b, (3 * a + b) % 16) for a in range(16) for b in range(16)]
    assert simulate(path, calls) == [expected_arithmetic(*call) for call in calls]


def test_netlist_of_a_tensor_runs_encrypted(tmp_path, encrypted):
    (tmp_path / "source.mlir").write_text("""
      func.func @main(%pair: tensor<2xi4> {secret.secret}) -> i4 {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %a = tensor.extract %pair[%c0] : tensor<2xi4>
        %b = tensor.extract %pair[%c1] : tensor<2xi4>
        %difference = arith.subi %a, %b : i4
        return %difference : i4
      }""")
    path = heir_opt(tmp_path / "source.mlir", [*WRAP, "--yosys-optimizer"], tmp_path / "out.mlir")
    assert "comb.truth_table" in path.read_text()
    program = compile_file(path)
    assert encrypted(program).call(program, [7, 2]) == [5]
