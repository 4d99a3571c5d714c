"""Nim links libfk20.a in place of c-kzg's C file, with the link-time optimisation of Nimbus."""

import os

import pytest

from tests.drop_ins.commands import HERE, SETUP, Command
from tests.drop_ins.conformance import check, every_place


@pytest.fixture(scope="module")
def runner(package, copy_out):
    project, compiler = copy_out(HERE / "nim", "nim"), os.environ["CC"]
    nimbus = "-d:release", "--mm:refc", "--threads:on", "--passC:-flto", "--passL:-flto"
    toolchain = f"--gcc.exe:{compiler}", f"--gcc.linkerexe:{compiler}", "--nimcache:objects"
    ours = f"--cincludes:{package}/include", f"--passL:{package}/lib/libfk20.a"
    Command(["nim", "c", "--hints:off", *nimbus, *toolchain, *ours, "runner.nim"], project).run()
    transport = {"FK20_TRANSPORT": f"{package}/lib/fk20/libfk20_grpc.so"}
    return Command([project / "runner", SETUP], variables=transport)


@every_place
def test_the_vectors(runner, start_server, place):
    check(runner, place, start_server)
