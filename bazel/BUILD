package(default_visibility = ["//visibility:public"])

exports_files(["run_lit.sh"])

# Stands in for the coverage tool, which Bazel would download.
filegroup(
    name = "nothing",
    srcs = ["run_lit.sh"],
)
