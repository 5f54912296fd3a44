load("//bazel:cc.bzl", "mlir_library")

mlir_library(
    name = "Target",
    srcs = glob([
        "*.cpp",
        "*.h",
    ]),
    hdrs = ["//include:Target"],
    deps = [
        "//lib/Analysis",
        "//lib/Dialect/Bulk",
        "//lib/Dialect/CGGI",
        "//lib/Dialect/Scytale",
        "//lib/Noise",
        "//lib/Report",
    ],
)
