workspace(name = "fk20")

# Bazel's built-in packages load these three. The stand-ins keep it from downloading them.
[
    local_repository(
        name = name,
        path = "tools/bazel/" + name,
    )
    for name in [
        "bazel_skylib",
        "rules_cc",
        "rules_python",
    ]
]

load("//tools/bazel:environment.bzl", "blst_source", "conda_compiler", "conda_environment", "local_gpus")

conda_environment(
    name = "env",
    build_file = "//tools/bazel:environment.BUILD",
)

blst_source(
    name = "blst",
    build_file = "//tools/bazel:blst.BUILD",
)

conda_compiler(name = "compiler")

local_gpus(name = "gpus")

register_toolchains("//tools/bazel:cc_toolchain")

# Loading from @env here makes its advice the first thing that an inactive shell sees.
load("@env//:prefix.bzl", "PREFIX")  # @unused
