"""A precompiled header, which Bazel has no rule for."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

def _precompiled_header(ctx):
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    flags = cc_common.get_memory_inefficient_command_line(
        feature_configuration = features,
        action_name = "c++-compile",
        variables = cc_common.create_compile_variables(
            cc_toolchain = toolchain,
            feature_configuration = features,
            user_compile_flags = ctx.attr.copts + ctx.fragments.cpp.copts,
            use_pic = True,
        ),
    )
    output = ctx.actions.declare_file(ctx.label.name)

    # Read from stdin, so that the result records no path inside the sandbox.
    ctx.actions.run_shell(
        command = 'exec "$@" < ' + ctx.file.src.path,
        arguments = [toolchain.compiler_executable] + flags + [
            "-fpch-instantiate-templates",
            "-Xclang",
            "-fno-pch-timestamp",
            "-xc++-header",
            "-",
            "-o",
            output.path,
        ],
        inputs = [ctx.file.src],
        outputs = [output],
        mnemonic = "PrecompileHeader",
    )
    context = cc_common.create_compilation_context(headers = depset([output]))
    return [DefaultInfo(files = depset([output])), CcInfo(compilation_context = context)]

precompiled_header = rule(
    implementation = _precompiled_header,
    doc = "Its users pass `-include-pch` and the same `copts`.",
    attrs = {
        "copts": attr.string_list(),
        "src": attr.label(allow_single_file = [".h"], mandatory = True),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
