import shutil
import sys

import pytest

from tests.limits.capped import Capped
from tests.support.model_server import ModelServer
from tests.support.world import World


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("Only Linux can cap a process that is running.")
    world = World(tmp_path_factory.mktemp("capped").resolve())
    with ModelServer() as model:
        yield Capped(world, model)
    for client in world.clients:
        client.dispose()
    shutil.rmtree(world.root)  # pytest would keep the large files.


@pytest.fixture
def nod(capped):
    """A new session under the caps. After the test, it must still answer a prompt."""
    capped.begin()
    yield capped
    capped.end()
