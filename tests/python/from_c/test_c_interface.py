"""How a C function meets its callers: the entry, the marks, structs, and the compilers."""

import json
import subprocess
from pathlib import Path

import pytest

from scytale import Ciphertexts, ClientKey, CompileOptions, Interface, Program, Runner, compile_file

SHOP = """\
#include <scytale.h>
typedef struct { uint8_t price; bool flags[2]; } Item;
typedef struct { int8_t change; Item item; } Sale;

SCYTALE_PROGRAM Sale sell(SCYTALE_SECRET Item items[2], Item offer, uint8_t *total) {
  *total = items[0].price ^ items[1].price;
  return (Sale){-offer.price, items[offer.flags[1]]};
}
"""
ITEMS, OFFER = [[5, [1, 0]], [9, [0, 1]]], [3, [0, 1]]
SOLD = [[-3, [9, [0, 1]]], 12]


def build(tmp_path, text, name="program.c", **options):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return compile_file(tmp_path / name, CompileOptions(**options))


def simulate(program, *arguments):
    return Runner(program.parameters, simulate=True, threads=1).call(program, *arguments)


def test_a_struct_is_a_list_of_its_fields(shell):
    # It warns that the change depends on no secret.
    assert shell.run("compile", shell.write("shop.c", SHOP), "-o", "shop.scy").returncode == 0
    assert shell.succeeds("info", "shop.scy").startswith(
        "sell(items: secret {price: ui8, flags: ui1[2]}[2], offer: {price: ui8, flags: ui1[2]})"
    )
    run = ["run", "shop.scy", "--simulate", "--json"]
    assert json.loads(shell.succeeds(*run, ITEMS, OFFER)) == SOLD
    table = f"items[0];items[1];offer\n{ITEMS[0]};{ITEMS[1]};{OFFER}\n"
    assert json.loads(shell.succeeds(*run, "--inputs", shell.write("calls.csv", table))) == SOLD
    assert "items[1].price: ui8 takes 0 to 255" in shell.fails(
        *run, [ITEMS[0], [256, [0, 0]]], OFFER
    )
    assert "offer must be a list of 2 fields (price, flags)" in shell.fails(*run, ITEMS, [3])


def test_structs_pass_between_a_client_and_a_server(tmp_path):
    program = build(tmp_path, SHOP)
    client = ClientKey.generate()
    first = program.encrypt(client, **{"items[0]": ITEMS[0]})
    second = program.encrypt(client, **{"items[1]": ITEMS[1]})
    assert client.decrypt_to_lists(second) == [ITEMS[1]]
    (results,) = program.evaluate_calls(
        client.server_key(), [([first, second], [("offer", OFFER)])]
    )
    assert client.decrypt_to_lists(results) == SOLD
    assert client.decrypt_to_lists(Ciphertexts.from_bytes(results.to_bytes())) == SOLD
    assert Interface.from_bytes(program.interface.to_bytes()).signature == program.signature


def test_version_1_files_of_structs_open_whole():
    """They are of `SHOP`, and spell each field's place in its name."""
    samples = Path(__file__).with_name("samples")
    program = Program.load(samples / "version1.scy")
    assert str(program.signature).startswith("sell(items: secret {price: ui8, flags: ui1[2]}[2], ")
    assert Interface.load(samples / "version1.sig").signature == program.signature
    assert simulate(program, ITEMS, OFFER) == SOLD
    client = ClientKey.load(samples / "version1-client.key")
    pieces = Ciphertexts.load(samples / "version1-pieces.ct")
    assert client.decrypt_to_lists(pieces) == ITEMS


def test_a_name_with_braces_is_no_struct(compile_text):
    program = compile_text(
        'func.func @f(%a: i8 {secret.secret, scytale.name = "p{x}"}) -> i8 { return %a : i8 }'
    )
    stored = Interface.from_bytes(program.interface.to_bytes())
    assert str(stored.signature) == str(program.signature) == "f(p{x}: secret i8) -> secret i8"


