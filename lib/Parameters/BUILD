load("//bazel:cc.bzl", "plain_library")

plain_library(
    name = "Parameters",
    srcs = glob(["*.cpp"]) + ["//params:ShippedSets.inc"],
    hdrs = ["//include:Parameters"],
    deps = [
        "//lib/Cost",
        "//lib/Noise",
    ],
)
