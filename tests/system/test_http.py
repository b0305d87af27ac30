import pytest

from nod.system.http import new_httpx2_client
from nod.system.network import NetworkSetupError
from tests.support.network import clear_proxy_variables


async def test_the_client_for_mcp_follows_nods_proxy_rules(monkeypatch):
    clear_proxy_variables(monkeypatch)
    monkeypatch.setenv("HTTPS_PROXY", "ftp://proxy.invalid")
    with pytest.raises(NetworkSetupError, match="HTTPS_PROXY must look like"):
        new_httpx2_client("https://mcp.invalid")
    async with new_httpx2_client("https://localhost", headers={"x-key": "1"}) as client:
        assert client.headers["x-key"] == "1"
