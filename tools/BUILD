load("//bazel:cc.bzl", "mlir_binary")

mlir_binary(
    name = "scytale-opt",
    srcs = ["scytale-opt.cpp"],
    deps = [
        "//lib/Dialect/CGGI",
        "//lib/Dialect/Lut",
        "//lib/Pipeline",
        "//lib/Transforms/Frontend",
    ],
)

mlir_binary(
    name = "scytale-params",
    srcs = ["scytale-params.cpp"],
    deps = ["//lib/Parameters"],
)

mlir_binary(
    name = "scytale-translate",
    srcs = ["scytale-translate.cpp"],
    deps = [
        "//lib/Dialect/CGGI",
        "//lib/Import",
        "//lib/Target",
    ],
)
