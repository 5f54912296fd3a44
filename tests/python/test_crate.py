"""Builds emitted crates, and runs them encrypted."""

import re
import subprocess

from conftest import ROOT
from scytale.crate import write_crate

EVERY_OP_MAIN = """
use every_op::scytale_runtime::{ClientKey, Evaluator, Parameters, Result, Unsigned};

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let client = ClientKey::generate(&Parameters::from_json(every_op::PARAMETERS)?)?;
    let server = Evaluator::new(&client.server_key()?);
    let row = |a, b| -> Result<_> { Ok([Unsigned::<2>::new(a)?, Unsigned::new(b)?]) };
    let votes = client.encrypt(&[row(1, 3)?, row(1, 2)?])?;
    for (limit, flip) in [(3, false), (200, true)] {
        let (total, sums, bits) = every_op::tally(&server, &votes, &limit, &flip)?;
        let sums = client.decrypt(&sums)?.map(|row| row.map(|sum| sum.value().clone()));
        println!("{} {sums:?} {bits}", client.decrypt(&total)?.value());
    }
    Ok(())
}
"""


def run_crate(crate, main):
    (crate / "src" / "main.rs").write_text(main)
    # ./dev sets CARGO_TARGET_DIR to where tfhe is already built.
    command = ["cargo", "run", "--release", "--offline"]
    done = subprocess.run(command, cwd=crate, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "warning" not in done.stderr
    return done.stdout


def test_documented_main_runs_each_mappers_crate(shell):
    """The second crate replaces the first, and is long enough to be split into parts."""
    source = ROOT / "examples" / "auction.mlir"
    (main,) = re.findall(r"(?s)```rust\n(.*?)```", (ROOT / "docs" / "cli.md").read_text())
    for mapper in ("auto", "lut"):
        shell.succeeds("compile", source, "--mapper", mapper, "--emit", "rust", "-o", "auction")
        assert run_crate(shell.folder / "auction", main) == "bidder 1 pays 750\n"


def test_every_op(tmp_path):
    source = ROOT / "tests" / "Target" / "Inputs" / "every-op.mlir"
    checked = subprocess.check_output(
        ["scytale-opt", source, "--attach-parameters", "--check-noise"]
    )
    rust = subprocess.check_output(["scytale-translate", "--emit-tfhe-rust"], input=checked)
    write_crate(tmp_path / "every-op", rust)
    printed = run_crate(tmp_path / "every-op", EVERY_OP_MAIN)
    assert printed == "1 [[1, 0], [1, 2]] 2\n1 [[1, 0], [1, 3]] 8\n"
