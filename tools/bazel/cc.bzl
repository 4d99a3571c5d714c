"""Bazel's C++ rules, with the libraries' headers parsed once: they are half of a source's compile time.

`precompiled` names one of the `precompiled_headers` of this package. A source still includes what it
uses. Code for another instruction set, or for nvcc, takes the native rules.
"""

_TOOLCHAIN = "@bazel_tools//tools/cpp:toolchain_type"

def _precompiled_headers_impl(ctx):
    header, compiled = ctx.outputs.header, ctx.outputs.compiled
    ctx.actions.write(header, "".join(["#include <%s>\n" % name for name in ctx.attr.headers]))

    toolchain = ctx.toolchains[_TOOLCHAIN].cc
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    library = ctx.attr.library[CcInfo].compilation_context
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        source_file = header.path,
        output_file = compiled.path,
        user_compile_flags = ["-xc++-header"] + ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts,
        system_include_directories = library.system_includes,
        use_pic = True,
    )
    ctx.actions.run(
        executable = toolchain.compiler_executable,
        arguments = cc_common.get_memory_inefficient_command_line(
            feature_configuration = features,
            action_name = "c++-compile",
            variables = variables,
        ),
        inputs = depset([header], transitive = [library.headers]),
        outputs = [compiled],
        mnemonic = "CppPrecompile",
        progress_message = "Precompiling %{label}",
    )
    own = cc_common.create_compilation_context(headers = depset([header, compiled]))
    return CcInfo(compilation_context = cc_common.merge_compilation_contexts(compilation_contexts = [own, library]))

precompiled_headers = rule(
    doc = "A header that includes `headers`, and beside it GCC's image of it. It links nothing.",
    implementation = _precompiled_headers_impl,
    attrs = {
        "headers": attr.string_list(mandatory = True),
        "library": attr.label(providers = [CcInfo], mandatory = True),
    },
    outputs = {"compiled": "%{name}.h.gch", "header": "%{name}.h"},
    fragments = ["cpp"],
    toolchains = [_TOOLCHAIN],
)

def _with_precompiled(rule, private_deps):
    def macro(name, precompiled = "abseil", copts = [], **kwargs):
        if kwargs.get("srcs"):
            copts = copts + ["-include", "tools/bazel/%s.h" % precompiled]
            kwargs[private_deps] = kwargs.get(private_deps, []) + [Label("//tools/bazel:" + precompiled)]
        rule(name = name, copts = copts, **kwargs)

    return macro

cc_binary = _with_precompiled(native.cc_binary, "deps")
cc_library = _with_precompiled(native.cc_library, "implementation_deps")
cc_test = _with_precompiled(native.cc_test, "deps")
