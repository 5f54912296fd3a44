"""Exposes the toolchain that `./dev` installed as the repository `@toolchain`."""

def _archives(ctx, prefix, stem):
    names = [file.basename for file in ctx.path(prefix + "/lib").readdir()]
    return ["-l:" + name for name in sorted(names) if name.startswith(stem) and name.endswith(".a")]

def _toolchain_repository(ctx):
    prefix = ctx.getenv("SCYTALE_TOOLCHAIN")
    venv = ctx.getenv("SCYTALE_VENV")
    if not prefix or not venv:
        fail("run Bazel as `./dev bazel`")

    python_lib = ctx.path(venv + "/lib").readdir()[0]
    ctx.symlink(python_lib.get_child("site-packages/pyosys/share/include"), "yosys")
    ctx.symlink(prefix + "/bin/mlir-tblgen", "mlir-tblgen")
    ctx.symlink(Label("//bazel:toolchain.BUILD"), "BUILD")
    ctx.file("prefix.bzl", "PREFIX = %r\nLLVM_ARCHIVES = %r\nMLIR_ARCHIVES = %r\nPYTHON = %r\n" % (
        prefix,
        _archives(ctx, prefix, "libLLVM"),
        _archives(ctx, prefix, "libMLIR"),
        venv + "/bin/python",
    ))

toolchain_repository = repository_rule(_toolchain_repository)
