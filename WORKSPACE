workspace(name = "scytale")

# Bazel's built-in BUILD files load these three. Scytale uses none of them.
[
    local_repository(
        name = name,
        path = "bazel/stand_ins",
    )
    for name in [
        "bazel_skylib",
        "rules_cc",
        "rules_python",
    ]
]

load("//bazel:toolchain.bzl", "toolchain_repository")

toolchain_repository(name = "toolchain")

register_toolchains("@toolchain//:cc")
