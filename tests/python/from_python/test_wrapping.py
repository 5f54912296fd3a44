"""The warning of a sum that can wrap before it is widened."""

import runpy
import textwrap

import pytest

import scytale
from conftest import ROOT
from scytale import U8, U16, Secret

TEMPLATE = """\
import numpy as np
import scytale
from scytale import *
from scytale import U4
SMALL = np.array([[1, -2, 0, 3], [0, 0, 8, 0]], dtype=I8)

def plus(p, q):
    return p + q

@scytale.compile
def f(
    a: Secret[U8], b: Secret[U8], wide: Secret[U32], xs: Secret[Tensor[[4], U8]],
    x: Secret[Tensor[[4], I8]], w: Tensor[[4], I8], many: Secret[Tensor[[256], I8]],
    nibbles: Secret[Tensor[[4], U4]], rows: Secret[Tensor[[200, 2], U8]],
){result}:
{body}
"""

# A first word such as `U32:` is the return annotation. The line at fault ends in `#`.
WARNED = {
    "return I32(x @ w) #": "sum of products can wrap in I8 before it is widened to I32",
    "U32: return sum(xs) #": "sum can wrap in U8 before it is widened to U32",
    "U16: total = U8(0)\nfor v in xs:\n    total += v #\nreturn total": "total = U16(0)",
    "U16: total = 0\nfor row in rows:\n    total += row[0] #\nreturn total": "to U16",
    "total = np.zeros(2, dtype=U8)\nfor row in rows:\n    total += row #\nreturn U16(total)": "U16",
    "return (xs + xs[::-1]).astype(np.uint16) #": "to U16",
    "return np.array([a + b, a], dtype=U16) #": "to U16",
    "return wide + (a + b) #": "to U32",
    "return sum(xs) > wide #": "to U32",
    "return sum(xs) > 300 #": "to U64",
    "return np.where(a, a + b, wide) #": "to U32",
    "out = np.zeros(2, dtype=I32)\nout[0] = np.dot(x, w) #\nreturn out": "I32(a) @ b",
    "return np.sum(x * w) #": "product can wrap in I8 before it is widened to I64",
    "return int(a + b) #": "to a Python int",
    "U16: return (a + b) // 2 #": "to U16",
    "return I16(a - b) #": "difference can wrap",
    "return I32(np.maximum(SMALL @ x, 0)[::-1]) #": "to I32",
    "U16: s = a + b #\nreturn s if wide else max(s, a)": "to U16",
    "I32: return sum(I16(many)) + I16(a > 0) * -1 #": "can wrap in I16",
}
QUIET = [
    "return I32(x) @ w",
    "U8: return sum(xs)",
    "return a + b if wide else -1",
    "U32: return np.sum(xs)",
    "U32: return sum(U16(xs))",
    "U32: return sum(U16(v) for v in xs)",
    "U32: return sum(xs >> 2)",
    "U32: return sum(U8(nibbles))",
    "U32: return sum(v > a for v in xs)",
    "I32: return sum(I16(many))",
    "return I32(SMALL @ nibbles)",
    "return I64(I32(x) @ I32(w))",
    "U32: return U8(sum(xs))",
    "U32: return (xs + 1).astype(U8)[0]",
    "U32: return np.sum(xs, dtype=U8)",
    "U32: return (a + b) & 0xFF",
    "U32: return (a + b) % 16",
    "U32: return (a + b) ^ a",
    "U32: return max(a, b) - min(a, b)",
    "return sum(xs) > 200",
    "U32: total = U16(0)\nfor row in rows:\n    total += row[0]\nreturn total",
    "count = U8(0)\nfor v in many[1:]:\n    if v > 0:\n        count += 1\nreturn U32(count)",
    "counts = np.zeros(2, dtype=U8)\nfor row in rows:\n    counts[row[0] & 1] += 1\n"
    "return np.cumsum(counts)",
]


def warnings_of(body, tmp_path, capsys):
    result, colon, rest = body.partition(": ")
    result, body = (f" -> {result}", rest) if colon and result.isalnum() else ("", body)
    source = TEMPLATE.format(result=result, body=textwrap.indent(body, "    "))
    (tmp_path / "f.py").write_text(source)
    assert runpy.run_path(str(tmp_path / "f.py"))["f"].mlir
    return source, capsys.readouterr().err.replace(f"{tmp_path}/", "")


@pytest.mark.parametrize("body", WARNED)
def test_warned(body, tmp_path, capsys):
    source, printed = warnings_of(body, tmp_path, capsys)
    number = next(n for n, line in enumerate(source.split("\n"), 1) if line.endswith("#"))
    assert printed.startswith(f"f.py:{number}:")
    assert printed.count("warning: ") == 1
    assert WARNED[body] in printed.partition("\n")[0]


@pytest.mark.parametrize("body", QUIET)
def test_quiet(body, tmp_path, capsys):
    assert warnings_of(body, tmp_path, capsys)[1] == ""


def test_both_lines_are_shown(tmp_path, capsys):
    _, printed = warnings_of("return U16(plus(a, b))", tmp_path, capsys)
    assert printed.split("\n")[::3] == [
        "f.py:8:12: warning: this sum can wrap in U8 before it is widened to U16; widen first, as "
        "in U16(a) + b, sum(U16(xs)) or total = U16(0), or write U8(...) around it if it is meant "
        "to wrap",
        "f.py:16:12: note: it is widened here",
        "",
    ]


@pytest.mark.parametrize("name", ["keccak", "private_lookup", "wine_classifier"])
def test_the_examples_have_no_warning(name, capsys):
    names = runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
    assert all(x.mlir for x in names.values() if isinstance(x, scytale.CompiledFunction))
    assert capsys.readouterr().err == ""


def test_a_program_from_the_cache_warns_as_well(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SCYTALE_PROGRAM_CACHE", str(tmp_path))

    def f(a: Secret[U8], b: U8) -> tuple[U16, U8]:
        return a + 200, b

    first = scytale.compile(f)
    assert first.simulate(100, 1) == first.simulate(100, 1) == (44, 1)
    printed = capsys.readouterr().err
    assert printed.count("warning: ") == 2
    assert "can wrap in U8" in printed
    assert "no secret" in printed

    monkeypatch.setattr(scytale.decorator.cache, "Module", None)
    assert scytale.compile(f).simulate(100, 1) == (44, 1)
    assert capsys.readouterr().err == printed
