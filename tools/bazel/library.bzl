"""The files of libfk20 that leave the toolchain."""

load("@env//:prefix.bzl", "PREFIX")

_ENVIRONMENT = {"CONDA_PREFIX": PREFIX, "PATH": PREFIX + "/bin:/usr/bin:/bin"}

def _archive_of(target):
    [own] = [
        each
        for each in target[CcInfo].linking_context.linker_inputs.to_list()
        if each.owner == target.label
    ]
    return own.libraries[0].pic_static_library or own.libraries[0].static_library

def _linked_library_impl(ctx):
    archives = [_archive_of(target) for target in [ctx.attr.core, ctx.attr.names, ctx.attr._blst]]
    ctx.actions.run(
        executable = ctx.file._tool,
        arguments = [ctx.outputs.shared.dirname] + [archive.path for archive in archives],
        inputs = archives,
        outputs = [ctx.outputs.shared, ctx.outputs.static],
        env = _ENVIRONMENT,
        mnemonic = "LinkLibrary",
    )

linked_library = rule(
    doc = "Runs tools/link_library.sh.",
    implementation = _linked_library_impl,
    attrs = {
        "core": attr.label(providers = [CcInfo], mandatory = True),
        "names": attr.label(providers = [CcInfo], mandatory = True),
        "shared": attr.output(mandatory = True),
        "static": attr.output(mandatory = True),
        "_blst": attr.label(default = "@blst"),
        "_tool": attr.label(default = "//tools:link_library.sh", allow_single_file = True),
    },
)

def _isolated_plugin_impl(ctx):
    folder, plugin = ctx.actions.declare_directory(ctx.label.name), ctx.file.src
    ctx.actions.run(
        executable = PREFIX + "/bin/python",
        arguments = [ctx.file._tool.path, folder.path, plugin.path, folder.path + "/" + plugin.basename],
        inputs = [plugin, ctx.file._tool],
        outputs = [folder],
        env = _ENVIRONMENT,
        mnemonic = "Isolate",
    )
    return DefaultInfo(files = depset([folder]), runfiles = ctx.runfiles([folder]))

isolated_plugin = rule(
    doc = "A folder with a shared library and its private runtime, by tools/isolate.py.",
    implementation = _isolated_plugin_impl,
    attrs = {
        "src": attr.label(allow_single_file = True, mandatory = True),
        "_tool": attr.label(default = "//tools:isolate.py", allow_single_file = True),
    },
)
