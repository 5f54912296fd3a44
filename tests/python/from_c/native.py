"""Runs a C or C++ function as its own native build, on the values that its circuit takes."""

import itertools
import json
import math
import random
import re
import struct
import subprocess
from dataclasses import dataclass

from scytale import CheckError, Runner
from scytale.frontends.c import INCLUDE
from scytale.values.signature import nest

_SANITIZERS = [
    "-fsanitize=address,array-bounds,null,unreachable",
    "-fno-sanitize-recover=all",
]
_C = ["-std=gnu2x", "-fgnu89-inline"]
_CPP = ["-std=gnu++20", "-fno-access-control"]
# Each value travels as 16 bytes, and a float as its bits.
_DRIVER = """
#include <stdio.h>
static __int128 slot;
#define READ(place) fread(&slot, sizeof slot, 1, stdin); place = CAST(place) slot
#define READ_BITS(x) fread(&slot, sizeof slot, 1, stdin); __builtin_memcpy(&x, &slot, sizeof x)
#define PRINT(place) slot = (__int128)place; fwrite(&slot, sizeof slot, 1, stdout)
#define PRINT_BITS(x) slot = 0; __builtin_memcpy(&slot, &x, sizeof x); PRINT(slot)
#ifdef __cplusplus
struct Pointer { void *to; template <class T> operator T *() { return (T *)to; } };
#define CAST(place) (__typeof__(place))
#else
#define CAST(place)
#endif
"""
_QUICK_REPORTS = {"ASAN_OPTIONS": "symbolize=0:detect_leaks=0"}
_REPORTS = {
    "assertion": "Assertion",
    "index": "out of bounds|null pointer|AddressSanitizer",
}


@dataclass(frozen=True)
class Failure:
    """A call that did not return, and the kind of check that stands for its end."""

    kind: str


def _name_failure(done):
    for kind, report in _REPORTS.items():
        if re.search(report.encode(), done.stderr):
            return Failure(kind)
    return Failure("abort")


def _places(port, name):
    """The C expression of each of a port's elements."""
    steps = ["[{}]" if step is None else f".{step}" for step in port.path[1:]]
    steps += ["[{}]"] * (len(port.shape) - port.path.count(None))
    indices = itertools.product(*map(range, port.shape))
    return [name + "".join(steps).format(*index) for index in indices]


def _parameters(text, entry):
    """Each parameter's name and declaration, read apart from the frontend under test."""
    text = re.sub(r"\[\[.*?\]\]|SCYTALE_\w+|\b(const|restrict|static)\b", "", text)
    listed = re.search(rf"\b{entry}\(([^{{;]*)\)\s*{{", text)[1]
    declarations = re.split(r",(?![^<]*>)", re.sub(r"=[^,]*", "", listed))
    return {
        re.findall(r"\w+", each.partition("[")[0])[-1]: each.strip()
        for each in declarations
        if each.strip() != "void"
    }


