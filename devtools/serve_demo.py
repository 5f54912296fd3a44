"""Serves a trained model, a private lookup and an auction. Other options are `scytale serve`'s."""

import argparse
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

from devtools import toolchain
from devtools.paths import ROOT, STATE
from devtools.process import say
from scytale import compile_file

_EXAMPLES = ROOT / "examples"
_FOLDER = STATE / "demo"
_RESERVE = 100

Samples = dict[str, list[object]]
"""For each program, something to type into its fields."""


def _prepare() -> tuple[list[str], Samples]:
    """Compiles the programs. Returns the command that serves them."""
    iris = runpy.run_path(str(_EXAMPLES / "iris_model.py"))
    shop = runpy.run_path(str(_EXAMPLES / "private_lookup.py"))
    programs = {
        "iris_species": iris["model"].program,
        "price_lookup": shop["price_of"].program,
        "auction": compile_file(_EXAMPLES / "auction.mlir"),
    }
    _FOLDER.mkdir(exist_ok=True)
    command = [*toolchain.SCYTALE, "serve", f"--key-dir={_FOLDER / 'keys'}"]
    for name, program in programs.items():
        program.save(_FOLDER / f"{name}.scy")
        command.append(str(_FOLDER / f"{name}.scy"))
    values = {"codes": shop["CODES"], "prices": shop["PRICES"], "reserve": _RESERVE}
    command += [f"--arg={name}={json.dumps(value)}" for name, value in values.items()]
    samples = {
        "iris_species": iris["FLOWER"],
        "price_lookup": [shop["CODES"][4]],
        "auction": [310, 900, 41, 750],
    }
    return command, samples


def _take_picture(command: list[str], samples: Samples, picture: Path) -> None:
    from devtools.browser import chromium

    with subprocess.Popen([*command, "--port=0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            url = server.stdout.readline().split()[-1]
            with chromium() as browser:
                page = browser.new_page(viewport={"width": 1000, "height": 600})
                page.goto(url)
                for name, values in samples.items():
                    card = page.get_by_role("region", name=name)
                    for position, value in enumerate(values):
                        card.locator("input").nth(position).fill(str(value))
                    card.get_by_role("button", name="Encrypt and call").click()
                    card.locator(".answer").wait_for(timeout=0)
                page.screenshot(path=picture, full_page=True)
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser("./dev serve", description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--picture", metavar="FILE", type=Path, help="call each in Chromium, save a PNG, and stop"
    )
    given, options = parser.parse_known_args()
    command, samples = _prepare()
    if given.picture:
        _take_picture([*command, *options], samples, given.picture)
        return
    for name, values in samples.items():
        say(f"for {name}, paste {' '.join(map(str, values))}")
    os.execv(sys.executable, [*command, *options])


if __name__ == "__main__":
    main()
