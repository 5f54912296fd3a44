"""C++ targets. Headers are named by their folder: `//include:Dialect/CGGI`."""

# Code that includes MLIR is mostly glue, and slow to compile. MLIR was built without
# assertions, and some of its classes change shape with them.
MLIR_COPTS = ["-O1", "-DNDEBUG", "-fPIC"]

_PRECOMPILED = "//bazel:mlir.pch"
_USE_PRECOMPILED = ["-include-pch", "$(execpath %s)" % _PRECOMPILED]

def plain_library(name, deps = [], **attributes):
    """A library that may use LLVM's ADT and Support but not MLIR. Its assertions stay on."""
    native.cc_library(
        name = name,
        copts = ["-O2"],
        deps = deps + ["@toolchain//:llvm"],
        visibility = ["//visibility:public"],
        **attributes
    )

def mlir_library(name, deps = [], **attributes):
    """A library of dialects, analyses or passes."""
    native.cc_library(
        name = name,
        copts = MLIR_COPTS + _USE_PRECOMPILED,
        deps = deps + [_PRECOMPILED, "@toolchain//:mlir"],
        visibility = ["//visibility:public"],
        **attributes
    )

def mlir_binary(name, deps = [], **attributes):
    """A statically linked tool."""
    native.cc_binary(
        name = name,
        copts = MLIR_COPTS + _USE_PRECOMPILED,
        deps = deps + [_PRECOMPILED, "@toolchain//:mlir"],
        visibility = ["//visibility:public"],
        **attributes
    )

def yosys_plugin(name, srcs, deps = [], **attributes):
    """A shared library for Yosys's `plugin -i`."""
    native.cc_binary(
        name = name,
        srcs = srcs + ["//bazel:old_libstdcxx.cpp"],
        copts = ["-O1"],
        deps = deps + ["@toolchain//:yosys"],
        linkshared = True,
        visibility = ["//visibility:public"],
        **attributes
    )

def unit_test(name, deps = [], **attributes):
    """A GoogleTest program for plain libraries. `main` is supplied."""
    native.cc_test(
        name = name,
        copts = ["-O1"],
        deps = ["@toolchain//:gtest"] + deps + ["@toolchain//:llvm"],
        **attributes
    )

def header_groups():
    """Makes a target of the headers in each folder under `scytale/`."""
    headers = native.glob(["scytale/*/**/*.h"], allow_empty = True)
    for folder in {header.rpartition("/")[0]: None for header in headers}:
        native.filegroup(
            name = folder.removeprefix("scytale/"),
            srcs = native.glob([folder + "/*.h"]),
        )
