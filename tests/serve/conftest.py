import pytest

from tests.support.model_server import ModelServer
from tests.support.serve import Served
from tests.support.world import World


def pytest_generate_tests(metafunc):
    if "server" in metafunc.fixturenames and hasattr(metafunc.module, "STORES"):
        metafunc.parametrize("server", metafunc.module.STORES, indirect=True)


@pytest.fixture(scope="module")
def server(request, tmp_path_factory):
    """One server for a file's tests, with its `.world` and `.model`. See `FLAGS` and `STORES`."""
    world = World(tmp_path_factory.mktemp("served").resolve())
    if getattr(request, "param", None) == "postgres":
        (cluster := request.getfixturevalue("cluster")).start()
        world.env["NOD_STORE"] = cluster.new_database()
    with ModelServer() as model:
        world.env |= model.env
        flags = getattr(request.module, "FLAGS", ())
        with Served(world, *(flags(world) if callable(flags) else flags)) as served:
            served.world, served.model = world, model
            yield served
        assert "Traceback" not in served.log.read_text()
        for client in world.clients:
            client.dispose()
