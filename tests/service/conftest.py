import pytest

from tests.service.fake import FaultyServer
from tests.service.server import Server


@pytest.fixture(scope="session")
def server():
    """The shipped binary with every cell size, shared by the tests that only call it."""
    with Server("--cell_sizes=64,32,16", "--metrics_listen=127.0.0.1:0") as shared:
        yield shared


@pytest.fixture(scope="session")
def stub(server):
    return server.stub


@pytest.fixture(scope="session")
def fake():
    """A server on the fake engine with no limit changed, shared likewise."""
    with FaultyServer("--cell_sizes=64,16") as shared:
        yield shared
        shared.wait_until_idle()  # No call has leaked its slot or its memory.
