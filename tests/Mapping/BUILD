load("//bazel:cc.bzl", "unit_test")

unit_test(
    name = "unit",
    srcs = glob([
        "*.cpp",
        "*.h",
    ]),
    deps = [
        "//lib/Mapping",
        "//lib/Noise",
    ],
)
