load("//bazel:tablegen.bzl", "dialect_library")

dialect_library(
    name = "Secret",
    types = True,
    deps = ["//lib/Dialect/Scytale"],
)
