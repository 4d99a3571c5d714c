"""The core's libraries, which may depend on each other, on blst, and on nothing else."""

def core_library(name, srcs = [], hdrs = [], deps = [], **kwargs):
    """A cc_library. Beside it, NAME_source has its files and those of its `deps`, for libfk20.cc."""
    native.cc_library(name = name, srcs = srcs, hdrs = hdrs, deps = deps + ["@blst"], **kwargs)
    labels = [native.package_relative_label(dep) for dep in deps]
    native.filegroup(
        name = name + "_source",
        srcs = srcs + hdrs + [label.same_package_label(label.name + "_source") for label in labels],
        visibility = ["//:__subpackages__"],
    )
