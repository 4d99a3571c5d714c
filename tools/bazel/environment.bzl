"""Exposes the activated conda environment as a repository."""

_ADVICE = """

The fk20 toolchain is not active in this shell. Activate it with

    source <(./dev env)

or run Bazel as `./dev bazel ...`.
"""

def _conda_environment_impl(ctx):
    prefix = ctx.getenv("CONDA_PREFIX", "")
    if not prefix or not ctx.path(prefix + "/include/blst.h").exists:
        fail(_ADVICE)
    ctx.symlink(prefix + "/include", "include")
    ctx.symlink(prefix + "/targets/x86_64-linux/include", "cuda_include")
    ctx.symlink(ctx.attr.build_file, "BUILD.bazel")
    abseil = [
        file.basename.removeprefix("lib").removesuffix(".so")
        for file in ctx.path(prefix + "/lib").readdir()
        if file.basename.startswith("libabsl_") and file.basename.endswith(".so")
    ]
    ctx.file("prefix.bzl", "PREFIX = %r\nABSEIL_LIBRARIES = %r\n" % (prefix, sorted(abseil)))

conda_environment = repository_rule(
    implementation = _conda_environment_impl,
    attrs = {"build_file": attr.label(mandatory = True)},
)
