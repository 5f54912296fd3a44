load("//bazel:cc.bzl", "mlir_library")

mlir_library(
    name = "Import",
    srcs = glob([
        "C/*.cpp",
        "C/*.h",
    ]) + ["//include:scytale/Transforms/Frontend/Attributes.h"],
    hdrs = ["//include:Import"],
)
