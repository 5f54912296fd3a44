"""`./dev demo`: compiles an example and runs it encrypted."""

import json
import shlex
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from devtools import build, toolchain
from devtools.paths import ROOT
from devtools.process import DevError

_BIDS = [310, 900, 41, 750]
_RESERVE = 100


def main() -> None:
    build.refresh_all()
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "examples").symlink_to(ROOT / "examples")
        _show(folder, "compile", "examples/auction.mlir", "-o", "auction.scy")
        _show(folder, "info", "auction.scy")
        printed = _show(folder, "run", "auction.scy", json.dumps(_BIDS), str(_RESERVE))
    winner, price = map(int, printed.split())
    expected = (_BIDS.index(max(_BIDS)), sorted([*_BIDS, _RESERVE])[-2])
    if (winner, price) != expected:
        raise DevError(f"the results should have been {expected}")
    print(f"\nBidder {winner} wins and pays {price}. The evaluator saw only encrypted bids.")


def _show(folder: Path, *arguments: str) -> str:
    print(f"\n$ ./dev scytale {shlex.join(arguments)}", flush=True)
    done = subprocess.run(
        [*toolchain.SCYTALE, *arguments],
        cwd=folder,
        env=toolchain.environment(),
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise DevError("the demo failed")
    print(done.stdout, end="")
    return done.stdout
