load("//bazel:cc.bzl", "plain_library")

plain_library(
    name = "Cost",
    srcs = glob(["*.cpp"]),
    hdrs = ["//include:Cost"],
    deps = ["//lib/Noise"],
)
