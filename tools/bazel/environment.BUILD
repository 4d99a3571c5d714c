# The libraries of environment.yml, as the repository @env.
load(":prefix.bzl", "ABSEIL_LIBRARIES", "PREFIX")

package(default_visibility = ["//visibility:public"])

# name: (headers, libraries, dependencies)
_PACKAGES = {
    "abseil": (
        ["absl/**"],
        ABSEIL_LIBRARIES,
        [],
    ),
    "archive": (
        ["archive*.h"],
        # Statically, since the shared library brings libxml2 and 35 MiB of ICU for other formats.
        [
            ":libarchive.a",
            "iconv",
            "lzma",
            "zstd",
        ],
        [],
    ),
    "cli11": (
        ["CLI/**"],
        [],
        [],
    ),
    "curl": (
        ["curl/**"],
        ["curl"],
        [],
    ),
    "grpc": (
        [
            "grpc/**",
            "grpc++/**",
            "grpcpp/**",
        ],
        [
            "grpc++",
            "grpc",
            "gpr",
        ],
        [":protobuf"],
    ),
    "gtest": (
        [
            "gmock/**",
            "gtest/**",
        ],
        [
            "gmock",
            "gtest",
        ],
        [],
    ),
    "gtest_main": (
        [],
        ["gmock_main"],
        [":gtest"],
    ),
    "json": (
        ["nlohmann/**"],
        [],
        [],
    ),
    "lzma": (
        [
            "lzma.h",
            "lzma/**",
        ],
        ["lzma"],
        [],
    ),
    "openssl": (
        ["openssl/**"],
        [
            "ssl",
            "crypto",
        ],
        [],
    ),
    "prometheus": (
        ["prometheus/**"],
        [
            "prometheus-cpp-pull",
            "prometheus-cpp-core",
        ],
        [],
    ),
    "protobuf": (
        [
            "google/**",
            "utf8_*.h",
        ],
        ["protobuf"],
        [":abseil"],
    ),
    "simdutf": (
        [
            "simdutf.h",
            "simdutf/**",
        ],
        ["simdutf"],
        [],
    ),
    "snappy": (
        ["snappy*.h"],
        ["snappy"],
        [],
    ),
    "zlib": (
        [
            "zconf.h",
            "zlib.h",
        ],
        ["z"],
        [],
    ),
    "zstd": (
        ["zstd*.h"],
        ["zstd"],
        [],
    ),
}

[
    cc_library(
        name = name,
        hdrs = glob(["include/" + pattern for pattern in headers]),
        linkopts = ["-Wl,--as-needed"] + ["-l" + library for library in libraries],
        deps = deps + [":prefix"],
    )
    for name, (headers, libraries, deps) in _PACKAGES.items()
]

alias(
    name = "blst",
    actual = "@blst",
)

cc_library(
    name = "prefix",
    includes = ["include"],
    linkopts = [
        "-L%s/lib" % PREFIX,
        "-Wl,-rpath,%s/lib" % PREFIX,
        "-pthread",
    ],
    visibility = ["//visibility:private"],
)

cc_library(
    name = "grpc_reflection",
    linkopts = ["-Wl,--push-state,--no-as-needed,-lgrpc++_reflection,--pop-state"],
    deps = [":grpc"],
)

cc_library(
    name = "spdlog",
    hdrs = glob([
        "include/fmt/**",
        "include/spdlog/**",
    ]),
    defines = [
        "SPDLOG_COMPILED_LIB",
        "SPDLOG_FMT_EXTERNAL",
        "SPDLOG_SHARED_LIB",
    ],
    linkopts = [
        "-lspdlog",
        "-lfmt",
    ],
    deps = [":prefix"],
)

cc_library(
    name = "jni",
    hdrs = glob(["jni_include/**/jni*.h"]),
    includes = [
        "jni_include",
        "jni_include/linux",
    ],
    deps = [":prefix"],
)

# Linked statically, so that a binary starts on a machine with no driver.
cc_library(
    name = "cudart",
    hdrs = glob(
        ["cuda_include/**"],
        exclude = ["cuda_include/cccl/**"],
    ),
    includes = ["cuda_include"],
    linkopts = [
        "-lcudart_static",
        "-ldl",
        "-lrt",
    ],
    deps = [":prefix"],
)
