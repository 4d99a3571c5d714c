# blst, as the repository @blst. Like geth's, it chooses its instructions at run time.
cc_library(
    name = "headers",
    hdrs = glob(["bindings/*.h"]),
    strip_include_prefix = "bindings",
)

cc_library(
    name = "blst",
    srcs = [
        "build/assembly.S",
        "src/server.c",
    ],
    copts = [
        "-fno-builtin",
        "-fno-sanitize=all",
        "-fvisibility=hidden",
        "-O2",
        "-w",
    ],
    local_defines = ["__BLST_PORTABLE__"],
    textual_hdrs = glob([
        "build/elf/*.s",
        "src/*.c",
        "src/*.h",
    ]),
    visibility = ["//visibility:public"],
    deps = [":headers"],
)
