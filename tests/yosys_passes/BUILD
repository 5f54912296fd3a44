load("//bazel:lit.bzl", "lit_tests")

lit_tests(
    srcs = glob(["*.v"]),
    tools = ["//yosys_passes:scytale.so"],
)
