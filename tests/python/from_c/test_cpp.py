"""What is special to C++: how its entry is found and named, and what is refused."""

import re
import shutil
import subprocess

import pytest

from scytale import CheckError, CompileError, CompileOptions, Runner, ScytaleError, compile_file
from scytale.frontends.c import INTERNAL

S = "[[clang::encrypted]]"


@pytest.fixture
def build(tmp_path):
    def build(text, **options):
        (tmp_path / "f.cc").write_text(text + "\n")
        return compile_file(tmp_path / "f.cc", CompileOptions(**options))

    return build


def simulate(program, *arguments):
    return Runner(program.parameters, simulate=True, threads=1).call(program, *arguments)


SIGNATURES = {
    "hls_top": (
        "template <typename T> T twice(T x) { return x + x; }\nint other() { return 1; }\n"
        "#pragma hls_top\nvoid bump(short &x, const char by[2]) {\n#pragma hls_unroll yes\n"
        "for (int i = 0; i < 2; i++) x = twice(x) + by[i]; }",
        {},
        "bump(x: secret si16, by: secret si8[2]) -> secret si16",
    ),
    "namespaces, and a class with no data": (
        "namespace a::b { using T = bool; namespace { struct Calc { int get() { return 1; } };\n"
        "#pragma hls_top\nauto f(Calc &calc, T t, char) -> T { return t == calc.get(); } } }",
        {},
        "f(t: secret ui1, arg2: secret si8) -> secret ui1",
    ),
    "a mark on one overload's prototype": (
        f'extern "C++" {{ [[clang::fhe_program]] long f({S} long); long f(char); }}\n'
        "long f(char x) { return 0; } long f(long x) { return x; }",
        {},
        "f(x: secret si64) -> secret si64",
    ),
    "a mark on a prototype that is spelt otherwise": (
        f"namespace n {{ using Id = char; int f({S} Id, int = 1 < 2); }}\n"
        "int n::f(const char id, int k) { return id + k; }",
        {"bind": {"k": 3}},
        "f(id: secret si8) -> secret si32",
    ),
    "a method": (
        "class Meter { struct Step { char by; }; char total; public: Meter() : total{0} {}\n"
        "using In = Step; void add(In step); static int add(); };\n"
        "int Meter::add() { return 0; }\n#pragma hls_top\nvoid Meter::add(In s) { total += s.by; }",
        {},
        "add(this: secret {total: si8}, s: secret {by: si8}) -> secret {total: si8}",
    ),
    "a qualified name": (
        'const char *text = R"x(}")x"; namespace a { int f(int x) { return x; } }\n'
        "namespace b { struct C { static char f(char16_t y) noexcept { return y; } }; }",
        {"entry": "C::f", "secret": ["y"]},
        "C::f(y: secret ui16) -> secret si8",
    ),
    "old C++": (
        f"int concept({S} int x) throw(int) {{ return x; }}",
        {},
        "concept(x: secret si32) -> secret si32",
    ),
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_signatures(build, name):
    text, options, signature = SIGNATURES[name]
    assert str(build(text, **options).signature) == signature


LIBRARY = """#include <algorithm>
#include <array>
#include <bitset>
#include <iostream>
#include <optional>
#include <string_view>
#include <tuple>
#pragma hls_top
std::tuple<int, bool> f(std::array<char, 3> &a, std::optional<char> at, std::string_view text,
                        std::bitset<3> bits) {
  std::sort(a.begin(), a.end());
  return {a.at(at.value_or(1)), std::count(text.begin(), text.end(), 'x') == 2 && bits[1]};
}
int main() { std::cout << "unused"; }"""


@pytest.mark.parametrize("clang", ["clang", "ziglang"])
def test_the_two_libraries_give_one_signature(build, monkeypatch, clang):
    monkeypatch.setenv("SCYTALE_CLANG", clang)
    program = build(LIBRARY, shape={"text": 2})
    assert str(program.signature) == (
        "f(a: secret si8[3], at: secret {value: si8, has_value: ui1}, text: secret si8[2], "
        "bits: secret ui3) -> (secret {0: si32, 1: ui1}, secret si8[3])"
    )
    assert simulate(program, [9, -1, 4], [7, 0], [120, 120], 2) == [[4, 1], [-1, 4, 9]]
    with pytest.raises(CheckError, match=r"f\.cc:12: .*index out of range"):
        simulate(program, [9, -1, 4], [3, 1], [0, 0], 0)


def test_a_clang_with_no_cpp_headers_gives_way_or_says_what_to_install(
    build, tmp_path, monkeypatch
):
    bare = tmp_path / "bin" / "clang"
    bare.parent.mkdir()
    bare.write_text(f'#!/bin/sh\nexec {shutil.which("clang")} -nostdinc++ "$@"\n')
    bare.chmod(0o755)
    text = f"#include <cstdint>\nstd::uint8_t f({S} std::uint8_t x) {{ return x + 1; }}"
    monkeypatch.setenv("PATH", str(bare.parent))
    assert simulate(build(text), 4) == [5]
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(ScytaleError, match=r"no C\+\+ library headers; install g\+\+"):
        build(text)


@pytest.mark.parametrize("sort", ["sort", "stable_sort"])
def test_a_sort_may_have_a_secret_length(build, sort):
    program = build(
        f"#include <algorithm>\nvoid f({S} signed char a[7], {S} unsigned char n) {{\n"
        f"std::{sort}(a + 1, a + 1 + n % 16); }}"
    )
    values = [9, 5, 7, -3, 4, 0, -8]
    for end in range(1, 8):
        assert simulate(program, values, end - 1) == [[9, *sorted(values[1:end]), *values[end:]]]
    for too_long in (7, 8, 15):
        with pytest.raises(CheckError, match=r"\(index\)"):
            simulate(program, values, too_long)


REPLACEMENTS = """#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <numeric>
extern "C" size_t __scytale_capacity(const void *) { return 200 * sizeof(int); }
int main() {
  for (int size = 0; size < 200; size++) {
    int a[200], b[200];
    for (int i = 0; i < size; i++)
      a[i] = b[i] = rand() % 50 * 256 + i;
    std::sort(a, a + size);
    std::stable_sort(b, b + size, [](int x, int y) { return x / 256 < y / 256; });
    assert(std::is_sorted(a, a + size) && std::equal(a, a + size, b));
    for (int by = 0; by <= size; by++) {
      std::copy(a, a + size, b);
      assert(std::rotate(b, b + by, b + size) == b + size - by);
      assert(std::equal(a + by, a + size, b) && std::equal(a, a + by, b + size - by));
    }
  }
  for (int m = -127; m < 128; m++)
    for (int n = 0; n < 128; n++) {
      assert(std::gcd<signed char>(m, (signed char)n) == std::__gcd(abs(m), n));
      assert(std::lcm(m, n) * std::gcd(m, n) == abs(m) * n);
    }
}"""


def test_what_replaces_the_librarys_algorithms_is_right_at_every_size(tmp_path):
    (tmp_path / "f.cc").write_text(REPLACEMENTS)
    command = ["clang", f"-isystem{INTERNAL}", "f.cc", "-lstdc++", "-o", "f"]
    subprocess.run(command, cwd=tmp_path, check=True)
    subprocess.run(tmp_path / "f", check=True)


# The error is on the last line.
REFUSALS = {
    "new": ("int f(int x) {\n return *new int(x); }", "'operator new' is not supported"),
    "vector": (
        "#include <vector>\nint f(int x) {\n std::vector<int> v(3, x); return v[1]; }",
        "has no heap",
    ),
    "throw": ("int f(int x) {\n if (x) throw x; return 0; }", "exceptions are not supported"),
    "catch": (
        "#include <array>\nint f(std::array<int, 2> a, int x) {\n"
        "try { return a.at(x); } catch (...) { return 0; } }",
        "exceptions are not supported",
    ),
    "a virtual call on an argument": (
        "struct A { virtual int g() = 0; int x; };\nint f(A &a) { return a.g(); }",
        "virtual functions",
    ),
    "no body": (
        "namespace n { template <class T> T g(T); }\nint f(int x) { return n::g(x); }",
        "'n::g<int>' has no body",
    ),
    "a template": ("#pragma hls_top\ntemplate <class T> T f(T x) { return x; }", "is a template"),
    "overloads": ("int f(int x) { return x; }\nint f(char x) { return x; }", "mark one"),
    "a stray pragma": ("int f() { return 1; }\n#pragma hls_top\nint x;", "only a function"),
    "a marked member": (f"int f() {{ return 1; }}\nclass A {{ {S} int x; }};", "move the mark"),
    "syntax": ("int f(int x) {\n return x +; ", "expected"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_refuses(build, name):
    text, phrase = REFUSALS[name]
    with pytest.raises(CompileError) as raised:
        build(text, entry="f")
    message = str(raised.value)
    line = text.count("\n") + (name != "a stray pragma")
    assert re.match(rf"\S*f\.cc:{line}:\d+: error: .*{re.escape(phrase)}", message)
    assert not re.search("_Z|__scytale", message)
