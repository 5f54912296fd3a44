load("//bazel:cc.bzl", "mlir_library")
load("//bazel:tablegen.bzl", "dialect_tablegen")

dialect_tablegen(
    name = "inc",
    dialect = "secret",
    td = "Dialect/Secret/SecretOps.td",
    types = True,
)

mlir_library(
    name = "Secret",
    srcs = ["SecretOps.cpp"],
    hdrs = ["//include:Dialect/Secret"],
    deps = [
        ":inc",
        "//lib/Dialect/Scytale",
    ],
)
