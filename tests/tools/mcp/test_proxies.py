import json

from tests.support.model_server import HttpError, ModelServer
from tests.support.network import proxy_to


def test_a_remote_server_is_reached_by_proxy_and_one_on_this_machine_is_not(world):
    server = ModelServer(lambda _: HttpError(400))
    with server, proxy_to(server._http.server_address) as proxy:
        world.env["HTTP_PROXY"] = proxy.host
        urls = {"far": "http://tools.test/far", "near": f"{server.base_url}/near"}
        servers = {name: {"type": "http", "url": url} for name, url in urls.items()}
        world.home.mkdir()
        (world.home / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
        world.run("doctor")

    assert set(proxy.asked) == {"POST http://tools.test/far", "GET http://tools.test/far"}
    assert "/v1/near" in [each.path for each in server.requests]
