"""go-ethereum's code over our module, linked statically as geth's releases and its image are."""

import pytest

from tests.drop_ins.commands import Command
from tests.drop_ins.conformance import blobs_done
from tests.drop_ins.go_modules import GO_ETH_KZG, Module
from tests.platforms.builds import ARM64, GCC_12, MUSL
from tests.service.server import Server


@pytest.fixture(scope="module")
def published():
    return Command([Module("pure", cgo=False).build("digest")]).run()


@pytest.mark.parametrize(
    ("emulator", "toolchain", "architecture"),
    [([], GCC_12, "amd64"), ([], MUSL, "amd64"), (["qemu-aarch64"], ARM64, "arm64")],
    ids=["glibc", "musl", "arm64"],
)
def test_it_gives_the_same_bytes_alone_and_from_the_service(
    published, emulator, toolchain, architecture
):
    module = Module("static", GO_ETH_KZG)
    flags = "-tags=osusergo,netgo", "-ldflags=-s -linkmode=external -extldflags=-static"
    module.go("build", *flags, "-o", "program", "./digest").run(
        CC=toolchain.cc,
        CXX=toolchain.cxx,
        GOARCH=architecture,
        CGO_CFLAGS="-O2 -D__BLST_PORTABLE__",
    )
    path = module.folder / "program"
    assert "INTERP" not in Command(["readelf", "--program-headers", path]).run()
    program = Command([*emulator, path])
    assert program.run() == published
    with Server("--metrics_listen=127.0.0.1:0") as server:
        assert program.run(FK20_SERVER=server.address, FK20_TIMEOUT="2m") == published
        assert blobs_done(server, "prove") == 4
