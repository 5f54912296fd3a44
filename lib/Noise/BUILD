load("//bazel:cc.bzl", "plain_library")

plain_library(
    name = "Noise",
    srcs = glob(["*.cpp"]),
    hdrs = ["//include:Noise"],
)
