load("//bazel:cc.bzl", "mlir_library")

mlir_library(
    name = "Analysis",
    srcs = glob([
        "*.cpp",
        "*.h",
    ]),
    hdrs = ["//include:Analysis"],
    deps = [
        "//lib/Cost",
        "//lib/Dialect/Bulk",
        "//lib/Dialect/CGGI",
        "//lib/Dialect/Scytale",
        "//lib/Noise",
    ],
)
