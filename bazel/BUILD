load(":cc.bzl", "MLIR_COPTS")
load(":precompiled_header.bzl", "precompiled_header")

package(default_visibility = ["//visibility:public"])

exports_files([
    "old_libstdcxx.cpp",
    "run_lit.sh",
])

# Stands in for the coverage tool, which Bazel would download.
filegroup(
    name = "nothing",
    srcs = ["run_lit.sh"],
)

precompiled_header(
    name = "mlir.pch",
    src = "precompiled.h",
    copts = MLIR_COPTS,
)
