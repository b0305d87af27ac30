import gc
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
import tracemalloc
from base64 import b64encode
from contextlib import aclosing, suppress

import anyio
import pytest

from nod.errors import TurnError
from nod.providers import Catalog, Connections, Request
from nod_protocol.settings import Settings
from tests.providers.streams import agent
from tests.support.model_server import Json, ModelServer, chunk
from tests.support.world import call


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def sealed(world, tmp_path, monkeypatch):
    """A model server on TLS, whose certificate is for `localhost` and `model.test`."""
    if not shutil.which("openssl"):
        pytest.skip("openssl makes the certificate")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=t -addext"
    rest = ["subjectAltName=DNS:localhost,DNS:model.test", "-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), *rest], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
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


async def test_tls_goes_through_one_tunnel_of_the_proxy(world, sealed, monkeypatch):
    asked = []

    def pour(source, sink):
        with suppress(OSError):
            while data := source.recv(2**16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            asked.append(self.request.recv(2**16).split(b"\r\n")[0])
            with socket.create_connection(sealed._http.server_address) as far:
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                threading.Thread(target=pour, args=[far, self.request], daemon=True).start()
                pour(self.request, far)

    with socketserver.TCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("HTTPS_PROXY", f"127.0.0.1:{proxy.server_address[1]}")
        said = await say(world, sealed, "https://model.test/v1", times=2)

    assert said == ["Sealed.", "Again."]
    assert asked == [b"CONNECT model.test:443 HTTP/1.1"]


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
@pytest.mark.parametrize("variable", ["HTTPS_PROXY", "SSL_CERT_FILE"])
async def test_a_broken_variable_is_named_without_its_password(
    world, sealed, monkeypatch, variable, value
):
    monkeypatch.setenv(variable, value)
    url = sealed.base_url.replace("http://127.0.0.1", "https://m.localhost")
    with pytest.raises(TurnError, match="the proxy and certificate variables") as failure:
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
    assert max(map(len, pieces)) < 300_000


async def test_a_refusal_whose_body_never_comes_keeps_its_status(world, server, monkeypatch, capfd):
    monkeypatch.setattr("nod.providers.transfer._START_SECONDS", 0.1)
    server.play(Json(b"", 401, {"content-length": 9, "HTTP/x": "y"}))
    with pytest.raises(TurnError, match="PROVIDER_AUTH"):
        await say(world, server, server.base_url)
    assert capfd.readouterr().err == ""
