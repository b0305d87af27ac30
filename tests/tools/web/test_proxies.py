"""The proxy leads only to the test's own site, and names are looked up in `dns`."""

import socket

import pytest

from tests.support.network import clear_proxy_variables, proxy_to, server_tls


@pytest.fixture
def dns(monkeypatch):
    known = {}

    async def resolve(host, port):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [known[host]]

    monkeypatch.setattr("nod.tools.web.guard.resolve", resolve)
    return known


@pytest.fixture
def proxy(serve, dns, tmp_path, monkeypatch):
    tls, certificate = server_tls(tmp_path, "docs.test", "wiki", "wiki.internal")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    site = serve(tls)
    site.page("/", "Proxied.", "text/plain")
    clear_proxy_variables(monkeypatch)
    with proxy_to(site.server_address) as proxy:
        proxy.site = site
        monkeypatch.setenv("HTTPS_PROXY", f"http://{proxy.host}")
        monkeypatch.setenv("HTTP_PROXY", f"http://{proxy.host}")
        yield proxy


@pytest.mark.parametrize("scheme", ["https", "http"])
async def test_a_name_that_only_the_proxy_knows_is_fetched_over_tls(use, proxy, scheme):
    text = await use("web_fetch", {}, url=f"{scheme}://docs.test/")

    assert text == "Fetched https://docs.test/\n\nProxied."
    assert proxy.asked == ["CONNECT docs.test:443"]


async def test_a_name_that_the_proxy_leads_elsewhere_gets_no_request(use, proxy):
    text = await use("web_fetch", {}, url="http://rebound.test/")

    assert "certificate is not trusted" in text
    assert proxy.site.requests == []


@pytest.mark.parametrize("host", ["docs.test", "wiki", "wiki.internal", "127.0.0.1"])
async def test_a_private_host_is_refused_before_the_proxy_hears_of_it(use, proxy, dns, host):
    dns["docs.test"] = dns["127.0.0.1"] = "127.0.0.1"
    url = f"https://{host}:{proxy.site.server_port}/"

    refusal = "is a private address" if host in dns else "is not a public address"
    assert refusal in await use("web_fetch", {}, url=url)
    assert proxy.asked == proxy.site.requests == []


async def test_a_redirect_to_a_private_host_is_refused(use, proxy):
    proxy.site.redirect("/moved", "https://wiki.internal/")

    assert "is not a public address" in await use("web_fetch", {}, url="https://docs.test/moved")
    assert proxy.asked == ["CONNECT docs.test:443"]


async def test_a_listed_host_goes_direct_if_private_and_may_be_plain(use, site, dns, monkeypatch):
    site.page("/", "Plain.", "text/plain")
    dns["dev.test"] = "127.0.0.1"
    clear_proxy_variables(monkeypatch)
    with proxy_to(site.server_address) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.host)
        for name in ("dev.test", "old.test"):
            url = f"http://{name}:{site.server_port}/"
            assert (await use("web_fetch", {"allow_hosts": [name]}, url=url)).endswith("Plain.")

    assert proxy.asked == [f"GET {url}"]


async def test_a_search_goes_through_the_proxy_with_its_password(use, proxy):
    proxy.site.page("/search", '{"results": []}', "application/json")
    search = {"backend": "searxng", "base_url": "https://ann:p%40ss@docs.test"}

    assert "No results" in await use("web_search", {"search": search}, query="q")
    assert proxy.asked == ["CONNECT docs.test:443"]
    assert proxy.site.requests[0].headers["Authorization"] == "Basic YW5uOnBAc3M="
