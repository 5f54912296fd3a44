load("//bazel:cc.bzl", "mlir_library")

mlir_library(
    name = "Pipeline",
    srcs = glob([
        "*.cpp",
        "*.h",
    ]),
    hdrs = ["//include:Pipeline"],
    deps = [
        "//lib/Conversion",
        "//lib/Transforms/Frontend",
        "//lib/Transforms/Noise",
        "//lib/Transforms/Sharing",
    ],
)
