load("//bazel:cc.bzl", "mlir_library")
load("//bazel:tablegen.bzl", "dialect_tablegen")

dialect_tablegen(
    name = "inc",
    attrs = True,
    dialect = "bulk",
    td = "Dialect/Bulk/BulkOps.td",
    types = True,
)

mlir_library(
    name = "Bulk",
    srcs = ["BulkOps.cpp"],
    hdrs = ["//include:Dialect/Bulk"],
    deps = [
        ":inc",
        "//lib/Dialect/CGGI",
        "//lib/Dialect/Secret",
    ],
)
