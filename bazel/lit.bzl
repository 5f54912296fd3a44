"""lit and FileCheck tests."""

load("@toolchain//:prefix.bzl", "PREFIX", "PYTHON")

_TOOLS = [
    "//tools:scytale-opt",
    "//tools:scytale-translate",
    "//yosys_passes:scytale.so",
]
_YOSYS_LAUNCHER = "//:python/scytale/toolchain/run_yosys.py"

def lit_tests(name = "lit", srcs = None, tools = _TOOLS, data = []):
    """One test for each file.

    Args:
      name: the suite of them all.
      srcs: by default every .mlir file in the package, outside `Inputs/` folders.
      tools: what the tests run. Each is put on PATH.
      data: other files that they read, besides those in `Inputs/` folders.
    """
    if srcs == None:
        srcs = native.glob(["**/*.mlir"], exclude = ["**/Inputs/**"])
    inputs = native.glob(["**/Inputs/**"], allow_empty = True)
    for src in srcs:
        native.sh_test(
            name = src + ".test",
            srcs = ["//bazel:run_lit.sh"],
            args = ["$(rootpath %s)" % src],
            data = [src, "//tests:lit.cfg.py", _YOSYS_LAUNCHER] + tools + inputs + data,
            env = {
                "SCYTALE_PYTHON": PYTHON,
                "SCYTALE_TOOLCHAIN": PREFIX,
                "SCYTALE_TOOLS": " ".join(["$(rootpath %s)" % tool for tool in tools]),
            },
        )
    native.test_suite(name = name, tests = [src + ".test" for src in srcs])
