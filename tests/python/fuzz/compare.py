"""Compiles programs, simulates them, and reports where they differ from upstream MLIR."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzz import oracle
from fuzz.builder import listed
from fuzz.program import VECTORS, generate
from scytale import CompileOptions, Runner, ScytaleError, compile_file

MAPPERS = ("auto", "lut")


@dataclass(frozen=True)
class Difference:
    seeds: tuple[int, ...]
    culprit: str
    detail: str

    def __str__(self):
        return f"seed {listed(self.seeds)}, {self.culprit}: {self.detail}"


def join(programs):
    """A module whose entry calls each program, since starting the tools costs more than one."""
    if len(programs) == 1:
        return programs[0].subject
    declared, lines, results, types = [], [], [], []
    for program in programs:
        inputs = [f"%{program.name}_in{i}" for i in range(len(program.arguments))]
        outputs = [f"%{program.name}_out{i}" for i in range(len(program.returned))]
        declared += [each.declare(v) for each, v in zip(program.arguments, inputs, strict=True)]
        taken = listed(each.type.spell(each.sign) for each in program.arguments)
        call = f"call @{program.name}({listed(inputs)}) : ({taken}) -> ({listed(program.returned)})"
        lines.append(f"  {listed(outputs)} = {call}")
        results += outputs
        types += program.returned
    header = f"func.func @main({listed(declared)}) -> ({listed(types)}) {{"
    footer = f"  return {listed(results)} : {listed(types)}\n}}"
    return "\n".join([*(program.subject for program in programs), header, *lines, footer])


def simulate(programs, mapper):
    """For each program and each of its vectors, the results as bit patterns."""
    with TemporaryDirectory() as folder:
        source = Path(folder, "random.mlir")
        source.write_text(join(programs))
        compiled = compile_file(source, CompileOptions(mapper=mapper))
    arguments = [argument for program in programs for argument in program.arguments]
    calls = [[argument.value(vector) for argument in arguments] for vector in range(VECTORS)]
    runner = Runner(compiled.parameters, simulate=True, threads=1)
    results = [[] for _ in programs]
    for row in map(iter, runner.map(compiled, calls, unsigned=True)):
        # All that is returned comes before all that is written in place.
        returned = [list(itertools.islice(row, len(each.returned))) for each in programs]
        for rows, values, program in zip(results, returned, programs, strict=True):
            rows.append(values + list(itertools.islice(row, len(program.written))))
    return results


def describe(programs, expected, mapper):
    """The first difference, or None."""
    try:
        actual = simulate(programs, mapper)
    except ScytaleError as error:
        return str(error)
    for program, wanted, got in zip(programs, expected, actual, strict=True):
        for vector in range(VECTORS):
            if wanted[vector] != got[vector]:
                inputs = [argument.value(vector) for argument in program.arguments]
                return f"@{program.name} of {inputs} is {wanted[vector]}, not {got[vector]}"
    return None


def isolate(programs, expected, mapper):
    """The smallest groups of these programs that go wrong."""
    detail = describe(programs, expected, mapper)
    if not detail:
        return []
    half = len(programs) // 2
    parts = [slice(half), slice(half, None)] if half else []
    smaller = [each for part in parts for each in isolate(programs[part], expected[part], mapper)]
    seeds = tuple(each.seed for each in programs)
    return smaller or [Difference(seeds, f"--mapper {mapper}", detail)]


def compare(seeds, mappers=MAPPERS):
    programs = [generate(seed) for seed in seeds]
    try:
        expected = oracle.execute(programs)
    except oracle.UpstreamError as error:
        if len(seeds) == 1:
            return [Difference(tuple(seeds), "upstream MLIR", str(error))]
        return [each for seed in seeds for each in compare([seed], mappers)]
    return [each for mapper in mappers for each in isolate(programs, expected, mapper)]
