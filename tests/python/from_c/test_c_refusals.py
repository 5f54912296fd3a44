"""What cannot be compiled is refused at its line, with what to do instead."""

import pytest

from scytale import CompileError, CompileOptions, ScytaleError, compile_file

HEADERS = "#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
S = "[[clang::encrypted]]"

# The error is on the last line.
REFUSALS = {
    "long double": (f"int f({S} int x) {{\n return x * 0.5L; }}", "only float, double"),
    "long double parameter": (
        f"int f(int n,\n {S} long double x) {{ return n; }}",
        "'x' is or holds a 'long double'",
    ),
    "a wide sine": (
        f"double sin(double);\nint f({S} int x) {{ return 9 * sin(x); }}",
        "write it as a polynomial",
    ),
    "recursion": (
        f"int f({S} int x) {{\n return x ? f(x - 1) : 0; }}",
        "'f' is called from within",
    ),
    "mutual recursion": (
        "static int g(int);\nint f(int x) { return g(x); }\nstatic int g(int x) { return f(x); }",
        "write it as a loop",
    ),
    "malloc": ("int f(int x) {\n int *p = malloc(4); *p = x; return *p; }", "has no heap"),
    "unknown call": ('int f(int x) {\n printf("%d", x); return x; }', "'printf' has no body"),
    "undeclared call": ("int f(int x) {\n return g(x); }", "'g'"),
    "extern": ("extern int k;\nint f(int x) { return x + k; }", "'k' has no value"),
    "secret while": (
        f"int f({S} unsigned x) {{\n while (x & 1) x = x * 3 >> 1; return x; }}",
        "SCYTALE_MAX_ITER(N)",
    ),
    "secret count": (
        f"int f({S} int n, int x) {{\n for (int i = 0; i < n; i++) x *= 3; return x; }}",
        "--max-iter N",
    ),
    "a shift that may never end": (
        f"int f({S} uint8_t x) {{ int n = 0;\n while (!(x & 128)) x <<= 1, n++; return n; }}",
        "needs a public limit",
    ),
    "a bisection that may stick": (
        f"int f({S} int k) {{ int lo = 0, hi = 16;\n while (lo < hi) {{ int mid = (lo + hi) / 2; "
        "if (mid < k) lo = mid; else hi = mid; } return lo; }",
        "needs a public limit",
    ),
    "a counter that may wrap": (
        f"int f({S} uint8_t n) {{ uint8_t i = 0;\n while (i < 255) i += 1 + n % 2; return i; }}",
        "needs a public limit",
    ),
    "endless loop": ("int f(int x) {\n for (;;) x++; }", "never ends"),
    "no shape": (f"int f({S} int *p, int i) {{\n return p[i]; }}", "--shape p=N"),
    "no shape, constant": (f"int f({S} int *p) {{\n return p[1]; }}", "--shape p=N"),
    "no shape, walking": ("void f(char *p, int n) { while (n--)\n *p++ = 0; }", "--shape p=N"),
    "past the end": (f"int f({S} int a[2]) {{\n return a[2]; }}", "outside its variable"),
    "loop past the end": (
        f"int f({S} int a[4]) {{ int s = 0; for (int i = 0; i <= 4; i++)\n s += a[i]; return s; }}",
        "element 4 of 'a', which has 4",
    ),
    "pointer field": (
        "struct S { int *p; };\nint f(struct S s) { return *s.p; }",
        "holds a pointer",
    ),
    "returned pointer": (
        "int *f(int *p) { return p; }",
        "the returned value is or holds a pointer",
    ),
    "function parameter": ("int f(int (*g)(int)) { return g(1); }", "'g' is a function"),
    "variable length": ("int f(int n) {\n int a[n]; a[n - 1] = 1; return a[0]; }", "--bind"),
    "open rows": ("int f(int n,\n int m[n][n]) { return m[0][0]; }", "rows of 'm' need a fixed"),
    "absolute address": ("int f(void) {\n return *(int *)0x4000; }", "made from a number"),
    "assembly": ('int f(int x) {\n __asm__("nop"); return x; }', "assembly"),
    "misspelt mark": ("int f(\n[[clang::encrypt]] int x) { return x; }", "[[clang::encrypted]]"),
    "marked field": (f"int f(int x) {{ return x; }}\nstruct S {{ {S} int x; }};", "move the mark"),
    "constant division": ("int f(int x) {\n return x + 1 / 0; }", "division by zero"),
    "syntax": ("int f(int x) {\n return x + ; }", "expected expression"),
    "two entries": ("int f(void) { return 1; } int g(void) { return 2; }", "--entry: f, g"),
}

SUM = f"int f({S} int a[3], int n, int *out) {{ *out = n; return a[0] + n; }}"
WRONG_FLAGS = [
    ({"entry": "g"}, "there is no function named 'g'"),
    ({"shape": {"b": 2}}, "no parameter 'b'; its parameters, numbered from 0, are: a, n, out"),
    ({"shape": {"n": 2}}, "error: --shape is for pointers"),
    ({"shape": {"a": 4}}, "error: --shape differs from the length declared"),
    ({"bind": {"a": [1, 2, 3]}}, "cannot bind 'a': it is secret"),
    ({"bind": {"out": 1}}, "cannot bind 'out': it is only written"),
    ({"bind": {"1": 2**31}}, "2147483648 is out of range for argument n"),
]


def refusal(tmp_path, text, **options):
    path = tmp_path / "wrong.c"
    path.write_text(HEADERS + text + "\n")
    with pytest.raises(CompileError) as raised:
        compile_file(path, CompileOptions(**options))
    message = str(raised.value)
    assert message.startswith(f"{path}:{len(path.read_text().splitlines())}:")
    assert "__scytale" not in message.lower().replace("#ifndef __scytale__", "")
    return message


@pytest.mark.parametrize("name", REFUSALS)
def test_refuses(name, tmp_path):
    text, phrase = REFUSALS[name]
    assert phrase in refusal(tmp_path, text)


@pytest.mark.parametrize(("options", "phrase"), WRONG_FLAGS)
def test_refuses_a_flag(options, phrase, tmp_path):
    assert phrase in refusal(tmp_path, SUM, **options)


def test_says_how_to_get_clang(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    (tmp_path / "f.c").write_text(SUM)
    with pytest.raises(ScytaleError, match=r"pip install 'scytale\[c\]'"):
        compile_file(tmp_path / "f.c")
