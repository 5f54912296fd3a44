"""`scytale compile file.py` and `scytale run file.py`."""

import pytest

HEADER = "import scytale\nfrom scytale import Secret, U4\n"


def define(name, offset, decorator="@scytale.compile\n"):
    return f"{decorator}def {name}(x: Secret[U4]):\n    return x + {offset}\n"


def run(shell, name, *options):
    return shell.succeeds("run", name, "1", "--simulate", "--json", *options)


def test_a_script_as_people_save_it(shell):
    shell.write("tables.py", "def offset(n):\n    return n + 2\n")
    source = (
        f"{HEADER}from tables import offset\n# \xe9\x0c\nprint('loading')\n"
        "@scytale.compile\ndef gr\xf6\xdfe(x: Secret[U4], k\xe9: U4):\n"
        "    return offset(x) * k\xe9\n"
        "if __name__ == '__main__':\n    raise SystemExit('not a script now')\n"
    )
    name = shell.write('a "b\\.py', b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode())
    done = shell.run("run", name, "1", "--bind", "k\xe9=3", "--simulate", "--json")
    assert (done.returncode, done.stdout, done.stderr) == (0, "[9]\n", "loading\n")
    assert shell.run("compile", name, "-o", "out.scy").returncode == 0
    assert 'a "b\\.py:8' in shell.succeeds("info", "out.scy")


def test_the_entry(shell):
    plain = define("helper", 1, decorator="")
    assert run(shell, shell.write("a.py", HEADER + plain + define("f", 2))) == "[3]\n"
    assert run(shell, "a.py", "--entry", "helper") == "[2]\n"
    assert run(shell, shell.write("b.py", HEADER + plain + define("_f", 2, ""))) == "[2]\n"
    assert run(shell, shell.write("c.py", HEADER + define("f", 2) + define("main", 3))) == "[4]\n"
    shell.write("d.py", HEADER + define("f", 2) + define("g", 3))
    assert "--entry; the candidates are f, g" in shell.fails("run", "d.py", "1")
    assert "no function named 'h'" in shell.fails("run", "d.py", "1", "--entry", "h")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "bad.py: there is no function here"),
        ("def f(:\n", "bad.py:1: error: "),
        (b"x = 1\ny = '\xff'\n", "bad.py:2: error: "),
        ("x = 1\nimport missing_module\n", "bad.py:2:1: error: ModuleNotFoundError"),
        ("raise SystemExit(0)\n", "bad.py:1:1: error: SystemExit"),
        ("from scytale import Tensor\nTensor[4]\n", "bad.py:2:1: error: TypeError: a tensor's"),
        (HEADER + define("f", "None"), "bad.py:5:12: error: __add__ is not supported"),
    ],
)
def test_errors(shell, source, message):
    assert message in shell.fails("compile", shell.write("bad.py", source), "-o", "out.scy")
