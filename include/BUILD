load("//bazel:cc.bzl", "header_groups")

package(default_visibility = ["//visibility:public"])

exports_files(glob(["scytale/**"]))

header_groups()

filegroup(
    name = "definitions",
    srcs = glob(["scytale/**/*.td"]),
)
