"""Has the real HEIR compile a benchmark, and builds its Rust into a server."""

import functools
import importlib.metadata
import os
import re
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.benchmark import Benchmark
from benchmarks.harness.results import BenchError
from devtools import peers

_SORTED_WORDS = {"compare_and_swap": 2, "sort2": 2, "sort5": 5}
_KEY_IMPORT = "use tfhe::shortint::ServerKey;"


def sign_flips(benchmark: Benchmark) -> tuple[int, int]:
    """HEIR compares all words as signed. Flipping their top bits gives the unsigned order."""
    top = 1 << (benchmark.width - 1)
    if benchmark.family in _SORTED_WORDS:
        return top, top
    return (top if benchmark.family == "greater_than" else 0), 0


def build(benchmark: Benchmark) -> tuple[Path, float]:
    """Returns the executable, and HEIR's own compile time, which leaves out rustc's."""
    if benchmark.family in _SORTED_WORDS:
        return _build(_bubble_sort(_SORTED_WORDS[benchmark.family], benchmark.width))
    return _build(benchmark.source.read_text().replace("cmpi ugt", "cmpi sgt"))


@functools.cache
def _build(mlir: str) -> tuple[Path, float]:
    start = time.perf_counter()
    lowered = run_tool("heir-opt", mlir, "--mlir-to-cggi", "--scheme-to-tfhe-rs")
    rust = run_tool("heir-translate", lowered, "--emit-tfhe-rust", "--use-levels")
    seconds = time.perf_counter() - start
    return peers.compile_server(_server_source(rust)), seconds


def _bubble_sort(length: int, width: int) -> str:
    """On scalars and with selects, since HEIR refuses `minui` and reorders tensors."""
    word = f"i{width}"
    values = [f"%word{i}" for i in range(length)]
    arguments = ", ".join(f"{value}: {word} {{secret.secret}}" for value in values)
    types = ", ".join([word] * length)
    lines = [f"func.func @sort({arguments}) -> ({types}) {{"]
    positions = (i for unsorted in reversed(range(length)) for i in range(unsorted))
    for step, i in enumerate(positions):
        left, right = values[i : i + 2]
        values[i : i + 2] = f"%low{step}", f"%high{step}"
        lines += [
            f"%swap{step} = arith.cmpi sgt, {left}, {right} : {word}",
            f"%low{step} = arith.select %swap{step}, {right}, {left} : {word}",
            f"%high{step} = arith.select %swap{step}, {left}, {right} : {word}",
        ]
    return "\n".join([*lines, f"return {', '.join(values)} : {types}", "}"])


def run_tool(tool: str, stdin: str, *arguments: str) -> str:
    package = Path(str(importlib.metadata.distribution("heir-py").locate_file("heir")))
    with TemporaryDirectory() as folder:
        environment = os.environ | {
            "HEIR_ABC_BINARY": str(package / "abc_bin"),
            "HEIR_YOSYS_SCRIPTS_DIR": str(package / "techmaps"),
            "TMPDIR": folder,
        }
        done = subprocess.run(
            [package / tool, *arguments],
            input=stdin,
            env=environment,
            capture_output=True,
            text=True,
        )
    if done.returncode != 0:
        raise BenchError(f"{tool} failed: {done.stderr[:400]}")
    return done.stdout


def _server_source(rust: str) -> str:
    """HEIR's function, untouched but for its key's type, and a `main` that serves it."""
    header = re.search(r"pub fn (\w+)\(([^)]*)\) -> (.*) \{", rust)
    if header is None or _KEY_IMPORT not in rust:
        raise BenchError("HEIR's code no longer has the form that the harness knows")
    name, parameters, returned = header.groups()
    words = range(parameters.count("Ciphertext"))
    arguments = ", ".join(f"words[{i}].as_slice().try_into().unwrap()" for i in words)
    if returned.startswith("("):
        results = ", ".join(f"results.{i}.to_vec()" for i in range(returned.count("Ciphertext")))
    else:
        results = "results.to_vec()" if returned.startswith("[") else "vec![results]"
    return (
        rust.replace(_KEY_IMPORT, "use scytale_peers::{heir::ServerKey, rayon, tfhe};")
        + "fn main() { scytale_peers::heir::serve(|key, words| {\n"
        + f"let results = {name}(key, {arguments}); vec![{results}] }}) }}\n"
    )
