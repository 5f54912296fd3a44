load("//bazel:cc.bzl", "mlir_library")
load("//bazel:tablegen.bzl", "pass_tablegen")

pass_tablegen(
    name = "inc",
    group = "Noise",
    td = "Transforms/Noise/Passes.td",
)

mlir_library(
    name = "Noise",
    srcs = glob(["*.cpp"]),
    hdrs = ["//include:Transforms/Noise"],
    deps = [
        ":inc",
        "//lib/Analysis",
        "//lib/Report",
    ],
)
