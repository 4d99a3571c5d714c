"""A C program that is linked by pkg-config's flags, and the calls of Nethermind's binding."""

import os
import shlex
import shutil

from tests.drop_ins.commands import HERE, SETUP, Command
from tests.drop_ins.conformance import check, every_place


def compile_runner(output, *flags):
    warnings = "-std=gnu11", "-O1", "-Wall", "-Wextra", "-Werror"
    Command([os.environ["CC"], *warnings, HERE / "c/runner.c", "-o", output, *flags]).run()
    return output


def pkg_config(*flags):
    return shlex.split(Command(["pkg-config", *flags, "fk20"]).run())


@every_place
def test_a_linked_program(package, start_server, tmp_path, place):
    runner = compile_runner(tmp_path / "runner", *pkg_config("--cflags", "--libs"))
    check(Command([runner, SETUP]), place, start_server)


@every_place
def test_nethermind(package, start_server, tmp_path, place):
    native = tmp_path / "runtimes/linux-x64/native"
    shutil.copytree(package / "lib/fk20", native / "fk20")
    shutil.copy(package / "lib/ckzg.so", native)
    runner = compile_runner(tmp_path / "runner", "-DAS_DOTNET", *pkg_config("--cflags"), "-ldl")
    check(Command([runner, SETUP, native / "ckzg.so"]), place, start_server)
