import pytest

from nod.system.httpx2_client import new_httpx2_client
from nod.system.network import NetworkSetupError
from tests.support.network import clear_proxy_variables


async def test_the_client_for_mcp_follows_nods_proxy_rules(monkeypatch):
    clear_proxy_variables(monkeypatch)
    monkeypatch.setenv("HTTPS_PROXY", "ftp://proxy.invalid")
    async with new_httpx2_client() as client:
        with pytest.raises(NetworkSetupError, match="HTTPS_PROXY must look like"):
            await client.get("https://mcp.invalid")
