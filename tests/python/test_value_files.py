"""Any VALUE of the command may be `@FILE`."""

import io
import re

import numpy as np
import pytest

from conftest import ROOT
from scytale import InputError
from scytale.values.signature import Port
from scytale.values.value_files import read_value

SCORE = ROOT / "examples" / "score.mlir"


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def read(folder, contents):
    (folder / "value").write_bytes(contents)
    return read_value(f"@{folder / 'value'}", Port("x", 8, "signless", (), secret=True))


@pytest.mark.parametrize(
    ("contents", "value"),
    [
        (b"41\n", 41),
        (b'"18446744073709551615"', 2**64 - 1),
        (b"\xef\xbb\xbf[\r\n [1, 2.0],\r\n [true, -4]\r\n]\r\n", [[1, 2], [1, -4]]),
        (npy(np.int8(-5)), -5),
        (npy(np.array([2**64 - 1], ">u8")), [2**64 - 1]),
        (npy(np.array([True, False])), [1, 0]),
        (npy(np.asfortranarray([[1.0, 2.0], [3.0, 2.0**70]])), [[1, 2], [3, 2**70]]),
    ],
    ids=range(7),
)
def test_forms(tmp_path, contents, value):
    # Equal reprs rule out floats and NumPy's own integers.
    assert repr(read(tmp_path, contents)) == repr(value)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b" \n", "value: it is empty"),
        (b"1\n2\n", "is not an integer"),
        (b"[1,\n2\n3]", "on line 3"),
        (b"[1]\n[2]\n", "extra data on line 2"),
        (b"@other", "'@other' is not an integer"),
        ("[1]".encode("utf-16"), "neither JSON in UTF-8 nor"),
        (npy(np.array([1.0, 2.5])), "2.5 is not an integer"),
        (npy(np.array(np.nan)), "nan is not an integer"),
        (npy(np.array(["2026-01-01"], "datetime64[ns]")), "expected an array of numbers"),
        (npy(np.array([1], object)), "Object arrays cannot be loaded"),
        (npy(np.arange(9))[:-1], "NumPy cannot read this"),
        (npy(np.arange(9))[:20], "NumPy cannot read this"),
        (npy(np.arange(9)).replace(b"}", b"("), "NumPy cannot read this"),
        (npy(np.arange(9)) * 2, "more follows its first array"),
    ],
    ids=range(14),
)
def test_errors(tmp_path, contents, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read(tmp_path, contents)


def test_run_takes_values_from_files_and_stdin(shell):
    features = shell.write("a=b.npy", npy(np.array([1, 20, 2, 0], np.int8)))
    weights = shell.write("weights.mlir", "[3, -2, 16, 1]")
    values = [f"@{features}", f"@{weights}", "@-"]
    assert shell.succeeds("run", SCORE, *values, "--simulate", input="-10\n") == "-5 1\n"


def test_bind_takes_values_from_files_and_stdin(shell):
    weights = shell.write("weights.npy", npy(np.array([3, -2, 16, 1])))
    bindings = ["--bind", f"weights=@{weights}", "--bind", "threshold=@-"]
    assert shell.succeeds("run", SCORE, "[1, 20, 2, 0]", *bindings, "--simulate", input="-10") == (
        "-5 1\n"
    )


def test_an_error_names_the_file_and_keeps_its_value_to_itself(shell, subtract_program):
    message = shell.fails("run", subtract_program, 1, f"@{shell.write('bid', '31337')}")
    assert "@bid is out of range for argument b" in message
    assert "31337" not in message
    assert "argument a: absent: No such file" in shell.fails("run", subtract_program, "@absent", 1)


@pytest.mark.parametrize(
    "arguments", [["@-", "@-", "0"], ["--bind", "threshold=@-", "--inputs", "-"]]
)
def test_stdin_serves_once(shell, arguments):
    assert "stdin can be read only once" in shell.fails("run", SCORE, *arguments, status=2)
