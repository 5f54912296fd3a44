"""Asks the compiler for its predictions. No formula of the model is repeated here.

Those for circuits come from `--check-noise` on small `cggi` modules, as a user's program's do.
"""

import json
import math
import re
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from devtools.noise.sampler import ParameterSet
from devtools.paths import PACKAGE
from devtools.process import DevError
from scytale.parameters import Description, describe

# As in the sampler's stages.rs.
CHAIN_LENGTH = 16
SUM_TERMS = 4
TABLE_INPUTS = 8


class TooNoisyError(DevError):
    """The compiler refused a set or a circuit for its noise."""


@dataclass(frozen=True)
class Prediction:
    log2_failure: float
    log2_variance: float


class Circuit:
    """Work on the top bits of `CHAIN_LENGTH` bootstraps, which ends in one full digit."""

    def __init__(self, fields: ParameterSet) -> None:
        self._fields = fields
        self._width = width = fields["digit_width"]
        self._digit = f"!cggi.digit<{width}>"
        digits = ", ".join([self._digit] * CHAIN_LENGTH)
        self._lines = [
            f"%d:{CHAIN_LENGTH} = cggi.split %word : <{CHAIN_LENGTH * width}> -> {digits}",
            *(
                f"%s{index} = cggi.batched_circuit_bootstrap %d#{index} [{width - 1}] : <{width}>"
                for index in range(CHAIN_LENGTH)
            ),
        ]

    def chain(self, selectors: list[int], start: str | None = None) -> str:
        """The digit after a CMUX under each selector."""
        first = f"cggi.embed {start} : <{self._width}>" if start else "cggi.polynomial [1] scale 1"
        nodes = [f"%n0 = {first}"]
        nodes += [
            f"%n{step + 1} = cggi.rotate_if %s{selector}, %n{step} by 1"
            for step, selector in enumerate(selectors)
        ]
        nodes.append(f"cggi.extract %n{len(selectors)} at [0]")
        return self._define(f"cggi.network -> {self._digit} {{\n" + "\n".join(nodes) + "\n}")

    def table(self, inputs: int) -> str:
        selectors = ", ".join(f"%s{index}" for index in range(inputs))
        rows = [row.bit_count() % 2 for row in range(1 << inputs)]
        return self._define(f"cggi.vertical_packing({selectors}) {rows} : <{self._width}>")

    def sum(self, terms: list[str], weight: int = 1) -> str:
        types = f"({', '.join([self._digit] * len(terms))}) -> {self._digit}"
        weights = [weight] * len(terms)
        return self._define(f"cggi.linear {weights}({', '.join(terms)}) + 0 : {types}")

    def predict(self, digit: str) -> tuple[Prediction, Prediction]:
        """For the digit's bootstrap, and for its decryption."""
        width = self._width
        lines = [
            f"func.func @circuit(%word: !cggi.word<{CHAIN_LENGTH * width}>)",
            f"-> !cggi.word<{width}> attributes {{scytale.entry}} {{",
            *self._lines,
            f"%last = cggi.batched_circuit_bootstrap {digit} [0] : <{width}>",
            f"%result = cggi.join {digit} : {self._digit} -> <{width}>",
            f"return %result : !cggi.word<{width}>",
            "}",
        ]
        checked = _check_noise(self._fields, "\n".join(lines))
        figures = re.findall(r"log2_failure = (\S+) : f64, cggi.log2_variance = (\S+)", checked)
        bootstrap, result = (Prediction(*map(_read_float, figures[at])) for at in (-1, 0))
        return bootstrap, result

    def _define(self, operation: str) -> str:
        name = f"%v{len(self._lines)}"
        self._lines.append(f"{name} = {operation}")
        return name


def path(length: int, uses: int, first: int = 0) -> list[int]:
    """The selectors of a chain that goes `uses` times through the same ones."""
    return [first + step % (length // uses) for step in range(length)]


def stage_variances(fields: ParameterSet) -> dict[str, float]:
    """The log2 of what each stage adds."""
    described = describe_set(fields)["stages"]
    # The bound is no stage of the kernel's. The chains below hold the kernel to it.
    stages = {name: log2 for name, log2 in described.items() if not name.startswith("cmux_bound")}

    circuit = Circuit(fields)
    length = CHAIN_LENGTH // SUM_TERMS
    terms = [circuit.chain(path(length, 1, term * length)) for term in range(SUM_TERMS)]
    digits = {
        "chain_distinct": circuit.chain(path(CHAIN_LENGTH, 1)),
        "chain_reused": circuit.chain(path(CHAIN_LENGTH, CHAIN_LENGTH)),
        "packed_store": circuit.chain(path(TABLE_INPUTS, 2)),
        "sum_independent": circuit.sum(terms),
        "sum_shared": circuit.sum([terms[0], circuit.chain([length], start=terms[0])]),
    }
    switches = 2 ** circuit.predict(circuit.sum([]))[0].log2_variance
    for stage, digit in digits.items():
        stages[stage] = math.log2(2 ** circuit.predict(digit)[0].log2_variance - switches)
    stages["decryption"] = circuit.predict(circuit.table(TABLE_INPUTS))[1].log2_variance
    stages["packed_lookup"] = stages["decryption"]
    if "cmux_expanded" in stages:
        # The compiler has one bound for the selectors of both kinds.
        stages |= {f"expanded_{it}": stages[it] for it in ("chain_distinct", "chain_reused")}
    return stages


def describe_set(fields: ParameterSet) -> Description:
    with _as_file(fields) as file:
        return describe(file, allow_insecure_parameters=True)


def _check_noise(fields: ParameterSet, module: str) -> str:
    with _as_file(fields) as file:
        attach = f"--attach-parameters=params={{{file}}} allow-insecure-parameters=true"
        command = [str(PACKAGE / "bin" / "scytale-opt"), attach, "--check-noise=flood=false"]
        done = subprocess.run(command, input=module, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        kind = TooNoisyError if re.search("noise|target", done.stderr) else DevError
        raise kind(f"the compiler gave no prediction: {done.stderr.strip()[:1000]}")
    return done.stdout


@contextmanager
def _as_file(fields: ParameterSet) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "set.json")
        file.write_text(json.dumps(fields))
        yield file


def _read_float(text: str) -> float:
    """MLIR prints the bits of a number that has no short decimal form."""
    return struct.unpack(">d", bytes.fromhex(text[2:]))[0] if text[:2] == "0x" else float(text)
