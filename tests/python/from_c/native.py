"""Runs a C function as its own native build, on the values that its circuit takes."""

import json
import random
import re
import subprocess

from scytale import Runner
from scytale.from_c import INCLUDE
from scytale.records import Record


def _leaves(item, path, depth=0):
    """Nested lists, as in a value, of each integer's C expression and its port."""
    if depth < len(item.shape):
        parts = [_leaves(item, f"{path}[{i}]", depth + 1) for i in range(item.shape[depth])]
    elif isinstance(item, Record):
        parts = [_leaves(field, f"{path}.{name}", depth) for name, field in item.fields]
    else:
        return (path, item)
    return parts


def _flat(tree):
    return [leaf for part in tree for leaf in _flat(part)] if isinstance(tree, list) else [tree]


def _parameters(text, entry):
    """Each parameter's name and declaration, read apart from the frontend under test."""
    text = re.sub(r"\[\[.*?\]\]|SCYTALE_\w+|\b(const|restrict|static)\b", "", text)
    declarations = re.search(rf"\b{entry}\(([^{{;]*)\)\s*{{", text)[1].split(",")
    return {
        re.findall(r"\w+", each.partition("[")[0])[-1]: each.strip()
        for each in declarations
        if each.strip() != "void"
    }


class Native:
    def __init__(self, path, signature, folder, options):
        self._signature, self._binary = signature, folder / "native"
        lines, passed = [], []
        for name, declaration in _parameters(path.read_text(), signature.name).items():
            pointer = rf"\(\*\s*{name}\)|\*\s*{name}\b|\b{name}\[[a-z]*\]"
            length = f"[{options.shape[name]}]" if name in options.shape else ""
            declaration, is_pointer = re.subn(pointer, f" {name}{length}", declaration)
            bound = json.dumps(options.bind.get(name, [0])).translate(str.maketrans("[]", "{}"))
            lines.append(f"static {declaration.replace('void', 'unsigned char')} = {bound};")
            passed.append(f"(void *)&{name}" if is_pointer else name)
        for argument in signature.parameters:
            for place, _ in _flat(_leaves(argument, argument.name)):
                lines.append(f"{place} = next_value();")
        returns = signature.outputs and signature.outputs[0].name == "return"
        call = f"{signature.name}({', '.join(passed)});"
        lines.append(f"__auto_type returned = {call}" if returns else call)
        for result in signature.outputs:
            for place, _ in _flat(_leaves(result, result.name.replace("return", "returned"))):
                lines.append(f"print_value({place});")

        driver = folder / "driver.c"
        driver.write_text(
            f'#define main users_main\n#include "{path}"\n#undef main\n'
            "#include <stdio.h>\n"
            "static __int128 next_value(void) {\n"
            "  __int128 value; fread(&value, sizeof value, 1, stdin); return value; }\n"
            "static void print_value(__int128 value) { fwrite(&value, sizeof value, 1, stdout); }\n"
            "int main(void) {\n" + "\n".join(lines) + "\n}\n"
        )
        macros = [f"-D{name}={value}" for name, value in options.define.items()]
        flags = ["-std=gnu2x", "-w", "-fwrapv", "-fgnu89-inline", f"-I{INCLUDE}", *macros]
        subprocess.run(["clang", *flags, driver, "-o", self._binary], check=True)

    def call(self, arguments):
        given = b"".join(value.to_bytes(16, "little", signed=True) for value in _flat(arguments))
        printed = subprocess.run(self._binary, input=given, capture_output=True, check=True).stdout
        values = (
            int.from_bytes(printed[at : at + 16], "little", signed=True)
            for at in range(0, len(printed), 16)
        )
        return [
            _fill(_leaves(each, ""), lambda _: next(values)) for each in self._signature.outputs
        ]


def _fill(tree, make):
    return [_fill(part, make) for part in tree] if isinstance(tree, list) else make(tree[1])


def random_arguments(signature, generator: random.Random, ranges):
    """Extremes and small values are common, so that branches go both ways."""

    def choose(port):
        low, high = ranges.get(port.name, port.bounds)
        small = generator.randint(0, 4), generator.randint(-4, 20)
        value = generator.choice([low, high, *small, *small, *[generator.randint(low, high)] * 4])
        return value if low <= value <= high else generator.randint(low, high)

    return [_fill(_leaves(each, ""), choose) for each in signature.parameters]


def check_against_native(path, program, options, folder, ranges=None, count=24):
    """Returns the calls and their results."""
    generator = random.Random(1)
    calls = [random_arguments(program.signature, generator, ranges or {}) for _ in range(count)]
    native = Native(path, program.signature, folder, options)
    expected = [native.call(call) for call in calls]
    results = Runner(program.parameters, simulate=True, threads=1).map(program, calls)
    for call, result, wanted in zip(calls, results, expected, strict=True):
        assert result == wanted, f"on {call}"
    return calls, expected
