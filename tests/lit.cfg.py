"""lit's configuration. Bazel starts lit in the runfiles folder; see bazel/lit.bzl."""

import os
from pathlib import Path

import lit.formats

root = Path.cwd()
toolchain = Path(os.environ["SCYTALE_TOOLCHAIN"])
tool_folders = [(root / tool).parent for tool in os.environ["SCYTALE_TOOLS"].split()]
search_path = [*tool_folders, toolchain / "libexec" / "llvm", toolchain / "bin", os.defpath]
plugin = root / "yosys_passes" / "scytale.so"
launcher = root / "python" / "scytale" / "toolchain" / "run_yosys.py"

config.name = "scytale"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".v", ".test"]
config.test_source_root = str(root / "tests")
config.test_exec_root = os.environ["TEST_TMPDIR"]
config.environment.update(
    PATH=os.pathsep.join(map(str, search_path)),
    TMPDIR=os.environ["TEST_TMPDIR"],
    SCYTALE_PYTHON=os.environ["SCYTALE_PYTHON"],
    SCYTALE_YOSYS_LAUNCHER=str(launcher),
    SCYTALE_YOSYS_PLUGIN=str(plugin),
)
config.substitutions += [
    ("%python", os.environ["SCYTALE_PYTHON"]),
    ("%run_yosys", f"{os.environ['SCYTALE_PYTHON']} {launcher} --plugin {plugin}"),
    ("%root", str(root)),
]
