load("//bazel:cc.bzl", "mlir_library")

mlir_library(
    name = "Analysis",
    srcs = glob([
        "*.cpp",
        "*.h",
    ]),
    hdrs = [
        "//include:Analysis",
        "//include:scytale/Transforms/Frontend/Attributes.h",
    ],
    deps = [
        "//lib/Dialect/CGGI",
        "//lib/Noise",
    ],
)
