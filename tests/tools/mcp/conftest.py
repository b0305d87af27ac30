from contextlib import ExitStack, closing

import pytest

from tests.support.client import PATIENCE
from tests.tools.mcp.remote import Remote


@pytest.fixture(autouse=True)
def _patient(world, monkeypatch):
    """A loaded machine must not make a server count as slow."""
    monkeypatch.setenv("NOD_MCP_WAIT", str(PATIENCE))
    world.env["NOD_MCP_WAIT"] = str(PATIENCE)


@pytest.fixture
def remote():
    """Makes a `Remote`, which is down until its `up`."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(closing(Remote(**options)))
