"""A real `nod serve` on a free port of loopback, and raw clients that share no code with it.

with Served(world) as server:
    client = server.session()  # Over a WebSocket, with the methods of `Client`.
    client.prompt()
"""

import itertools
import json
import queue
import signal
import socket
import subprocess
import threading
import time
from collections import defaultdict
from contextlib import suppress

import httpx
import psutil
from websockets import ConnectionClosed
from websockets.sync.client import connect

from tests.acp.server.v2.client import ClientV2, Shown
from tests.support.client import NOD, PATIENCE, Client

TOKEN = "the-operators-0123456789abcdef"


def bearer(token=TOKEN):
    return {"Authorization": f"Bearer {token}"}


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never came to be."
        time.sleep(0.02)
    return result


def recorded_stop_reason(world, session):
    """Once it is in the record."""
    eventually(
        lambda: b'"turn/end"' in world.record_path(session).read_bytes().rpartition(b"\n")[0]
    )
    return world.record(session, "turn/end")[0]["stop_reason"]


class Endpoint:
    def __init__(self, url, cwd):
        self.url, self.cwd, self.clients = url, cwd, []

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        for client in self.clients:
            client.drop()

    def connect(self, transport="ws", token=TOKEN, cwd=None, **capabilities):
        self.clients.append(client := TRANSPORTS[transport](self.url, token, cwd or self.cwd))
        client.initialize(**capabilities)
        return client

    def session(self, *args, **options):
        client = self.connect(*args, **options)
        client.new()
        return client


class Served(Endpoint):
    def __init__(self, world, *args, env=None, listen="127.0.0.1:0"):
        self.printed = []
        self.log = world.root / f"serve-{id(self)}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*NOD, "serve", "--listen", listen, *map(str, args)],
                cwd=world.workspace,
                env=world.env | {"NOD_SERVE_TOKEN": TOKEN} | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        for line in self.process.stdout:
            self.printed.append(line.strip())
            if line.startswith("Listening on "):
                super().__init__(line.split()[-1], world.workspace)
                return
        self.kill()
        raise RuntimeError(self.log.read_text())

    def __exit__(self, *exc_info):
        super().__exit__()
        try:
            self.process.terminate()
            self.process.send_signal(signal.SIGINT)  # A second signal ends the grace period.
            self.process.wait(PATIENCE)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def holds(self, session):
        """Whether the session's file is open."""
        return any(session in each.path for each in psutil.Process(self.process.pid).open_files())


class _RemoteClient(Client):
    def __init__(self, cwd):
        self.cwd, self.seen, self.session = cwd, [], None
        outcome = {"outcome": "selected", "optionId": "allow"}
        self.handlers = {"session/request_permission": lambda params: {"outcome": outcome}}
        self.reading = threading.Event()
        self.reading.set()
        self._ids, self._methods, self._lines = itertools.count(1), {}, queue.SimpleQueue()

    def drop(self):
        """With no goodbye."""
        self.reading.set()
        for each in self.sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self.close()

    def next(self):
        try:
            return super().next()
        except AttributeError as error:  # At the end, `Client` looks for its process.
            if error.name != "process":
                raise
            raise EOFError from None


class WebSocketClient(_RemoteClient):
    def __init__(self, url, token, cwd, **options):
        super().__init__(cwd)
        usual = {"additional_headers": bearer(token), "max_size": None, "open_timeout": PATIENCE}
        opening = connect(
            url.replace("http", "ws", 1), proxy=None, compression=None, **usual | options
        )
        self.socket = opening.__enter__()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with suppress(ConnectionClosed):
            for message in self.socket:
                self._lines.put(message.encode() + b"\n")
                self.reading.wait()
        self._lines.put(b"")

    def write(self, data):
        for line in data.splitlines():
            self.socket.send(line, text=True)

    @property
    def sockets(self):
        return [self.socket.socket]

    def hang_up(self):
        self.socket.close()

    close = hang_up


class HttpClient(_RemoteClient):
    """It opens a session's stream when it first sends a message about that session."""

    def __init__(self, url, token, cwd):
        super().__init__(cwd)
        self.url, self.streams, self.came_on = url, {}, []
        self.http = httpx.Client(headers=bearer(token), timeout=PATIENCE)

    def write(self, data):
        for message in map(json.loads, data.splitlines()):
            if session := message.get("params", {}).get("sessionId"):
                self.listen(session)
            response = self.http.post(self.url, json=message).raise_for_status()
            if response.status_code == 200:
                self.http.headers["Acp-Connection-Id"] = response.headers["Acp-Connection-Id"]
                self._lines.put(response.content + b"\n")
                self.listen(None)

    def listen(self, session):
        if session not in self.streams:
            headers = {"Accept": "text/event-stream"}
            headers |= {"Acp-Session-Id": session} if session else {}
            request = self.http.build_request("GET", self.url, headers=headers)
            self.streams[session] = self.http.send(request, stream=True).raise_for_status()
            threading.Thread(target=self._read, args=[session], daemon=True).start()

    def _read(self, session):
        rest = b""
        with suppress(httpx.HTTPError, httpx.StreamError):
            for chunk in self.streams[session].iter_bytes():
                *lines, rest = (rest + chunk).split(b"\n")
                for data in (line[6:] for line in lines if line.startswith(b"data: ")):
                    self.came_on.append((session, json.loads(data)))
                    self._lines.put(data + b"\n")
                self.reading.wait()
        if session is None:
            self._lines.put(b"")

    def hang_up(self):
        self.http.delete(self.url).raise_for_status()

    @property
    def sockets(self):
        streams = (each.extensions["network_stream"] for each in self.streams.values())
        return [each.get_extra_info("socket") for each in streams]

    def close(self):
        self.http.close()


class WebSocketClientV2(WebSocketClient, ClientV2):
    def __init__(self, *args):
        super().__init__(*args)
        self.sessions = defaultdict(Shown)


TRANSPORTS = {"ws": WebSocketClient, "http": HttpClient, "v2": WebSocketClientV2}
