load("//bazel:cc.bzl", "mlir_library")
load("//bazel:tablegen.bzl", "pass_tablegen")

pass_tablegen(
    name = "inc",
    group = "Source",
    td = "Transforms/Frontend/Passes.td",
)

mlir_library(
    name = "Frontend",
    srcs = glob([
        "**/*.cpp",
        "**/*.h",
    ]),
    hdrs = ["//include:Transforms/Frontend"],
    deps = [
        ":inc",
        "//lib/Cost",
        "//lib/Dialect/Bulk",
        "//lib/Dialect/CGGI",
        "//lib/Dialect/Comb",
        "//lib/Dialect/Netlist",
        "//lib/Dialect/Scytale",
        "//lib/Dialect/Secret",
        "//lib/Intrinsics",
    ],
)
