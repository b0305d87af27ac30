import gc
import os
import shutil
import ssl
import subprocess
import sys
import tracemalloc
from base64 import b64encode
from contextlib import aclosing

import anyio
import pytest

from nod.base.errors import TurnError
from nod.providers import Catalog, Connections, Request
from nod.system.network import proxy_for
from nod_protocol.settings import Settings
from tests.providers.streams import agent
from tests.support.model_server import Json, ModelServer, chunk
from tests.support.network import clear_proxy_variables, proxy_to, server_tls
from tests.support.world import call


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    clear_proxy_variables(monkeypatch)


@pytest.fixture
def sealed(world, tmp_path, monkeypatch):
    """A model server on TLS, whose certificate is for `localhost` and `model.test`."""
    tls, certificate = server_tls(tmp_path, "localhost", "model.test")
    server = ModelServer("Sealed.", "Again.")
    server._http.socket = tls.wrap_socket(server._http.socket, server_side=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setattr("nod.engine.retries.FIRST_WAIT_SECONDS", 0)
    with server:
        yield server


async def say(world, server, url, times=1):
    async with agent(world, server, "chat/m", base_url=url) as nod:
        session = await nod.new_session()
        return [(await session.prompt("go")).text for _ in range(times)]


async def test_a_certificate_is_held_against_the_name(world, sealed):
    url = sealed.base_url.replace("http:", "https:")

    assert await say(world, sealed, url.replace("127.0.0.1", "localhost")) == ["Sealed."]
    with pytest.raises(TurnError, match="PROVIDER_UNREACHABLE.*certificate"):
        await say(world, sealed, url)


async def test_plain_http_goes_to_the_proxy_with_its_password(world, server, monkeypatch):
    proxy = server.base_url.removesuffix("/v1").replace("//", "//ann:p%40ss@")
    monkeypatch.setenv("http_proxy", proxy)
    server.play("Proxied.")

    assert await say(world, server, "http://modèle.test/été 1/v1") == ["Proxied."]
    [request] = server.requests
    assert request.path == "http://xn--modle-6ra.test/%C3%A9t%C3%A9%201/v1/chat/completions"
    assert request.headers["host"] == "xn--modle-6ra.test"
    assert request.headers["proxy-authorization"] == f"Basic {b64encode(b'ann:p@ss').decode()}"


@pytest.mark.parametrize(
    ("variable", "scheme", "asked"),
    [
        ("HTTPS_PROXY", "", "CONNECT model.test:443"),
        ("all_proxy", "socks5h://", "SOCKS model.test"),
    ],
)
async def test_tls_goes_through_one_tunnel(world, sealed, monkeypatch, variable, scheme, asked):
    with proxy_to(sealed._http.server_address) as proxy:
        monkeypatch.setenv(variable, scheme + proxy.host)
        said = await say(world, sealed, "https://model.test/v1", times=2)

    assert said == ["Sealed.", "Again."]
    assert proxy.asked == [asked]


@pytest.mark.parametrize(
    ("url", "is_proxied"),
    [
        ("http://llm.example.com/", False),
        ("http://notexample.com/", True),
        ("http://10.1.2.3:8000/", False),
        ("http://11.1.2.3:8000/", True),
        ("http://[::1]:8000/", False),
        ("http://127.0.0.2/", False),
    ],
)
def test_no_proxy_takes_domains_and_ranges(monkeypatch, url, is_proxied):
    monkeypatch.setenv("HTTP_PROXY", "proxy.test:3128")
    monkeypatch.setenv("NO_PROXY", ".example.com, 10.0.0.0/8")

    assert proxy_for(url) == ("http://proxy.test:3128" if is_proxied else None)


def test_a_ca_in_the_systems_store_is_trusted(world, sealed, tmp_path):
    """Only this one process sees the changed store, in a mount namespace of its own."""
    unshare, store = ["unshare", "--mount", "--map-root-user"], ssl.get_default_verify_paths()
    if not (shutil.which("unshare") and os.path.isfile(store.openssl_cafile)):
        pytest.skip("this needs Linux with a CA file")
    if subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("this needs user namespaces")
    env = {name: value for name, value in world.env.items() if not name.startswith("SSL_CERT")}
    env |= {"NOD_BASE_URL": sealed.base_url.replace("http://127.0.0.1", "https://localhost")}
    script = 'mount --bind "$1" "$2" && exec "$3" -m nod ask --model m go'
    files = [tmp_path / "certificate.pem", store.openssl_cafile, sys.executable]

    run = subprocess.run(
        [*unshare, "sh", "-c", script, "-", *files],
        env=env,
        cwd=world.workspace,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )

    assert run.stdout.strip() == b"Sealed.", run.stderr


async def test_an_unknown_ca_is_refused_with_what_to_do(world, sealed, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(TurnError, match="certificate is not trusted.*SSL_CERT_FILE"):
        await say(world, sealed, sealed.base_url.replace("http://127.0.0.1", "https://localhost"))


async def test_a_key_in_the_url_stays_out_of_the_programs_log(world, server, caplog):
    caplog.set_level("DEBUG")
    server.play("Hi")

    assert await say(world, server, f"{server.base_url}?key=hush-hush") == ["Hi"]
    assert "send_request_headers" in caplog.text
    assert "hush-hush" not in caplog.text


@pytest.mark.parametrize(("host", "no_proxy"), [("127.0.0.1", ""), ("m.localhost", "m.localhost")])
async def test_this_machine_and_no_proxy_go_direct(world, server, monkeypatch, host, no_proxy):
    monkeypatch.setenv("ALL_PROXY", server.base_url.removesuffix("/v1"))
    monkeypatch.setenv("NO_PROXY", no_proxy)
    server.play("Direct.")

    await say(world, server, server.base_url.replace("127.0.0.1", host))
    assert server.requests[0].path == "/v1/chat/completions"


async def test_a_connection_that_the_server_closes_is_not_used_again(world, server):
    server.play(lambda _: Json(chunk("stop", content="Bye."), headers={"connection": "close"}))

    assert await say(world, server, server.base_url, times=2) == ["Bye.", "Bye."]
    assert len({each.port for each in server.requests}) == len(server.requests) == 2


async def test_the_bodies_of_earlier_requests_are_freed_without_the_collector(world, server):
    def double(request):
        request.raw = b""
        return call("double", number=1) if len(server.requests) <= 30 else "Done."

    server.play("Warm.")
    async with agent(world, server, "chat/m") as nod:
        await (session := await nod.new_session()).prompt("x" * 300_000)
        server.play(double)
        gc.disable()
        tracemalloc.start()
        try:
            await session.prompt("go")
            held = tracemalloc.get_traced_memory()[0]
        finally:
            tracemalloc.stop()
            gc.enable()

    assert held < 10 * 300_000


@pytest.mark.parametrize("value", ["http://ann:hush@[", "htp://ann:hush@localhost"])
@pytest.mark.parametrize(
    ("variable", "host"), [("HTTPS_PROXY", "model.test"), ("SSL_CERT_FILE", "localhost")]
)
async def test_a_broken_variable_is_named_without_its_password(
    world, sealed, monkeypatch, variable, host, value
):
    monkeypatch.setenv(variable, value)
    url = sealed.base_url.replace("http://127.0.0.1", f"https://{host}")
    with pytest.raises(TurnError, match=f"PROVIDER_UNREACHABLE.*{variable} must") as failure:
        await say(world, sealed, url)
    assert "hush" not in str(failure.value)


async def test_a_reader_that_falls_behind_holds_the_stream_back_and_loses_nothing(world, server):
    words = [f"{number:0999} " for number in range(3000)]
    server.play({"text": words})
    pieces = []

    async def show(delta):
        pieces.append(delta.text)
        await anyio.sleep(0.05)

    row = {"base_url": server.base_url, "key_variable": ""}
    async with aclosing(Connections()) as connections:
        catalog = Catalog(
            Settings.model_validate({"providers": {"own": row}}), None, {}, connections
        )
        await catalog.open("own/m").reply(Request(system="", messages=[]), show)

    assert "".join(pieces) == "".join(words)
    assert max(map(len, pieces)) < 350_000


async def test_a_refusal_whose_body_never_comes_keeps_its_status(world, server, monkeypatch, capfd):
    monkeypatch.setattr("nod.providers.transport.exchange._BODY_SECONDS", 0.1)
    server.play(Json(b"", 401, {"content-length": 9}))
    with pytest.raises(TurnError, match="PROVIDER_AUTH"):
        await say(world, server, server.base_url)
    assert capfd.readouterr().err == ""
