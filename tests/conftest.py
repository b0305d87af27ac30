import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.postgres import cluster, postgres_url  # noqa: F401
from tests.support.world import World

settings.register_profile(
    "nod", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("nod")


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(config, items):
    lines = Path(__file__).with_name("slow.txt").read_text().splitlines()
    suites = tuple(line for line in lines if line and not line.startswith("#"))
    if gone := [suite for suite in suites if not (config.rootpath / suite).exists()]:
        raise pytest.UsageError(f"tests/slow.txt names what does not exist: {', '.join(gone)}")
    for item in items:
        if item.nodeid.startswith(suites):
            item.add_marker("slow")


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
