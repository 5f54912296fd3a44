load("//bazel:cc.bzl", "mlir_library")
load("//bazel:tablegen.bzl", "dialect_tablegen")

dialect_tablegen(
    name = "inc",
    dialect = "comb",
    td = "Dialect/Comb/CombOps.td",
)

mlir_library(
    name = "Comb",
    srcs = ["CombOps.cpp"],
    hdrs = ["//include:Dialect/Comb"],
    deps = [":inc"],
)
