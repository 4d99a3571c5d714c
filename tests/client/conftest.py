import pytest

from tests.service.fake import FaultyServer
from tests.service.server import Server


@pytest.fixture(scope="session")
def server():
    with Server("--cell_sizes=64,32") as shared:
        yield shared


@pytest.fixture
def remote(server):
    return f"--server={server.address}"


@pytest.fixture(scope="session")
def fake():
    with FaultyServer() as server:
        yield f"--server={server.address}"


@pytest.fixture
def nowhere(tmp_path):
    """The flag for a server that is not there."""
    return f"--server=unix:{tmp_path.name}.absent"
