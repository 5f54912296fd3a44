load("//bazel:lit.bzl", "lit_tests")

lit_tests(
    data = ["//params"],
    tools = ["//tools:scytale-opt"],
)
