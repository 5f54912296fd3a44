"""The `yosys` program that pyosys lacks. It runs as a script, since Yosys exits on any error."""

import argparse
import ctypes
import os
import runpy
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

# Yosys recurses along chains of cells and of expressions.
_STACK_BYTES = 256 << 20
_PR_SET_PDEATHSIG = 1


def run(given: argparse.Namespace) -> None:
    from pyosys import libyosys

    design = libyosys.Design()
    plugin = given.plugin and os.path.abspath(given.plugin)
    if given.folder:
        # Yosys and ABC split their commands at spaces and semicolons, so paths are kept plain.
        os.chdir(given.folder)
        os.environ["TMPDIR"] = "."
        os.symlink(plugin, plugin := "./plugin.so")
    for command in [f"plugin -i {plugin}"] * bool(plugin) + given.commands:
        libyosys.run_pass(command, design)
    if given.script:
        path, argument = given.script
        runpy.run_path(path)["main"](libyosys, design, argument)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plugin")
    parser.add_argument("--folder", help="a scratch folder to work in; needs --plugin")
    parser.add_argument("--script", nargs=2, help="a Python file with `main`, and its argument")
    parser.add_argument("commands", nargs="*")
    # Yosys must not go on growing if its caller is killed.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.stack_size(_STACK_BYTES)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(run, parser.parse_args()).result()
