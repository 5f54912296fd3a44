"""Bad input gets a short error that names the cause. See `Shell.fails` for what all share."""

import json
import os

import pytest

from conftest import ROOT, SUBTRACT

SCORE = ROOT / "examples" / "score.mlir"


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        (SUBTRACT.replace("%a, %b", "%a, %c"), 2, "undeclared"),
        (SUBTRACT.replace("-> i8", "-> i9"), 3, "i9"),
        (SUBTRACT.replace("i8", "bf16").replace("subi", "subf"), 1, "bf16"),
        ("\n\n" + "x" * 100_000, 3, "xxx"),
    ],
    ids=["syntax", "type", "float", "long line"],
)
def test_bad_source_names_the_file_as_given_and_the_line(shell, source, line, cause):
    (shell.folder / "my src").mkdir()
    message = shell.fails("compile", shell.write("my src/f.mlir", source), "-o", "f.scy")
    assert message.startswith(f"my src/f.mlir:{line}:")
    assert cause in message


def test_failed_compile_keeps_the_old_output(shell):
    shell.write("f.scy", "old")
    shell.fails("compile", shell.write("f.mlir", "nonsense"), "-o", "f.scy")
    assert (shell.folder / "f.scy").read_text() == "old"


def test_ambiguous_entry_lists_the_candidates(shell):
    source = shell.write("f.mlir", SUBTRACT + SUBTRACT.replace("@subtract", "@minus"))
    message = shell.fails("info", source)
    assert "subtract" in message
    assert "minus" in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--entry", "absent"], "absent"),
        (["--entry", "f} mapper={lut"], "it contains '}'"),
        (["--secret", "absent"], "absent"),
        (["--secret", "1,2"], "it contains ','"),
        (["--bind", "threshold=9999999"], "9999999"),
        (["--bind", "threshold=1.5"], "cannot bind 'threshold': '1.5' is not an integer"),
        (["--bind", "weights=[1,2]"], "weights"),
        (["--bind", "features=[1,2,3,4]"], "features"),
        (["--params", "absent"], "paper-1"),
        (["--params", "absent.json"], "absent.json: No such file"),
    ],
)
def test_bad_compile_options(shell, options, cause):
    assert cause in shell.fails("compile", SCORE, "-o", "f.scy", *options)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"polynomial_size": 1000}, "polynomial_size"),
        ({"lwe_dimention": 740}, "lwe_dimention"),
        ({"lwe_noise_std_dev": 1e-12}, "lwe_noise_std_dev"),
    ],
)
def test_broken_parameter_file(shell, change, cause):
    parameters = json.loads((ROOT / "params" / "default.json").read_text()) | change
    message = shell.fails(
        "info", SCORE, "--params", shell.write("mine.json", json.dumps(parameters))
    )
    assert "mine.json" in message
    assert cause in message


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["1"], "expected 2 values, but got 1, for subtract(a: secret i8, b: secret i8)"),
        (["1", "2", "3"], "expected 2 values, but got 3"),
        (["1", "256"], "256 is out of range for argument b: i8 takes -128 to 255"),
        (["-0x81", "0"], "-0x81 is out of range for argument a"),
        (["1", "-2.5"], "argument b: '-2.5' is not an integer"),
        (["[1]", "2"], "argument a must be an integer, not [1]"),
    ],
)
def test_bad_values(shell, subtract_program, values, cause):
    assert cause in shell.fails("run", subtract_program, *values, "--report", "report.json")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("[1, 2]\n\n[1, 999]\n", "calls:3: 999 is out of range for argument b"),
        ("[1, 2]\n[1]\n", "calls:2: expected 2 values"),
        ("1, 2\n", "calls:1: expected a JSON array of arguments"),
        ("[1, 2]\n".encode("utf-16"), "calls:1: this is not UTF-8"),
        ("\r\n", "calls: the file is empty"),
    ],
)
def test_bad_inputs_are_found_before_any_result(shell, subtract_program, contents, cause):
    assert cause in shell.fails("run", subtract_program, "--inputs", shell.write("calls", contents))


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-1], lambda data: data[:-1] + bytes([data[-1] ^ 1])],
    ids=["empty", "truncated", "flipped"],
)
def test_damaged_program(shell, subtract_program, damage):
    shell.write("f.scy", damage(subtract_program.read_bytes()))
    assert shell.fails("run", "f.scy", 1, 2).startswith("scytale: error: f.scy: ")


def test_bad_paths(shell):
    assert "absent.mlir: No such file" in shell.fails("run", "absent.mlir")
    assert "must end in .mlir" in shell.fails("compile", shell.write("f.txt", ""), "-o", "f.scy")
    assert "absent/f.scy: No such file" in shell.fails("compile", SCORE, "-o", "absent/f.scy")
    assert "Is a directory" in shell.fails("compile", SCORE, "-o", ".")


def test_foreign_crate_is_not_overwritten(shell):
    shell.write("Cargo.toml", "[package]\n")
    source = shell.write("f.mlir", SUBTRACT)
    assert "did not write" in shell.fails("compile", source, "--emit", "rust", "-o", ".")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "COMMAND"),
        (["decompile"], "decompile"),
        (["compile", "f.mlir"], "-o FILE.scy"),
        (["compile", "f.mlir", "-o", "./f.mlir"], "overwrite"),
        (["compile", "f.mlir", "--emit", "rust"], "-o FOLDER"),
        (["info", "f.mlir", "--mapper", "best"], "best"),
        (["info", "f.mlir", "--lut-width", "4"], "--mapper lut"),
        (["info", "f.mlir", "--mapper", "lut", "--lut-width", "13"], "2 to 12"),
        (["info", "f.mlir", "--bind", "a"], "ARG=VALUE"),
        (["info", "f.mlir", "--bind", "a=1", "--bind", "a=2"], "twice"),
        (["run", "f.mlir", "1", "2", "--threads", "0"], "--threads"),
        (["run", "f.mlir", "1", "2", "--inputs", "calls"], "not both"),
        (["run", "f.mlir", "1", "2", "--sim"], "--sim"),
    ],
)
def test_wrong_calls(shell, arguments, cause):
    shell.write("f.mlir", SUBTRACT)
    assert cause in shell.fails(*arguments, status=2)


def test_program_takes_no_compile_options(shell, subtract_program):
    message = shell.fails("run", subtract_program, 1, 2, "--params", "paper-1", status=2)
    assert "already compiled" in message


def test_compiler_out_of_memory(shell):
    rows = 3_000_000
    source = f"%0 = arith.constant dense<[{'1,' * rows}1]> : tensor<{rows + 1}xi64>"
    env = os.environ | {"SCYTALE_COMPILER_MEMORY_MB": "64"}
    message = shell.fails("info", shell.write("f.mlir", source), env=env)
    assert "ran out of memory (its limit is 64 MB)" in message
