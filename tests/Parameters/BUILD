load("//bazel:cc.bzl", "unit_test")

exports_files(["Sets.h"])

unit_test(
    name = "unit",
    srcs = glob([
        "*.cpp",
        "*.h",
    ]),
    data = ["//params"],
    deps = ["//lib/Parameters"],
)
