"""A C program that is linked by pkg-config's flags, or that opens the library itself."""

import os
import shlex
import shutil
from pathlib import Path

from tests.drop_ins.commands import HERE, SETUP, Command
from tests.drop_ins.conformance import check, every_place


def compile_runner(output, *flags, compiler=os.environ["CC"]):
    warnings = "-std=gnu11", "-O1", "-Wall", "-Wextra", "-Werror"
    Command([compiler, *warnings, HERE / "c/runner.c", "-o", output, *flags]).run()
    return output


def pkg_config(package, *flags, folder="lib"):
    return shlex.split(
        Command(["pkg-config", *flags, "fk20"]).run(PKG_CONFIG_PATH=f"{package}/{folder}")
    )


@every_place
def test_a_linked_program(package, start_server, tmp_path, place):
    runner = compile_runner(tmp_path / "runner", *pkg_config(package, "--cflags", "--libs"))
    assert "pkgconfig" not in Command(["patchelf", "--print-rpath", runner]).run()

    check(Command([runner, SETUP]), place, start_server)


def test_the_first_releases_pkg_config_path(package, start_server, tmp_path):
    flags = pkg_config(package, "--cflags", "--libs", folder="lib/pkgconfig")
    check(
        Command([compile_runner(tmp_path / "runner", *flags), SETUP]), "on a server", start_server
    )


def test_the_library_is_one_small_file_that_needs_only_the_c_library(
    package, start_server, tmp_path
):
    library = Path(shutil.copy(package / "lib/libfk20.so", tmp_path))
    assert library.stat().st_size < 6 << 20
    needed = set(Command(["patchelf", "--print-needed", library]).run().split())
    assert needed <= {
        "libc.so.6",
        "libm.so.6",
        "libdl.so.2",
        "libpthread.so.0",
        "ld-linux-x86-64.so.2",
    }
    runner = compile_runner(
        tmp_path / "runner", "-DBY_NAME", *pkg_config(package, "--cflags"), "-ldl"
    )
    check(Command([runner, SETUP, library]), "locally", start_server)


def test_the_systems_gcc_links_a_static_program(package, start_server, tmp_path):
    flags = "-static", *pkg_config(package, "--static", "--cflags", "--libs")
    runner = compile_runner(tmp_path / "runner", *flags, compiler="/usr/bin/gcc")
    assert b"ld-linux-x86-64.so.2\0" not in runner.read_bytes()[:4096]
    check(Command([runner, SETUP]), "locally", start_server)
