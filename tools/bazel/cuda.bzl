"""Compiles CUDA sources with the environment's nvcc."""

load("@env//:prefix.bzl", "PREFIX")

_ArchitecturesInfo = provider("Compute capabilities, oldest first.", fields = ["values"])

cuda_architectures = rule(
    implementation = lambda ctx: _ArchitecturesInfo(values = ctx.build_setting_value),
    build_setting = config.string_list(flag = True),
)

def _cuda_objects_impl(ctx):
    architectures = ctx.attr._architectures[_ArchitecturesInfo].values
    flags = ["-gencode=arch=compute_%s,code=sm_%s" % (a, a) for a in architectures]

    # The driver can compile PTX for any later card, and takes the newest that fits.
    ends = depset([architectures[0], architectures[-1]]).to_list()
    flags += ["-gencode=arch=compute_%s,code=compute_%s" % (a, a) for a in ends]
    flags += [
        "-ccbin=%s/bin/x86_64-conda-linux-gnu-g++" % PREFIX,
        "-std=c++20",
        "-O2",
        "-DNDEBUG",
        "--expt-relaxed-constexpr",
        "-Werror=all-warnings",
        "-Xcompiler=-fPIC,-Wall,-Wextra,-Werror",
        "-Xfatbin=-compress-all",  # Any --compress-mode would need driver 550.
        "-I.",
        "-isystem=%s/include" % PREFIX,
    ] + ctx.var.get("nvcc_flags", "").split(",")
    headers = [dep[CcInfo].compilation_context.headers for dep in ctx.attr.deps]
    objects = []
    for source in ctx.files.srcs:
        output = ctx.actions.declare_file("%s/%s.pic.o" % (ctx.label.name, source.basename))
        ctx.actions.run(
            executable = PREFIX + "/bin/nvcc",
            arguments = [flag for flag in flags if flag] + ["-c", source.path, "-o", output.path],
            inputs = depset([source, ctx.file._environment] + ctx.files.hdrs, transitive = headers),
            outputs = [output],
            env = {"PATH": PREFIX + "/bin:/usr/bin:/bin"},
            mnemonic = "CudaCompile",
            progress_message = "Compiling " + source.short_path,
        )
        objects.append(output)
    return DefaultInfo(files = depset(objects))

_cuda_objects = rule(
    implementation = _cuda_objects_impl,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "hdrs": attr.label_list(allow_files = True),
        "srcs": attr.label_list(allow_files = [".cu"]),
        "_architectures": attr.label(default = "//tools/bazel:cuda_architectures"),
        "_environment": attr.label(default = "//:environment.yml", allow_single_file = True),
    },
)

def cuda_library(name, srcs, hdrs = [], deps = [], testonly = False, **kwargs):
    """A cc_library whose sources are .cu files.

    `--define=nvcc_flags=-Xptxas=-v` passes extra flags, separated by commas.
    """
    _cuda_objects(name = name + "_objects", srcs = srcs, hdrs = hdrs, deps = deps, testonly = testonly)
    native.cc_library(
        name = name,
        srcs = [name + "_objects"],
        hdrs = hdrs,
        deps = deps + ["@env//:cudart"],
        testonly = testonly,
        **kwargs
    )
