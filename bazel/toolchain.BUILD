load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")
load(":prefix.bzl", "LLVM_ARCHIVES", "MLIR_ARCHIVES", "PREFIX")

package(default_visibility = ["//visibility:public"])

exports_files(["mlir-tblgen"])

# Clang with GCC's standard library, which conda-forge built MLIR against. The default
# configuration would add a search path to every binary.
DRIVER_FLAGS = [
    "--no-default-config",
    "--sysroot=%s/x86_64-conda-linux-gnu/sysroot" % PREFIX,
    "--gcc-toolchain=" + PREFIX,
]

cc_toolchain_config(
    name = "config",
    abi_libc_version = "local",
    abi_version = "local",
    compile_flags = DRIVER_FLAGS + [
        "-isystem%s/include" % PREFIX,
        "-iquoteinclude",
        "-ffunction-sections",
        "-fdata-sections",
        "-Wall",
        "-Wextra",
        "-Wno-unused-parameter",
        "-Wno-missing-field-initializers",
    ],
    compiler = "clang",
    cpu = "k8",
    cxx_builtin_include_directories = [PREFIX],
    cxx_flags = ["-std=c++20"],
    host_system_name = "local",
    link_flags = DRIVER_FLAGS + [
        "-fuse-ld=lld",
        "-L%s/lib" % PREFIX,
        "-Wl,--gc-sections",
    ],
    link_libs = ["-lm"],
    supports_start_end_lib = True,
    target_libc = "local",
    target_system_name = "local",
    tool_paths = {
        tool: "%s/bin/%s" % (PREFIX, program)
        for tool, program in {
            "ar": "llvm-ar",
            "cpp": "clang-cpp",
            "dwp": "llvm-dwp",
            "gcc": "clang",
            "gcov": "llvm-cov",
            "ld": "ld.lld",
            "llvm-cov": "llvm-cov",
            "nm": "llvm-nm",
            "objcopy": "llvm-objcopy",
            "objdump": "llvm-objdump",
            "strip": "llvm-strip",
        }.items()
    },
    toolchain_identifier = "conda-forge",
)

# The toolchain's files are not declared: its path changes with its pins.
filegroup(name = "undeclared")

cc_toolchain(
    name = "clang",
    all_files = ":undeclared",
    compiler_files = ":undeclared",
    dwp_files = ":undeclared",
    linker_files = ":undeclared",
    objcopy_files = ":undeclared",
    strip_files = ":undeclared",
    toolchain_config = ":config",
)

toolchain(
    name = "cc",
    toolchain = ":clang",
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
)

# LLVM's ADT and Support, linked statically so that the tools run anywhere.
cc_library(
    name = "llvm",
    linkopts = [
        "-l:libLLVMSupport.a",
        "-l:libLLVMDemangle.a",
        "-l:libz.a",
        "-l:libzstd.a",
        "-l:libstdc++.a",
        "-static-libgcc",
        "-lpthread",
        "-ldl",
        "-lrt",
    ],
)

# All of MLIR. The linker takes only what is used.
cc_library(
    name = "mlir",
    linkopts = MLIR_ARCHIVES + LLVM_ARCHIVES,
    deps = [":llvm"],
)

# conda-forge ships GoogleTest as shared libraries, which bring the shared C++ library.
cc_library(
    name = "gtest",
    testonly = True,
    linkopts = [
        "-lgtest_main",
        "-lgmock",
        "-lgtest",
        "-lstdc++",
        "-Wl,-rpath,%s/lib" % PREFIX,
    ],
)

# A plugin finds Yosys's symbols in the process that loads it.
cc_library(
    name = "yosys",
    defines = ["_YOSYS_"],
    includes = ["yosys"],
    linkopts = ["-lstdc++"],
    textual_hdrs = glob(["yosys/**"]),
)
