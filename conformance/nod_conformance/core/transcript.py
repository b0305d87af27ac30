"""The exact lines of one connection, and accessors that tolerate malformed JSON."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from importlib import import_module
from typing import Any, Literal

from nod_protocol.calling import Method

Json = dict[str, Any]
Sender = Literal["client", "agent", "kit"]


class Note(StrEnum):
    """Lines that the kit adds to a transcript, for events that are not messages."""

    CLOSED = "The client closed the connection."
    STILL_CONNECTED = "The client stayed, and the kit stopped waiting."
    INTERRUPTED = "The kit sent the client SIGINT, as Ctrl-C does."
    FLOODED = "The client sends lines without end, and the kit stopped reading."
    AGENT_EXITED = "The agent exited with code 1."


def dig(value: Any, path: str) -> Any:
    """The value at a dotted path, or None."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def advertises(capabilities: Any, path: str) -> bool:
    value = dig(capabilities, path)
    return value is True or isinstance(value, dict)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def methods_of(protocol: int) -> dict[str, Method[Any, Any]]:
    methods: dict[str, Method[Any, Any]] = import_module(f"nod_protocol.acp.v{protocol}").METHODS
    return methods


def parse_number(text: str) -> int | float:
    """Parse `1.0` as an integer, since JSON Schema counts it as one."""
    return int(value) if (value := float(text)).is_integer() else value


def decode(raw: bytes) -> Json:
    """The JSON-RPC message in `raw`, or `{}`. Bad UTF-8 and a byte-order mark are tolerated."""
    try:
        body = json.loads(raw.decode("utf-8-sig", "replace"), parse_float=parse_number)
    except (ValueError, RecursionError):
        return {}
    if not isinstance(body, dict):
        return {}
    is_message = isinstance(body.get("method"), str) or body.keys() & {"id", "result", "error"}
    return body if is_message else {}


@dataclass
class Line:
    """The guided mode stores these fields on disk, so their names must not change."""

    number: int
    sender: Sender
    raw: bytes
    scenario: str
    answers: int | None = None
    """The number of the request that this responds to."""
    ended: bool = True
    """Whether a newline followed it."""

    @cached_property
    def body(self) -> Json:
        return decode(self.raw)

    @property
    def method(self) -> str:
        method = self.body.get("method")
        return method if isinstance(method, str) else ""

    @property
    def params(self) -> Json:
        params = self.body.get("params")
        return params if isinstance(params, dict) else {}

    @property
    def result(self) -> Json:
        result = self.body.get("result")
        return result if isinstance(result, dict) else {}

    @property
    def session_id(self) -> str:
        return str(self.params.get("sessionId"))

    @property
    def is_request(self) -> bool:
        return bool(self.method) and "id" in self.body

    @property
    def is_response(self) -> bool:
        return bool(self.body) and not self.method

    @property
    def is_error(self) -> bool:
        return self.body.get("error") is not None

    @property
    def code(self) -> Any:
        return dig(self.body, "error.code")


@dataclass
class Transcript:
    lines: list[Line] = field(default_factory=list)
    protocol: int = 1
    """The version that the client is graded in."""

    @property
    def methods(self) -> dict[str, Method[Any, Any]]:
        return methods_of(self.protocol)

    def client_lines(self) -> list[Line]:
        return [line for line in self.lines if line.sender == "client"]

    def calls(self, *methods: str) -> list[Line]:
        """The client's requests and notifications: all, or those of `methods`."""
        calls = [line for line in self.client_lines() if line.method]
        return [line for line in calls if line.method in methods] if methods else calls

    def requests(self) -> list[Line]:
        return [call for call in self.calls() if call.is_request]

    def responses(self) -> list[tuple[Line, Line]]:
        """The client's responses, each as a pair of the agent's request and the response."""
        return [(self.lines[e.answers], e) for e in self.client_lines() if e.answers is not None]

    def response_to(self, request: Line) -> Line | None:
        later = (self.lines[n] for n in range(request.number, len(self.lines)))
        return next((line for line in later if line.answers == request.number), None)

    def exchanges(self, *methods: str) -> list[tuple[Line, Line]]:
        """The client's requests that the agent has answered, each with its answer."""
        return [(call, reply) for call in self.calls(*methods) if (reply := self.response_to(call))]

    def find_note(self, note: Note) -> Line | None:
        notes = (line for line in self.lines if line.sender == "kit")
        return next((line for line in notes if line.raw == note.encode()), None)

    def handshake(self) -> tuple[Line, Line] | None:
        return next(iter(self.exchanges("initialize")), None)

    def initialize_param(self, path: str) -> Any:
        """A value from the client's `initialize`."""
        return next((dig(call.params, path) for call in self.calls("initialize")), None)

    def client_supports(self, path: str) -> bool:
        return advertises(self.client_capabilities(), path)

    def client_capabilities(self) -> Any:
        return self.initialize_param("clientCapabilities" if self.protocol == 1 else "capabilities")

    def agent_capabilities(self) -> Json:
        key = "agentCapabilities" if self.protocol == 1 else "capabilities"
        return handshake[1].result.get(key, {}) if (handshake := self.handshake()) else {}

    def client_info(self) -> Any:
        return self.initialize_param("clientInfo" if self.protocol == 1 else "info")
