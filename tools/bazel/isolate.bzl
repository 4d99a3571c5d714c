"""Runs tools/isolate.py on a shared library."""

load("@env//:prefix.bzl", "PREFIX")

def _isolated_library_impl(ctx):
    runtime = ctx.actions.declare_directory("fk20")
    ctx.actions.run(
        executable = PREFIX + "/bin/python",
        arguments = [ctx.file._tool.path, "--absolute", runtime.path, ctx.file.src.path, ctx.outputs.out.path],
        inputs = [ctx.file.src, ctx.file._tool],
        outputs = [ctx.outputs.out, runtime],
        env = {"CONDA_PREFIX": PREFIX, "PATH": PREFIX + "/bin:/usr/bin:/bin"},
        execution_requirements = {"no-cache": "1"},  # It holds this checkout's path.
        mnemonic = "Isolate",
    )
    files = [ctx.outputs.out, runtime]
    return DefaultInfo(files = depset(files), runfiles = ctx.runfiles(files))

isolated_library = rule(
    doc = "The library, with a private runtime beside it, which a copy finds from anywhere.",
    implementation = _isolated_library_impl,
    attrs = {
        "out": attr.output(mandatory = True),
        "src": attr.label(allow_single_file = True, mandatory = True),
        "_tool": attr.label(default = "//tools:isolate.py", allow_single_file = True),
    },
)
