load("//bazel:cc.bzl", "mlir_library")
load("//bazel:tablegen.bzl", "dialect_tablegen")

dialect_tablegen(
    name = "inc",
    dialect = "lut",
    td = "Dialect/Lut/LutOps.td",
)

mlir_library(
    name = "Lut",
    srcs = glob(["*.cpp"]),
    hdrs = ["//include:Dialect/Lut"],
    deps = [":inc"],
)
