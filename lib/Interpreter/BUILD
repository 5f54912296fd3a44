load("//bazel:cc.bzl", "mlir_library")

mlir_library(
    name = "Interpreter",
    srcs = glob(["*.cpp"]),
    hdrs = ["//include:Interpreter"],
    deps = [
        "//lib/Analysis",
        "//lib/Dialect/Scytale",
    ],
)