@pytest.mark.parametrize(
    ("text", "options", "signature"),
    [
        (
            "static int g(int x) { return x; } int f(char x) { return g(x); }",
            {},
            "f(x: si8) -> si32",
        ),
        ("int g(int x) { return x; } int main(void) { return g(1); }", {}, "main() -> si32"),
        (
            "int f(int); static short g(short x) { return x; }",
            {"secret": ["0"]},
            "g(x: secret si16) -> secret si16",
        ),
        (
            "#include <stdio.h>\n[[clang::fhe_program]] _Bool f([[clang::encrypted]] _Bool);"
            '_Bool f(_Bool b) { return b; } int main() { printf("%f", 0.5 * f(1)); }',
            {},
            "f(b: secret ui1) -> secret ui1",
        ),
        (
            "typedef char Block[2][N]; typedef const short *Words; typedef int bool;"
            "void f(Block b, Words w, bool a[static 1]) { b[1][1] = w[1] + b[0][0]; }",
            {"shape": {"1": 2}, "define": {"N": "3"}},
            "f(b: si8[2][3], w: si16[2], a: si32[1]) -> si8[2][3]",
        ),
        (
            "#include <parasol.h>\n#define DEFINE(n) [[clang::fhe_program]] void pick##n("
            "[[clang::encrypted]] bool c, [[clang::encrypted]] int##n##_t *out)"
            "{ *out = iselect##n(c, -1, 2); }\nDEFINE(8) DEFINE(16)",
            {"entry": "pick16"},
            "pick16(c: secret ui1) -> secret si16",
        ),
    ],
)
def test_signatures(tmp_path, text, options, signature):
    assert str(build(tmp_path, text, **options).signature) == signature


def test_floats_are_given_and_bound_as_decimals(tmp_path):
    text = """typedef struct { float scale; double shift; } Line;
        double f([[clang::encrypted]] _Float16 x, Line line, float more) {
          return x * line.scale + line.shift + more;
        }"""
    program = build(tmp_path, text, bind={"line": [0.5, 0.125], "more": 2})
    assert str(program.signature) == "f(x: secret f16) -> secret f64"
    assert simulate(program, -3.5) == [0.375]


def test_undefined_arithmetic_has_the_documented_results(tmp_path):
    program = build(
        tmp_path,
        """
        static int quotient(int a, int b) { return a / b; }
        static int shift(int a, int b) { return a << b; }
        void f(int x, int zero, int out[8]) {
          out[0] = quotient(7, 0), out[1] = quotient(zero, zero), out[2] = 7 % zero;
          out[3] = quotient(-x - 1, -1), out[4] = shift(1, 32), out[5] = -x >> (40 + zero);
          out[6] = x + 1 > x, out[7] = __builtin_clz(zero);
        }""",
    )
    assert simulate(program, 2**31 - 1, 0) == [[-1, -1, 7, -(2**31), 0, -1, 0, 32]]


def test_files_are_read_as_saved_and_known_by_name(tmp_path):
    folder = tmp_path / 'a "b" é'
    folder.mkdir()
    (folder / "max.h").write_text(
        "#pragma once\nstatic char max(char a, char b) {\nreturn a > b ? a : b;\n}"
    )
    (folder / "other.c").write_text('#include "max.h"\nchar floor0(char a) { return max(a, 0); }')
    text = b'\xef\xbb\xbf#include "max.h" // caf\xe9\r\nchar floor0(char);\r\n'
    text += b"[[clang::fhe_program]] char f([[clang::encrypted]] char a) { return floor0(a); }"
    (folder / "-my file.c").write_bytes(text)
    program = compile_file([folder / "-my file.c", folder / "other.c"])
    assert [simulate(program, -5), simulate(program, 6)] == [[0], [6]]
    assert b"max.h" in program.data
    assert tmp_path.name.encode() not in program.data


def test_the_clang_in_ziglang_serves(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert simulate(build(tmp_path, "#include <string.h>\n" + SHOP), ITEMS, OFFER) == SOLD


def test_the_header_builds_as_plain_c(shell):
    folder = shell.succeeds("include-dir").strip()
    flags = ["-std=c99", "-pedantic", "-Wall", "-Werror", "-fsyntax-only", f"-I{folder}"]
    subprocess.run(["clang", *flags, shell.write("shop.c", SHOP)], cwd=shell.folder, check=True)
