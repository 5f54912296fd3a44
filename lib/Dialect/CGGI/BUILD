load("//bazel:tablegen.bzl", "dialect_library")

dialect_library(
    name = "CGGI",
    types = True,
    deps = ["//lib/Parameters"],
)
