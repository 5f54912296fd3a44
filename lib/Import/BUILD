load("//bazel:cc.bzl", "mlir_library")

mlir_library(
    name = "Import",
    srcs = glob([
        "C/*.cpp",
        "C/*.h",
    ]),
    hdrs = ["//include:Import"],
    deps = ["//lib/Dialect/Scytale"],
)
