"""The package's imports point one way and make no cycle, late and type-only ones included."""

import ast
import graphlib

import pytest

from conftest import ROOT

# Each may import only those before it. The package's own __init__.py is "".
LAYERS = ["support", "values", "toolchain", "parameters", "client", "cluster", "server", "audit"]
LAYERS += ["serving"]
LAYERS += ["frontends", "compiler", "decorator", "models", "", "cli", "__main__"]
SOURCES = ROOT / "python"


def read_imports(folder):
    """The modules of the package that each one imports."""
    files = {
        ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): file
        for file in (folder / "scytale").rglob("*.py")
    }

    def imported(file):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{file} has a relative import"
                for name in (f"{node.module}.{alias.name}" for alias in node.names):
                    yield name if name in files or name == "scytale._runtime" else node.module

    return {module: set(imported(file)) & files.keys() for module, file in files.items()}


def upward(imports):
    def level(module):
        return LAYERS.index(f"{module}.".split(".")[1])

    return [(low, high) for low in imports for high in imports[low] if level(high) > level(low)]


def test_imports_point_one_way():
    assert upward(read_imports(SOURCES)) == []


def test_there_is_no_cycle():
    graphlib.TopologicalSorter(read_imports(SOURCES)).prepare()


def test_a_late_import_counts(tmp_path):
    (tmp_path / "scytale").mkdir()
    (tmp_path / "scytale" / "client.py").write_text("def f():\n    from scytale import server")
    (tmp_path / "scytale" / "server.py").write_text("from scytale.client import f")
    imports = read_imports(tmp_path)
    assert upward(imports) == [("scytale.client", "scytale.server")]
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(imports).prepare()
