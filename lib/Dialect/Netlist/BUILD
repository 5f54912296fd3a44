load("//bazel:cc.bzl", "mlir_library")
load("//bazel:tablegen.bzl", "dialect_tablegen")

dialect_tablegen(
    name = "inc",
    dialect = "netlist",
    td = "Dialect/Netlist/NetlistOps.td",
)

mlir_library(
    name = "Netlist",
    srcs = glob(["*.cpp"]),
    hdrs = ["//include:Dialect/Netlist"],
    deps = [":inc"],
)
