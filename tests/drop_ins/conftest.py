import shutil
import subprocess

import pytest

from tests.drop_ins.commands import CACHE, VERSION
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
        litter = shutil.ignore_patterns("node_modules", "target", "*.node", "Cargo.lock")
        return shutil.copytree(folder, CACHE / name, ignore=litter)

    return copy_out
