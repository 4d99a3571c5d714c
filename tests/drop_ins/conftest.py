import shutil
import subprocess
import sys

import pytest

from tests.drop_ins.commands import CACHE, CHECKOUT, HERE, VERSION, Command
from tests.service.server import Server


@pytest.fixture(scope="session")
def artifacts():
    """The folder with the archive, the jar and the wheel."""
    return CACHE / "dist"


@pytest.fixture(scope="session")
def package(artifacts):
    """The unpacked archive. Its place is fixed, since Go and Cargo build again when it moves."""
    name = f"fk20-{VERSION}-linux-x86_64"
    shutil.rmtree(CACHE / name, ignore_errors=True)
    subprocess.run(["tar", "-xf", artifacts / f"{name}.tar.xz", "-C", CACHE], check=True)

    return CACHE / name


@pytest.fixture(scope="session")
def start_server(package):
    flags = "--metrics_listen=127.0.0.1:0", "--self_check=off"
    return lambda: Server(*flags, binary=package / "bin/fk20d")


@pytest.fixture
def server(start_server):
    with start_server() as started:
        yield started


@pytest.fixture(scope="session")
def copy_out():
    """Copies a folder of the checkout to a fixed place outside it."""

    def copy_out(folder, name):
        shutil.rmtree(CACHE / name, ignore_errors=True)
        litter = shutil.ignore_patterns("node_modules", "target", "addon.node", "Cargo.lock")
        return shutil.copytree(folder, CACHE / name, ignore=litter)

    return copy_out


@pytest.fixture(scope="session")
def python(artifacts, tmp_path_factory):
    """That of a virtual environment with the wheel, and the published eth-account and grpcio."""
    folder = tmp_path_factory.mktemp("venv")
    [wheel] = artifacts.glob(f"fk20_ckzg-{VERSION}-*manylinux*x86_64.whl")
    Command([sys.executable, "-m", "venv", folder]).run()
    others = "eth-account==0.14.0", "grpcio", "pyinstaller==6.16.0"
    Command([folder / "bin/pip", "install", "--quiet", wheel, *others]).run()
    return folder / "bin/python"


@pytest.fixture(scope="session")
def npm_project(package, copy_out):
    """It has viem and ethers, and compiles the addon from the checkout, against the package."""
    folder = copy_out(HERE / "node", "node")
    flags = "--install-links", "--no-audit", "--no-fund", "--loglevel=error"
    Command(["npm", "install", *flags, CHECKOUT / "client/node"], folder).run(
        PKG_CONFIG_PATH=f"{package}/lib/pkgconfig"
    )
    return folder
