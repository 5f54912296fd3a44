load("//bazel:cc.bzl", "mlir_library")
load("//bazel:tablegen.bzl", "pass_tablegen")

pass_tablegen(
    name = "inc",
    group = "Sharing",
    td = "Transforms/Sharing/Passes.td",
)

mlir_library(
    name = "Sharing",
    srcs = glob(["*.cpp"]),
    hdrs = ["//include:Transforms/Sharing"],
    deps = [
        ":inc",
        "//lib/Analysis",
        "//lib/Dialect/CGGI",
        "//lib/Dialect/Lut",
        "//lib/Report",
    ],
)
