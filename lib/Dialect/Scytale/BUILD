load("//bazel:cc.bzl", "mlir_library")
load("//bazel:tablegen.bzl", "dialect_tablegen")

dialect_tablegen(
    name = "inc",
    dialect = "scytale",
    enums = True,
    td = "Dialect/Scytale/ScytaleOps.td",
)

mlir_library(
    name = "Scytale",
    srcs = glob(["*.cpp"]),
    hdrs = ["//include:Dialect/Scytale"],
    deps = [":inc"],
)
