load("//bazel:cc.bzl", "unit_test")

unit_test(
    name = "unit",
    srcs = glob(["*.cpp"]) + ["//tests/Parameters:Sets.h"],
    deps = [
        "//lib/Noise",
        "//lib/Parameters",
    ],
)
