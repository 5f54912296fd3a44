"""What cannot be compiled faithfully is an error at its line of Python."""

import runpy
import textwrap

import pytest

from scytale import CompileError

TEMPLATE = """\
import itertools, random
import numpy as np
import scytale
from scytale import *
from scytale import U4
TABLE = [1, 2, 3]
ARRAY = np.arange(3)

def forever(n):
    return forever(n - 1) if n else 0

@scytale.compile
def f(x: Secret[U8], y: Secret[I64], xs: Secret[Tensor[[3], U8]], n: U32):
{body}
"""

# The line at fault ends in `#`.
BODIES = {
    "300 does not fit in U8": "return x + 300 #",
    "match on its len": "match [v for v in xs if v]:\n    case [v]: #\n        x = v\nreturn x",
    "-1 does not fit in U8": "xs[0] = -1 #\nreturn xs",
    "can reach 4294967295, which does not fit in U8": "return x + int(n) #",
    "makes a float of U64 with I64": "return U64(x) + y #",
    "disagree on arithmetic between two Bools": "return (x > 1) + (x > 2) #",
    "or use 'not'": "return ~(not x) if n else -(x > 1) #",
    "negative power": "return y ** -1 #",
    "U8 or a Python int, depending on the path": "z = x if y else 0\nreturn z - 1 #",
    "U16 or U8, depending on the path": "z = x if y else U16(y)\nreturn z + 1 #",
    "'h' is a Python int that may grow": "h = 1\nfor _ in range(n):\n    h = h * 3 #\nreturn h",
    "can grow past 4096 bits": "return 1 << int(n) #",
    "'z' has no value on some path": "if x:\n    z = 1\nreturn z #",
    "'z' is U8 on one path and a Tensor[[3], U8] on another": (
        "z = xs\nif x:\n    z = x\nreturn z #"
    ),
    "the name 'typo' is not defined": "return typo #",
    "index 3 is out of range for a length of 3": "return xs[3] #",
    "does not take a Bool as an index": "return xs[x > 1] #",
    "bounds of a slice must be known": "return xs[:x] #",
    "whose length depends on a mask": "return xs[xs > 1] + xs #",
    "number of items would depend": "return np.array([v for v in xs if v]) #",
    "truth of an array is ambiguous": "if xs > 1: #\n    return x\nreturn x",
    "[3] and [2] do not broadcast": "return xs + xs[1:] #",
    "cannot be multiplied": "return xs @ xs[1:] #",
    "does not store a Tensor[[3], I64] in an array of U8": "xs += ARRAY #\nreturn xs",
    "has no dtype for U70": "return xs.astype(scytale.U70) #",
    "cannot change what lies outside it": "TABLE[0] = x #\nreturn x",
    "work on a .copy()": "view = ARRAY[1:]\nview += x #\nreturn x",
    "may share memory": "flat = xs.reshape(3, 1)\nxs[0] = 1\nreturn flat[0] #",
    "has been changed since": "z = xs if x else xs + 1\nz[0] = 1\nreturn xs[0] #",
    "an array of no axes": "z = np.where(y, x, 1)\nz += U16(1) #\nreturn z",
    "the items can have no effects": "any((z := v) > x for v in xs) #\nreturn z",
    "must be used where it is made": "pairs = zip(xs, xs) #\nreturn x",
    "cannot change its length": "z = [x, x]\nfor v in z: #\n    z.append(v)\nreturn x",
    "may stop early": "for a in itertools.pairwise(TABLE[v] for v in xs): #\n    break\nreturn a",
    "make all their items first": (
        "return any(map(bool, itertools.chain(xs, (TABLE[v] for v in xs)))) #"
    ),
    "give them a list": "return list(zip(xs[1:], itertools.chain(TABLE[v] for v in xs))) #",
    "write U16(...)": "total: U16 = 0 #\nreturn total + x",
    "unexpected keyword argument 'out'": "return np.add(xs, 1, out=xs) #",
    "print cannot be called": "print(x) #\nreturn x",
    "randint cannot be called": "return x + random.randint(0, 9) #",
    "'try' is not supported": "try: #\n    return x\nfinally:\n    pass",
    "no exception here to raise again": "if x:\n    raise #\nreturn x",
    "name the exception's class": "if x:\n    raise x #\nreturn x",
    "only supported as the message": "text = f'{x}' #\nreturn x",
    "ZeroDivisionError": "return x + 1 // 0 #",
    "3 values cannot be unpacked into 2": "a, b = xs #\nreturn a",
    # The compiler, which knows what is secret, gives these two.
    "@scytale.compile(max_iter=N)": "while x: #\n    x >>= 1\nreturn x",
    "write range(min(n, 100))": "for _ in range(x): #\n    y += 1\nreturn y",
}


def refusal(tmp_path, source):
    path = tmp_path / "refused.py"
    path.write_text(source)
    with pytest.raises(CompileError) as caught:
        runpy.run_path(str(path))["f"].program  # noqa: B018
    return str(caught.value).replace(f"{tmp_path}/", "")


@pytest.mark.parametrize("cause", BODIES)
def test_body(cause, tmp_path):
    source = TEMPLATE.format(body=textwrap.indent(BODIES[cause], "    "))
    number, line = next(x for x in enumerate(source.split("\n"), 1) if x[1].endswith("#"))
    heading, excerpt, *_ = refusal(tmp_path, source).split("\n")
    assert heading.startswith(f"refused.py:{number}:")
    assert cause in heading
    assert excerpt == line


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ("def f(x): return x", "the argument 'x' needs a type"),
        ("def f(x: Secret[int]): return x", "int is not a type of Scytale's"),
        ("def f(x: 'Missing'): return x", "NameError: name 'Missing' is not defined"),
        ("def f(*x: U8): return x", "must name each of its arguments"),
        ("def f(x: U8): x += 1", "f returns nothing"),
        ("def f(x: U8): yield x", "uses 'yield' or 'async'"),
        ("def f(x: U8) -> tuple[U8, U8]: return x", "expected a tuple of 2"),
        ("def f(x: U8) -> Tensor[[2], U8]: return [x]", "should be Tensor[[2], U8]"),
        ("def f(x: U8):\n if x: return x", "is None on some path"),
    ],
)
def test_definition(definition, cause, tmp_path):
    message = refusal(tmp_path, f"from scytale import *\n@compile\n{definition}\n")
    assert message.startswith(("refused.py:2:", "refused.py:3:"))
    assert cause in message


def test_an_error_in_a_helper_names_its_callers(tmp_path):
    message = refusal(tmp_path, TEMPLATE.format(body="    return forever(x)"))
    assert "refused.py:10:12: error: calls nest more than 300 deep" in message
    assert "refused.py:14:12: note: called here" in message
    assert len(message) < 1000
