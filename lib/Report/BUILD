load("//bazel:cc.bzl", "mlir_library")

mlir_library(
    name = "Report",
    srcs = glob([
        "*.cpp",
        "*.h",
    ]),
    hdrs = ["//include:Report"],
    deps = [
        "//lib/Analysis",
        "//lib/Cost",
        "//lib/Dialect/Bulk",
        "//lib/Dialect/CGGI",
        "//lib/Dialect/Scytale",
        "//lib/Interpreter",
    ],
)
