"""What a failed check says and when it is found; the warnings; and what no native build shows."""

import pytest

from scytale import CheckError, CompileError, CompileOptions, Runner, compile_file

HEADERS = "".join(
    f"#include <{name}.h>\n" for name in ("assert", "scytale", "stdio", "stdlib", "string")
)
S = "SCYTALE_SECRET"

WITHDRAW = f"""uint8_t withdraw({S} uint8_t balance, {S} uint8_t amount) {{
  CHECK;
  return balance - amount;
}}"""
TOTAL = f"""uint16_t total({S} const uint8_t *xs, uint8_t n) {{
  uint16_t s = 0; for (int i = 0; i < n; i++) s += xs[i];
  return s;
}}"""
SECOND_LINE = HEADERS.count("\n") + 2


@pytest.fixture
def build(tmp_path):
    def build(text, **options):
        (tmp_path / "f.c").write_text(HEADERS + text, encoding="latin-1")
        return compile_file(tmp_path / "f.c", CompileOptions(**options))

    return build


def simulate(program, *arguments):
    return Runner(program.parameters, simulate=True, threads=1).call(program, *arguments)


def failure(call, *arguments):
    with pytest.raises(CheckError) as raised:
        call(*arguments)
    return raised.value.kind, raised.value.message, raised.value.line


def has_status(program):
    return len(program.report["results"]) > len(program.signature.results)


@pytest.mark.parametrize(
    ("check", "kind", "message"),
    [
        ("assert(amount <= balance)", "assertion", "amount <= balance"),
        ("if (amount > balance) __builtin_trap()", "abort", "the program reached a trap"),
        ("if (amount > balance) abort()", "abort", "abort() was called"),
    ],
)
def test_a_secret_failure_encrypted(build, encrypted, check, kind, message):
    program = build(WITHDRAW.replace("CHECK", check))
    runner = encrypted(program)
    assert runner.call(program, 9, 5) == [4]
    assert failure(runner.call, program, 5, 9) == (kind, message, SECOND_LINE)


def test_an_assertions_text_stays_text(build):
    program = build(WITHDRAW.replace("CHECK", r'assert(amount <= balance && "a \"b\" {c}\n")'))
    assert failure(simulate, program, 5, 9)[1] == r'amount <= balance && "a \"b\" {c}\n"'
    program = build(WITHDRAW.replace("CHECK", 'assert(amount <= balance && "café")'))
    assert failure(simulate, program, 5, 9)[1].startswith('amount <= balance && "caf')


@pytest.mark.parametrize("options", [{"define": {"NDEBUG": "1"}}, {"unchecked": True}])
def test_assertions_can_be_turned_off(build, options):
    program = build(WITHDRAW.replace("CHECK", "assert(amount <= balance)"), **options)
    assert not has_status(program)
    assert simulate(program, 5, 9) == [252]


def test_a_length_is_checked_in_the_clear(build):
    program = build(TOTAL, shape={"xs": 3})
    assert not has_status(program)
    assert simulate(program, [10, 20, 30], 3) == [60]
    assert failure(simulate, program, [10, 20, 30], 5) == (
        "index",
        "index out of range for 'xs', which has 3 elements",
        SECOND_LINE,
    )


def test_a_null_result_of_a_search_is_named(build):
    program = build(f"""char f({S} char xs[5]) {{ char *found = NULL;
      for (int i = 0; i < 5; i++) if (xs[i]) found = xs + i; return *found; }}""")
    assert failure(simulate, program, [0] * 5)[1] == "a null pointer is dereferenced"


def test_a_checked_loop_stays_rolled(build):
    text = f"""uint8_t f({S} const uint8_t *xs, int n) {{
      uint8_t s = 0;
      for (int i = 0; i < n; i++) {{ if (xs[i] == 255) abort(); s ^= xs[i]; }}
      return s;
    }}"""
    short, long = (build(text, shape={"xs": length}) for length in (500, 50_000))
    assert len(long.data) < 1.1 * len(short.data)
    xs = [1, 2, 4, 255, *[0] * 496]
    assert simulate(short, xs, 3) == [7]
    assert failure(simulate, short, xs, 4)[0] == "abort"


# A body, an argument for which it returns, and one for which it fails.
UNSEEN_NATIVELY = {
    "a pointer past a member": (
        "struct { char a[2], b[2]; } s[2] = {0}; char *p = s[x & 1].a; p[n] = x; return s[0].a[1];",
        *(1, 2, "index"),
    ),
    "a copy past a member": (
        "struct { char a[2], b[2]; } s = {0}; memset(s.a, x, n); return s.a[1];",
        *(2, 3, "index"),
    ),
    "a walk past a member": (
        "struct { char a[2], b[2]; } s[2] = {0}; char *p = s[x & 1].a;"
        "while (n--) *p++ = x; return s[0].a[1];",
        *(2, 3, "index"),
    ),
    "a write to a literal": (
        'char own[2] = {0}, *p = n ? "a" : own; *p = x; return own[0];',
        *(0, 1, "abort"),
    ),
    "an index that wraps in 32 bits": (
        "short a[2] = {x}, b[2] = {1}, *p = x ? a + n : b; return *p;",
        *(1, 2**31, "index"),
    ),
    "a negative length": (
        "char a[4] = {x}; for (size_t i = 0; i < n - 1; i++) x ^= a[i]; return x;",
        *(5, 0, "loop_bound"),
    ),
    "a counter that steps over its limit": (
        "for (uint8_t i = 0; i != (uint8_t)n; i += 2) x++; return x;",
        *(4, 5, "loop_bound"),
    ),
    "a counter that wraps at its limit": (
        "for (uint8_t i = 0; i <= (uint8_t)n; i++) x++; return x;",
        *(254, 255, "loop_bound"),
    ),
}


