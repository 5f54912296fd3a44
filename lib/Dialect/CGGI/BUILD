load("//bazel:cc.bzl", "mlir_library")
load("//bazel:tablegen.bzl", "dialect_tablegen")

dialect_tablegen(
    name = "inc",
    dialect = "cggi",
    td = "Dialect/CGGI/CGGIOps.td",
    types = True,
)

mlir_library(
    name = "CGGI",
    srcs = glob(["*.cpp"]),
    hdrs = ["//include:Dialect/CGGI"],
    deps = [
        ":inc",
        "//lib/Parameters",
    ],
)
