import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.postgres import cluster, postgres_url  # noqa: F401
from tests.support.world import World

settings.register_profile(
    "nod", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("nod")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def world(tmp_path, monkeypatch):
    """A scratch workspace and home. Neither this process nor its children see the real ones."""
    world = World(tmp_path.resolve())
    for name in list(os.environ):
        if name.startswith(("NOD_", "OLLAMA_")) or name.endswith(("_API_KEY", "_BASE_URL")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(world.user_home))
    yield world
    for client in world.clients:
        client.dispose()
