"""Runs Python tests with the environment's interpreter."""

load("@env//:prefix.bzl", "PREFIX")

def pytest_test(name, srcs, data = [], env = {}, **kwargs):
    """Runs pytest on `srcs`, with the environment's programs on the PATH.

    The working directory holds `data` (helper modules and binaries) under their workspace paths.
    """
    native.sh_test(
        name = name,
        srcs = ["//tools/bazel:pytest.sh"],
        args = ["$(rootpath %s)" % src for src in srcs],
        data = srcs + data,
        env = env | {"CONDA_PREFIX": PREFIX},
        **kwargs
    )
