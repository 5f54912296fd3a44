"""Records the MLIR that HEIR's Python frontend writes for the functions below.

That frontend needs NumPy 1 and Scytale needs NumPy 2, so run this in an environment of its own,
after `pip install 'heir-py[python]'` at the version in devtools/requirements.txt.
"""

import json
import random
from pathlib import Path

from heir.mlir import I1, I8, I16, I32, Secret
from heir.mlir.types import parse_annotations
from heir.mlir_emitter import TextualMlirEmitter
from numba.core import compiler
from numba.core.registry import cpu_target
from numba.core.typed_passes import type_inference_stage

FOLDER = Path(__file__).resolve().parent


def polynomial(a: Secret[I16], b: Secret[I16]):
    return a * a - b * b + a


def branch(flag: Secret[I1], a: Secret[I16], b: Secret[I16]):
    if flag:  # noqa: SIM108 - a statement is the point
        result = a + b
    else:
        result = a * b
    return result


def loop(a: Secret[I32], step: I32):
    total = a
    for _ in range(3):
        total = total + step
    return total


def bits(a: Secret[I8], b: Secret[I16]):
    return (a ^ b) & b


def emit(function):
    """The steps of `heir.compile` before it starts heir-opt."""
    ir = compiler.run_frontend(function)
    arguments, secret, _ = parse_annotations(function.__annotations__)
    contexts = cpu_target.typing_context, cpu_target.target_context
    for context in contexts:
        context.refresh()
    types, result, _, _ = type_inference_stage(*contexts, ir, arguments, None)
    mlir = TextualMlirEmitter(ir, secret, types, result, function.__name__).emit()
    return mlir.replace(f"{FOLDER}/", "")


def main():
    rng, vectors = random.Random(0), {}
    for function in (polynomial, branch, loop, bits):
        (FOLDER / f"{function.__name__}.mlir").write_text(emit(function))
        ranges = [
            (0, 1) if type == Secret[I1] else (-100, 100)
            for type in function.__annotations__.values()
        ]
        calls = [[rng.randint(*ends) for ends in ranges] for _ in range(6)]
        vectors[function.__name__] = [[call, function(*call)] for call in calls]
    (FOLDER / "vectors.json").write_text(json.dumps(vectors) + "\n")


if __name__ == "__main__":
    main()
