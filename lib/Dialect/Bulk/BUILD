load("//bazel:tablegen.bzl", "dialect_library")

dialect_library(
    name = "Bulk",
    attrs = True,
    types = True,
    deps = [
        "//lib/Dialect/CGGI",
        "//lib/Dialect/Secret",
    ],
)
