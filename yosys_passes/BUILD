load("//bazel:cc.bzl", "yosys_plugin")

yosys_plugin(
    name = "scytale.so",
    srcs = glob([
        "*.cpp",
        "*.h",
    ]),
    # The plugin shares the system's libstdc++ with Yosys. With assertions on, std::string is
    # compiled in, and not imported at a version that only GCC 13 and later have.
    local_defines = ["_GLIBCXX_ASSERTIONS"],
)
