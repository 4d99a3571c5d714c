"""Real .NET, published with the flags of Nethermind's image and of its release."""

import os
import zipfile

import pytest

from tests.drop_ins.commands import HERE, SETUP, Command
from tests.drop_ins.conformance import check, converse, every_place

NUSPEC = """<package><metadata><id>Native</id><version>1.0.0</version><authors>fk20</authors>
<description>Has its library where Ckzg.Bindings has it.</description></metadata></package>"""
# It can load a setup and nothing more, so only a swap that has taken can pass.
STOCK = "void* load_trusted_setup_wrap() { return 0; } void free_trusted_setup_wrap() {}"


@pytest.fixture(scope="module")
def publish(copy_out):
    project = copy_out(HERE / "dotnet", "dotnet")
    Command([os.environ["CC"], "-shared", "-xc", "-", "-o", "stock.so"], project).run(STOCK)
    (project / "feed").mkdir()
    with zipfile.ZipFile(project / "feed/native.1.0.0.nupkg", "w") as package:
        package.writestr("Native.nuspec", NUSPEC)
        package.write(project / "stock.so", "runtimes/linux-x64/native/ckzg.so")

    def publish(folder, *flags):
        words = "dotnet", "publish", "--disable-build-servers", "--no-self-contained", "-o", folder
        Command([*words, *flags], project).run()
        return project / folder / "nethermind"

    return publish


def swap(package, folder):
    assert (folder / "ckzg.so").exists()
    Command(["cp", "-r", package / "lib/ckzg.so", package / "lib/fk20", folder]).run()


@pytest.fixture(scope="module")
def image(publish, package):
    program = publish("image", "-a", "x64")
    swap(package, program.parent)
    return Command([program, SETUP])


@pytest.fixture(scope="module")
def release(publish, package, tmp_path_factory):
    flags = "-p:PublishSingleFile=true", "-p:IncludeAllContentForSelfExtract=true"
    unpacked = tmp_path_factory.mktemp("unpacked")
    variables = {"DOTNET_BUNDLE_EXTRACT_BASE_DIR": str(unpacked)}
    program = Command([publish("release", "-r", "linux-x64", *flags), SETUP], variables=variables)
    assert "libfk20" not in converse(program, [])[1]
    [folder] = unpacked.glob("nethermind/*")
    swap(package, folder)
    return program


@every_place
def test_the_image(image, start_server, place):
    check(image, place, start_server)


def test_the_release(release, start_server):
    check(release, "with the server killed", start_server)
