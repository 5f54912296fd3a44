load("//bazel:cc.bzl", "mlir_library")

mlir_library(
    name = "Intrinsics",
    srcs = glob([
        "*.cpp",
        "*.h",
    ]),
    hdrs = ["//include:Intrinsics"],
    deps = [
        "//lib/Dialect/Netlist",
        "//lib/Dialect/Scytale",
        "//lib/Dialect/Secret",
    ],
)
