"""Exposes the activated conda environment: its libraries, its compiler, and the GPUs that it found."""

load("@bazel_tools//tools/cpp:unix_cc_configure.bzl", "configure_unix_toolchain")

_ADVICE = """

The fk20 toolchain is not active in this shell. Activate it with

    source <(./dev env)

or run Bazel as `./dev bazel ...`.
"""

_TOOLS = ["ar", "c++filt", "cpp", "gcc", "gcov", "ld", "nm", "objcopy", "objdump", "strip"]

def _prefix(ctx):
    prefix = ctx.getenv("CONDA_PREFIX", "")
    if not prefix or not ctx.path(prefix + "/include/grpc").exists:
        fail(_ADVICE)
    return prefix

def _conda_environment_impl(ctx):
    prefix = _prefix(ctx)
    ctx.symlink(prefix + "/include", "include")
    ctx.symlink(prefix + "/targets/x86_64-linux/include", "cuda_include")
    ctx.symlink(prefix + "/lib/jvm/include", "jni_include")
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

def _conda_compiler_impl(ctx):
    # Left to itself, Bazel takes every tool but the compiler from the host's PATH.
    stem = _prefix(ctx) + "/bin/x86_64-conda-linux-gnu-"
    configure_unix_toolchain(ctx, "k8", {tool: stem + tool for tool in _TOOLS})

conda_compiler = repository_rule(implementation = _conda_compiler_impl, configure = True)

def _blst_source_impl(ctx):
    script = ctx.path(ctx.attr._script)
    ctx.watch(script)
    fetched = ctx.execute([script], timeout = 1800)
    if fetched.return_code != 0:
        fail("cannot fetch blst: " + fetched.stderr)
    for name in ["bindings", "build", "src"]:
        ctx.symlink(fetched.stdout.strip() + "/" + name, name)
    ctx.symlink(ctx.attr.build_file, "BUILD.bazel")

blst_source = repository_rule(
    implementation = _blst_source_impl,
    attrs = {
        "build_file": attr.label(mandatory = True),
        "_script": attr.label(default = "//tools:blst.sh"),
    },
)

def _local_gpus_impl(ctx):
    ctx.file("BUILD.bazel")
    architectures = [name for name in ctx.getenv("FK20_CUDA_ARCHS", "").split(",") if name]
    ctx.file("gpus.bzl", "ARCHITECTURES = %r\n" % architectures)

local_gpus = repository_rule(implementation = _local_gpus_impl)
