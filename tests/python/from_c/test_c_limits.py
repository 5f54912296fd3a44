"""The limits of loops that a secret ends: those that are proved, and those that are stated."""

import pytest

from scytale import CheckError, CompileOptions, Runner, compile_file


@pytest.fixture
def build(tmp_path):
    def build(text, name="f.c", **options):
        (tmp_path / name).write_text(f"#include <scytale.h>\n#define S SCYTALE_SECRET\n{text}\n")
        return compile_file(tmp_path / name, CompileOptions(**options))

    return build


def simulate(program, *arguments):
    return Runner(program.parameters, simulate=True, threads=1).call(program, *arguments)


# Each returns its rounds. These arguments make it take the most that it can.
WORST_CASES = {
    "a bisection of 64 bits": (
        "uint64_t lo = 0, hi = -1;"
        "for (; lo < hi; n++) "
        "{ uint64_t m = lo + (hi - lo) / 2; if (m < x) lo = m + 1; else hi = m; }",
        0,
        64,
    ),
    "a long count that skips": ("for (int i = 0; i < 600; n++) i += x & 1 ? 1 : 3;", 1, 600),
    "a long count down": ("for (int i = 400; i >= 0; n++) i -= x & 1 ? 2 : 5;", 1, 201),
    "a shift to zero": ("for (uint16_t y = x; y; y <<= 3) n++;", 1, 6),
    "a Fenwick tree": ("for (uint8_t i = x; i; i += i & -i) n++;", 1, 8),
    "Euclid's algorithm": (
        "for (int8_t a = x, b = x >> 8; b; n++) { int8_t r = a % b; a = b; b = r; }",
        89 << 8 | 55,
        10,
    ),
}


@pytest.mark.parametrize("name", WORST_CASES)
def test_a_proved_limit_allows_the_worst_case(build, name):
    loop, argument, rounds = WORST_CASES[name]
    program = build(f"int f(S uint64_t x) {{ uint16_t n = 0; {loop} return n; }}")
    assert simulate(program, argument) == [rounds]
    assert len(program.report["results"]) == 1, "a proved limit needs no check"


STEP = "{ x = x & 1 ? 3 * x + 1 : x / 2; n++; }"
LOOPS = {
    "while": f"while (x != 1 && x != 0) {STEP}",
    "do": f"do {STEP} while (x != 1);",
    "for": f"for (;;) {{ {STEP} if (x == 1) break; }}",
}


@pytest.mark.parametrize("secrecy", ["S", ""])
@pytest.mark.parametrize("name", LOOPS)
def test_a_mark_counts_the_runs_of_the_body(build, name, secrecy):
    program = build(
        f"int f({secrecy} uint8_t x) {{ int n = 0;\nSCYTALE_MAX_ITER(2 + 3)\n"
        f"{LOOPS[name]} return n; }}"
    )
    assert simulate(program, 5) == [5]
    with pytest.raises(CheckError, match=r"f\.c:5: .*needs more than 5 rounds") as raised:
        simulate(program, 10)
    assert raised.value.kind == "loop_bound"


def test_a_mark_may_depend_on_a_template(build):
    program = build(
        "template <int N> int g(int x) { int n = 0; "
        "SCYTALE_MAX_ITER(N) while (x--) n += 2; return n; }"
        "\nint f(S int x) { return g<3>(x); }",
        "f.cc",
    )
    assert simulate(program, 3) == [6]
    with pytest.raises(CheckError, match="more than 3 rounds"):
        simulate(program, 4)


def test_max_iter_limits_only_the_loops_that_have_no_limit(build):
    program = build(
        "int f(S uint8_t x, S int count, int known) { int n = 0;\n"
        "for (int i = 0; i < 9 && x != 77; i++) n += 100;\n"
        "for (; known != 1; n += 1000) known = known & 1 ? 3 * known + 1 : known / 2;\n"
        f"{LOOPS['while']}\n"
        "while (count--) n += 10;\nreturn n; }",
        max_iter=5,
    )
    assert simulate(program, 5, 5, 3) == [7955]
    for line, arguments in [(6, (10, 0, 1)), (7, (1, 6, 1))]:
        with pytest.raises(CheckError, match=rf"f\.c:{line}: .*more than 5 rounds"):
            simulate(program, *arguments)
