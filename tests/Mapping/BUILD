load("//bazel:cc.bzl", "mlir_library", "unit_test")

mlir_library(
    name = "CheckNoise",
    testonly = True,
    srcs = ["CheckNoise.cpp"],
    hdrs = ["CheckNoise.h"],
    deps = ["//lib/Conversion"],
)

unit_test(
    name = "unit",
    srcs = glob(
        [
            "*.cpp",
            "*.h",
        ],
        exclude = ["CheckNoise.*"],
    ),
    linkstatic = True,
    deps = [
        ":CheckNoise",
        "//lib/Mapping",
        "//lib/Noise",
    ],
)
