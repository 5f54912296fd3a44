"""Builds an emitted crate, and runs it encrypted."""

import re
import subprocess

from conftest import ROOT


def test_emitted_crate_runs_encrypted(shell):
    """The crate's `main` is the one in the docs."""
    source = ROOT / "examples" / "auction.mlir"
    for _ in ("new", "replaced"):
        shell.succeeds("compile", source, "--emit", "rust", "-o", "auction")
    crate = shell.folder / "auction"
    (main,) = re.findall(r"(?s)```rust\n(.*?)```", (ROOT / "docs" / "cli.md").read_text())
    (crate / "src" / "main.rs").write_text(main)

    # ./dev sets CARGO_TARGET_DIR to where tfhe is already built.
    command = ["cargo", "run", "--release", "--offline"]
    done = subprocess.run(command, cwd=crate, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "warning" not in done.stderr
    assert done.stdout == "bidder 1 pays 750\n"
