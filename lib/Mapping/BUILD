load("//bazel:cc.bzl", "plain_library")

plain_library(
    name = "Mapping",
    srcs = glob([
        "**/*.cpp",
        "**/*.h",
    ]),
    hdrs = ["//include:Mapping"],
    deps = [
        "//lib/Cost",
        "//lib/Noise",
        "//lib/Parameters",
    ],
)
