"""A real HTTP/1.1 server on loopback that plays a model, and records what it is sent.

    with ModelServer(call("read", path="a.txt"), "Done.").serving(world) as server:
        world.session().prompt()
        assert server.requests[1].body["messages"][-1]["role"] == "tool"

A step is one of `tests.support.world.replies` (a text, a `call`, a list of calls, or a dictionary
with `text`, `reasoning`, `calls`, and here also `usage` and `finish`), an `HttpError`, a `Json`, or
`Events`. A text may be a list of pieces, among which a `threading.Event` holds the stream open
until it is set. One function in place of the steps is asked for the step of each request.

A GET takes no step: it is answered from `pages`, by its path, or with 404, and is kept in `probes`.
So is a POST to a path in `pages`. A page is a `Json`, or a function from the request to one.
"""

import itertools
import json
import os
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

from tests.support.world import replies

MODEL = "test-model"
HANG_UP = object()
"""Among events: drop the connection in the middle of the body."""


@dataclass
class Received:
    path: str
    headers: dict
    """With names in lower case."""
    raw: bytes
    port: int
    """The client's, which tells its connections apart."""

    @cached_property
    def body(self):
        return json.loads(self.raw)


@dataclass
class Json:
    """A whole response. Bytes are sent as they are."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def HttpError(status, message="It failed.", code=None, headers=None):
    return Json({"error": {"message": message, "code": code}}, status, headers or {})


@dataclass
class Events:
    """A stream, of any iterable: JSON values, "[DONE]", raw bytes, holds and `HANG_UP`."""

    events: object


def chunk(finish=None, **delta):
    """One event of chat completions."""
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


class ModelServer:
    def __init__(self, *steps):
        self.requests = []
        self.probes = []
        self.pages = {}
        self._ids = itertools.count(1)
        self._closing = threading.Event()
        self._arrival = threading.Condition()
        self.play(*steps)
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self.base_url = f"http://127.0.0.1:{self._http.server_port}/v1"
        self.env = {"NOD_BASE_URL": self.base_url, "NOD_MODEL": MODEL}

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exc_info):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    @contextmanager
    def serving(self, world):
        """Run, as the model of the world's processes and of its agents in this process."""
        world.env |= self.env
        with self, mock.patch.dict(os.environ, self.env):
            yield self

    def play(self, *steps):
        """Replace the steps that are left."""
        left = iter(steps)
        spent = HttpError(418, "The test's model server has no more replies.")
        is_function = len(steps) == 1 and callable(steps[0])
        self._step_for = steps[0] if is_function else lambda request: next(left, spent)

    def wait_for_requests(self, count):
        with self._arrival:
            assert self._arrival.wait_for(lambda: len(self.requests) >= count, timeout=60)

    def _answer(self, request, method):
        if method == "GET" or request.path in self.pages:
            self.probes.append(request)
            page = self.pages.get(request.path, HttpError(404, "There is no such page."))
            return page(request) if callable(page) else page
        with self._arrival:
            self.requests.append(request)
            self._arrival.notify_all()
        step = self._step_for(request)
        if isinstance(step, Json | Events):
            return step
        return Events(self._chat_events(*replies(step)))

    def _chat_events(self, reply):
        for name, key in (("reasoning", "reasoning_content"), ("text", "content")):
            pieces = reply.get(name, [])
            for piece in [pieces] if isinstance(pieces, str) else pieces:
                yield chunk(**{key: piece}) if isinstance(piece, str) else piece
        for index, call in enumerate(calls := reply.get("calls", [])):
            given = call.get("arguments", {})
            arguments = given if isinstance(given, str) else json.dumps(given)
            id_ = call.get("id", f"call_{next(self._ids)}")
            function = {"name": call["name"], "arguments": arguments[:1]}
            yield chunk(tool_calls=[{"index": index, "id": id_, "function": function}])
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": arguments[1:]}}])
        yield chunk(reply.get("finish", "tool_calls" if calls else "stop"))
        usage = reply.get("usage", {"prompt_tokens": 10, "completion_tokens": 2})
        yield {"choices": [], "usage": usage}
        yield "[DONE]"


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *args):
        pass

    def do_POST(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        raw = self.rfile.read(size := int(headers.get("content-length", 0)))
        if len(raw) < size:
            raise ConnectionResetError("The client died in mid-request.")
        answer = self.server.model._answer(
            Received(self.path, headers, raw, self.client_address[1]), self.command
        )
        if isinstance(answer, Events):
            self._begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
            self._stream(answer.events)
        else:
            body = (
                answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
            )
            plain = {"content-type": "application/json", "content-length": len(body)}
            self._begin(answer.status, plain | answer.headers)
            self.wfile.write(body)

    do_GET = do_POST

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _stream(self, events):
        for event in events:
            if isinstance(event, threading.Event):
                while not event.wait(0.05) and not self.server.model._closing.is_set():
                    pass
            elif event is HANG_UP:
                self.close_connection = True
                return
            else:
                self.wfile.write(framed(event))
        self.wfile.write(b"0\r\n\r\n")


@dataclass
class Together:
    """Among events: several HTTP chunks in one write."""

    events: list


def framed(event):
    if isinstance(event, Together):
        return b"".join(map(framed, event.events))
    if not isinstance(event, bytes):
        event = f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(event), event)
