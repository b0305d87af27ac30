"""`nod serve` under the caps, with clients that send too much or open too much."""

import itertools
import socket
from contextlib import ExitStack, suppress

import httpx
import pytest
from websockets import ConnectionClosed, InvalidStatus

from tests.limits.capped import MIB, cap
from tests.support.client import PATIENCE, Failed
from tests.support.serve import Served, bearer


@pytest.fixture
def server(world):
    """After the test, a client that was there before it must still be answered."""
    world.script("Still here.")
    with Served(world, "--max-connections=8", "--max-user-sessions=8") as served:
        cap(served.process.pid)
        served.first = served.session()
        yield served
        assert (served.first.prompt(), served.first.text()) == ("end_turn", "Still here.")


def test_a_message_without_end_is_refused_on_either_transport(server):
    pieces = itertools.repeat(b" " * MIB, 1024)
    headers = bearer() | {"content-type": "application/json"}
    with socket.create_connection((httpx.URL(server.url).host, httpx.URL(server.url).port)) as raw:
        lines = [f"{name}: {value}" for name, value in headers.items()]
        head = ["POST /acp HTTP/1.1", "host: a", f"content-length: {1024 * MIB}", *lines, "", ""]
        raw.sendall("\r\n".join(head).encode() + b"".join(itertools.islice(pieces, 9)))
        assert raw.recv(12) == b"HTTP/1.1 413"
    client = server.connect("ws").socket
    with suppress(ConnectionClosed):
        client.send(pieces, text=True)
    assert len(list(pieces)) > 900  # The socket closed long before their end.


def test_sessions_connections_and_sockets_with_no_token_are_limited(server):
    client = server.connect()
    for _ in range(7):
        client.new()
    with pytest.raises(Failed) as refused:
        client.new()
    assert refused.value.code == -32600
    for _ in range(6):
        server.connect()
    with pytest.raises(InvalidStatus, match="503"):
        server.connect()
    with ExitStack() as stack:
        address = httpx.URL(server.url).host, httpx.URL(server.url).port
        silent = [
            stack.enter_context(socket.create_connection(address, PATIENCE)) for _ in range(100)
        ]
        assert silent[0].recv(1) == b""
