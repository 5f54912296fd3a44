load("//bazel:cc.bzl", "mlir_library")
load("//bazel:tablegen.bzl", "pass_tablegen")

pass_tablegen(
    name = "inc",
    group = "Conversion",
    td = "Conversion/Passes.td",
)

mlir_library(
    name = "Conversion",
    srcs = glob([
        "**/*.cpp",
        "**/*.h",
    ]),
    hdrs = ["//include:Conversion"],
    deps = [
        ":inc",
        "//lib/Analysis",
        "//lib/Dialect/Bulk",
        "//lib/Dialect/CGGI",
        "//lib/Dialect/Lut",
        "//lib/Dialect/Netlist",
        "//lib/Dialect/Scytale",
        "//lib/Dialect/Secret",
        "//lib/Interpreter",
        "//lib/Mapping",
    ],
)
