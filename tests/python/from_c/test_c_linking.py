"""Files are compiled apart and linked, and constructors run before the entry."""

import pytest

from scytale import CompileError, CompileOptions, Runner, compile_file

ENTRY = "#include <scytale.h>\nSCYTALE_PROGRAM int f(SCYTALE_SECRET int x)"
CONSTRUCTOR = "__attribute__((constructor{})) static void"


@pytest.fixture
def build(tmp_path):
    def build(files, **options):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        paths = [tmp_path / name for name in files if not name.endswith(".h")]
        return compile_file(paths, CompileOptions(**options))

    return build


# Each gives its result for an argument of 10.
PROGRAMS = {
    "static variables": (
        {
            "a.c": "static int calls; int next(void) { return ++calls; }",
            "b.c": "static int calls; int next(void);"
            f"\n{ENTRY} {{ next(); next(); return x + calls; }}",
        },
        10,
    ),
    "static functions, macros and types": (
        {
            "a.c": "#define K 1\ntypedef char T; struct S { T a; }; typedef int bool;"
            "static int f(void) { return K + sizeof(struct S); } int g(void) { return f(); }",
            "b.c": "#ifndef K\n#define K 100\n#endif\ntypedef long T; struct S { T a; };"
            f"int g(void);\n{ENTRY} {{ return x + K + sizeof(struct S) + g(); }}",
        },
        120,
    ),
    "shared variables and weak defaults": (
        {
            "a.c": "extern int table[]; __attribute__((weak)) int g(void) { return 0; }"
            f"\n{ENTRY} {{ return table[x & 1] + g(); }}",
            "b.c": "int table[2] = {3, 4}; int g(void) { return table[1]; }",
        },
        7,
    ),
    "a header in both": (
        {
            "h.h": "#pragma once\nstatic int own; inline int twice(int x) { return 2 * x; }",
            "a.c": '#include "h.h"\nextern inline int twice(int);'
            "int g(void) { return twice(++own); }",
            "b.c": f'#include "h.h"\nint g(void);\n{ENTRY} {{ x += g(); return twice(x) + own; }}',
        },
        24,
    ),
    "each folder's own header": (
        {
            "one/k.h": "#define K 1",
            "two/k.h": "#define K 2",
            "one/a.c": f'#include "k.h"\nint g(void);\n{ENTRY} {{ return x * g() + K; }}',
            "two/a.c": '#include "k.h"\nint g(void) { return K; }',
        },
        21,
    ),
    "the library, and a replacement": (
        {
            "a.c": "#include <ctype.h>\nint g(int x) { return toupper('a') + tolower(x); }",
            "b.c": "int g(int); int tolower(int c) { return 5; }"
            f"\n{ENTRY} {{ return g(x) + x; }}",
        },
        80,
    ),
    "C and C++": (
        {
            "h.h": "struct P { int x; inline int get() const; }; int P::get() const { return x; }",
            "a.c": "int g(int); int h(int x) { return g(x) + 1; }",
            "b.cpp": '#include "h.h"\nstatic P p{5}; int k = p.get();'
            'extern "C" int g(int x) { return x * k; }',
            "c.cc": f'#include "h.h"\nextern "C" int h(int);\n'
            f"{ENTRY} {{ return h(P{{x}}.get()); }}",
        },
        51,
    ),
    "a constructor's table": (
        {
            "a.c": f"static char square[12]; {CONSTRUCTOR.format('')} init(void) "
            "{ for (int i = 0; i < 12; i++) square[i] = i * i; }"
            f"\n{ENTRY} {{ return square[x - 3 & 7]; }}"
        },
        49,
    ),
    "constructors by priority, then by file": (
        {
            "a.c": f"int k; {CONSTRUCTOR.format('')} init(void) {{ k = 10 * k + 1; }}",
            "b.c": f"extern int k; {CONSTRUCTOR.format('')} init(void) {{ k = 10 * k + 2; }}"
            f"{CONSTRUCTOR.format('(200)')} first(void) {{ k = 3; }}\n{ENTRY} {{ return k + x; }}",
        },
        322,
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_links(build, name, capsys):
    files, result = PROGRAMS[name]
    program = build(files)
    assert Runner(program.parameters, simulate=True, threads=1).call(program, 10) == [result]
    assert capsys.readouterr().err == ""


def test_included_files_are_found_where_the_flags_say(shell):
    for folder, name, text in [
        ("include/lib", "k.h", "#define K 3"),
        ("config", "config.h", "#define N 40"),
        ("other", "config.h", "#error not this one"),
        ("other", "b.c", "int g(void) { return 500; }"),
        ("src", "a.c", f'#include <lib/k.h>\n#include "config.h"\nint g(void);\n{ENTRY}'),
    ]:
        (shell.folder / folder).mkdir(parents=True, exist_ok=True)
        body = " { return x * K + N + g(); }" * (folder == "src")
        shell.write(f"{folder}/{name}", text + body)
    run = ["run", "src/a.c", "other/b.c", "2", "--simulate"]
    assert shell.succeeds(*run, "-I", "include", "-Iconfig") == "546\n"
    assert "'lib/k.h' file not found" in shell.fails(*run)
    assert "-I missing: there is no such folder" in shell.fails(*run, "-I", "missing")


def test_a_mark_in_another_file_holds(build):
    files = {"a.c": "int f(int x) { return x; } int g(void) { return 1; }", "b.c": f"{ENTRY};"}
    assert str(build(files).signature) == "f(x: secret si32) -> secret si32"


CALLS_G = f"int g(int);\n{ENTRY} {{ return g(x); }}"


@pytest.mark.parametrize(
    ("first", "second", "error"),
    [
        (
            "int g(int x) { return 1; }",
            f"\nint g(int x) {{ return 2; }} {CALLS_G}",
            r"b\.c:2:.*'g' is defined here and also at .*a\.c:1",
        ),
        (
            "\nint k;",
            f"int k = 1;\n{ENTRY} {{ return x; }}",
            r"b\.c:1:.*'k' is defined here and also at .*a\.c:2",
        ),
        (
            "static int g(int x) { return 1; } int h(void) { return g(1); }",
            CALLS_G,
            r"b\.c:3:.*'g' has no body",
        ),
        (
            "static int k; int h(void) { return k; }",
            f"extern int k;\n{ENTRY} {{ return k; }}",
            r"b\.c:3:.*'k' has no value",
        ),
        ("long g(long x) { return x; }", CALLS_G, r"b\.c:3:.*does not match the definition of 'g'"),
        (
            "",
            f"_Noreturn void die(void);\n{ENTRY} {{ if (x) die(); return x; }}",
            r"b\.c:3:.*'die' has no body",
        ),
        (
            "static int main(void) { return 1; }",
            "static int main(void) { return 2; }",
            r"b\.c:1:.*the one at .*a\.c:1",
        ),
        (
            f"{CONSTRUCTOR.format('')} init(int argc) {{}}",
            f"{ENTRY} {{ return x; }}",
            r"a\.c:1:.*cannot take arguments",
        ),
        (
            "static void init(void) {}"
            '__attribute__((section(".init_array"))) void (*p)(void) = init;',
            f"{ENTRY} {{ return x; }}",
            r"a\.c:1:.*\.init_array is not run",
        ),
    ],
)
def test_refuses(build, first, second, error):
    with pytest.raises(CompileError, match=error):
        build({"a.c": first, "b.c": second})
