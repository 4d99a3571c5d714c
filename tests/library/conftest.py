import os

import pytest

from tests.library.abi import Kzg
from tests.service.fake import FAULTY_FK20D, FaultyServer


@pytest.fixture
def load(monkeypatch):
    """Loads libfk20 with the given FK20_ variables, and no others."""

    def load(**settings):
        for name in [name for name in os.environ if name.startswith("FK20_")]:
            if not name.startswith("FK20_TEST") and name != "FK20_VECTORS":
                monkeypatch.delenv(name)
        for name, value in ({"table_mib": 32} | settings).items():
            monkeypatch.setenv(f"FK20_{name.upper()}", str(value))
        loaded.append(Kzg())
        return loaded[-1]

    loaded = []
    yield load
    load()  # The library keeps the latest settings, and their probes would go on.
    for kzg in loaded:
        kzg.library.free_trusted_setup(kzg.settings)


@pytest.fixture(scope="session")
def shared_server():
    with FaultyServer(binary=FAULTY_FK20D) as server:
        yield server


@pytest.fixture
def server(shared_server):
    """One with a real engine."""
    yield shared_server
    shared_server.resume()