class Native:
    """The first file has the entry. With `sanitize`, a call that leaves an array is stopped."""

    def __init__(self, paths, signature, folder, options, sanitize=False):
        self._signature, self._binary = signature, folder / "native"
        path, *others = paths if isinstance(paths, list) else [paths]
        is_cpp = path.suffix != ".c"
        lines, passed = [], []
        for name, declaration in _parameters(path.read_text(), signature.name).items():
            pointer = rf"\(\*\s*{name}\)|\*\s*{name}\b|\b{name}\[[a-z]*\]"
            length = f"[{options.shape[name]}]" if name in options.shape else ""
            declaration, is_pointer = re.subn(pointer, f" {name}{length}", declaration)
            declaration = re.sub(r"span<([^,]*)>", rf"array<\1, {length[1:-1]}>", declaration)
            declaration = declaration.replace("span<", "array<").replace("&", "")
            bound = json.dumps(options.bind.get(name, [0])).translate(str.maketrans("[]", "{}"))
            start = "" if is_cpp and name not in options.bind else f" = {bound}"
            lines.append(f"static {declaration.replace('void', 'unsigned char')}{start};")
            passed.append(f"Pointer{{&{name}}}" if is_cpp else f"(void *)&{name}")
            passed[-1] = passed[-1] if is_pointer else name
        for argument in signature.parameters:
            for port in argument.ports:
                read = "READ_BITS" if port.encoding else "READ"
                lines += [f"{read}({place});" for place in _places(port, argument.name)]
        returns = signature.outputs and signature.outputs[0].name == "return"
        call = f"{signature.name}({', '.join(passed)});"
        lines.append(f"__auto_type returned = {call}" if returns else call)
        for result in signature.outputs:
            name = result.name.replace("return", "returned")
            for port in result.ports:
                show = "PRINT_BITS" if port.encoding else "PRINT"
                lines += [f"{show}({place});" for place in _places(port, name)]

        driver = folder / f"driver{path.suffix}"
        driver.write_text(
            f'#define main users_main\n#include "{path}"\n#undef main\n{_DRIVER}'
            "int main(void) {\n" + "\n".join(lines) + "\n}\n"
        )
        macros = [f"-D{name}={value}" for name, value in options.define.items()]
        flags = ["-w", "-fwrapv", "-ffp-contract=off", f"-I{INCLUDE}", *macros]
        flags += [f"-I{each}" for each in options.include] + _SANITIZERS * sanitize
        objects = [folder / f"{number}.o" for number in range(1 + len(others))]
        for source, output in zip([driver, *others], objects, strict=True):
            language = _C if source.suffix == ".c" else _CPP
            subprocess.run(["clang", *language, *flags, "-c", source, "-o", output], check=True)
        libraries = ["-lm", *["-lstdc++"] * any(x.suffix != ".c" for x in [path, *others])]
        subprocess.run(["clang", *flags, *objects, *libraries, "-o", self._binary], check=True)

    def call(self, arguments):
        elements = itertools.chain(*self._signature.flatten(arguments))
        given = b"".join(value.to_bytes(16, "little", signed=True) for value in elements)
        done = subprocess.run(self._binary, input=given, capture_output=True, env=_QUICK_REPORTS)
        printed = done.stdout
        if done.returncode != 0 or not printed:
            return _name_failure(done)
        values = (
            int.from_bytes(printed[at : at + 16], "little", signed=True)
            for at in range(0, len(printed), 16)
        )
        return _fill(self._signature.outputs, lambda _: next(values))


def _fill(groups, make):
    ports = [port for each in groups for port in each.ports]
    return nest(groups, [[make(port) for _ in range(math.prod(port.shape))] for port in ports])


def random_arguments(signature, generator: random.Random, ranges):
    """Extremes and small values are common, so that branches go both ways."""

    def choose(port):
        if port.encoding:
            real = generator.choice([0, 1, -2.5, *[generator.uniform(-100, 100)] * 5])
            return int.from_bytes(struct.pack("f" if port.width == 32 else "d", real), "little")
        low, high = ranges.get(port.name, port.bounds)
        small = generator.randint(0, 4), generator.randint(-4, 20)
        value = generator.choice([low, high, *small, *small, *[generator.randint(low, high)] * 4])
        return value if low <= value <= high else generator.randint(low, high)

    return _fill(signature.parameters, choose)


def run_both(path, program, options, folder, ranges=None, count=24, sanitize=False):
    """Returns each call, with its simulated and its native result."""
    generator = random.Random(1)
    calls = [random_arguments(program.signature, generator, ranges or {}) for _ in range(count)]
    native = Native(path, program.signature, folder, options, sanitize)
    rows = Runner(program.parameters, simulate=True, threads=1).map(program, calls)
    return [
        (call, Failure(row.kind) if isinstance(row, CheckError) else row, native.call(call))
        for call, row in zip(calls, rows, strict=True)
    ]


def check_against_native(path, program, options, folder, ranges=None, fails=()):
    """Some calls must return, and the others must fail in just the ways that `fails` lists."""
    outcomes = set()
    runs = run_both(path, program, options, folder, ranges, sanitize=bool(fails))
    for call, result, wanted in runs:
        assert result == wanted, f"on {call}"
        outcomes.add(wanted.kind if isinstance(wanted, Failure) else "returns")
    assert outcomes == {"returns", *fails}