@pytest.mark.parametrize("name", UNSEEN_NATIVELY)
def test_fails_where_no_sanitizer_would_say_so(build, name):
    body, good, bad, kind = UNSEEN_NATIVELY[name]
    program = build(f"uint8_t f({S} uint8_t x, size_t n) {{ {body} }}")
    simulate(program, 1, good)
    assert failure(simulate, program, 1, bad)[0] == kind


@pytest.mark.parametrize(
    ("body", "n"),
    [
        ("char a[4] = {x}; return a[n];", 4),
        ("return xs[n];", 2**32),
        ("char a[2][2] = {x}; return a[0][n];", 2),
        ("char a[4]; memcpy(a, xs, n); return a[0];", 4),
        ("char a[4]; memset(a, x, n - 1); return a[0];", 0),
        ("assert(n < 3); return x;", 3),
    ],
)
def test_a_bound_argument_that_always_fails_is_refused(build, body, n):
    with pytest.raises(CompileError, match=rf"f\.c:{SECOND_LINE}:"):
        build(f"char f({S} char x, {S} char xs[3], size_t n) {{\n{body} }}", bind={"n": n})


def summing(declaration, step, result, length=4):
    return f"""uint32_t f({S} const uint8_t x[{length}]) {{
      {declaration}; for (int i = 0; i < {length}; i++) {{ {step}; }} return {result};
    }}"""


def with_main(variable, body, main):
    return f"""{variable}; SCYTALE_PROGRAM int f({S} uint8_t x) {{
      {body};
    }}
    static void fill(uint8_t *p) {{ p[1] = 1; }}
    int main(void) {{ {main}; return f(1); }}"""


WARNED = {
    "sum": (
        summing("uint8_t s = 0", "s += x[i]", "s"),
        "wrap in 8 bits before it is widened to 32",
    ),
    "signed sum": (summing("int8_t s = 0", "if (x[i] & 1) s += x[i] / 4", "s"), "can wrap"),
    "two bytes": (summing("uint8_t s = x[0] + x[1]", "", "s"), "can wrap in 8 bits"),
    "two words": (f"uint64_t f({S} uint32_t a, {S} uint32_t b) {{\nreturn a + b; }}", "to 64"),
    "mean": (summing("uint8_t s = 0", "s += x[i]", "s / 4"), "can wrap"),
    "long count": (summing("uint8_t s = 0", "if (x[i] & 1) s++", "s", 256), "can wrap"),
    "table": (
        with_main("static uint8_t t[4]", "return t[x & 3]", "for (int i = 0; i < 4; i++) t[i] = i"),
        "'t' is set in 'main', which 'f' never calls",
    ),
    "table of a helper": (
        with_main("uint8_t t[2] = {7}", "return t[x & 1]", "fill(t)"),
        "'t' is set",
    ),
    "scanned": (with_main("int k = 5", "return x > k", 'scanf("%d", &k)'), "'k' is set"),
    "seed": (with_main("uint8_t seed", "return seed ^= x", "seed = 3"), "'seed' is set"),
}
QUIET = {
    "masked sum": summing("uint8_t s = 0", "s += x[i]", "s & 0xff"),
    "sum that fits": summing("uint16_t s = 0", "s += x[i]", "s"),
    "count that fits": summing("uint8_t s = 0", "if (x[i] & 1) s++", "s", 255),
    "two halves": summing("uint8_t s = x[0] / 2 + x[1] / 2", "", "s"),
    "successor": summing("uint8_t s = x[0] + 1", "", "s"),
    "checksum": summing("uint8_t s = 0", "s += x[i]", "(uint8_t)~s"),
    "verified checksum": summing("uint8_t s = 0", "s += x[i]", "s == 0"),
    "fletcher": summing("uint8_t a = 0, b = 0", "a += x[i], b += a", "b << 8 | a"),
    "hash": summing("uint8_t h = 7", "h = h * 31 + x[i]", "h"),
    "printed table": with_main('char t[2] = "a"', "return t[x & 1]", "puts(t)"),
    "scratch": with_main("uint8_t t[2]", "t[0] = t[1] = x; return t[x & 1]", "fill(t)"),
    "reset counter": with_main("uint8_t calls", "return calls ^= x", "calls = 0"),
}


@pytest.mark.parametrize("name", WARNED)
def test_warns(build, capsys, name):
    text, phrase = WARNED[name]
    build(text)
    first = capsys.readouterr().err.partition("\n")[0]
    assert f"f.c:{SECOND_LINE}:" in first
    assert ": warning: " in first
    assert phrase in first


@pytest.mark.parametrize("name", QUIET)
def test_does_not_warn(build, capsys, name):
    build(QUIET[name])
    assert capsys.readouterr().err == ""
