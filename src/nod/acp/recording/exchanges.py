"""Sorts a recording into exchanges: a message of the client, and all that it led to.

A replay starts an exchange when the live client sends its message, so the client need not keep the
recorded order. What the client sent while a session was at work, such as a cancel, is also a step
of that work's exchange, at which the replay waits.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from nod.acp.recording.file import Line
from nod.acp.recording.json_walk import at, text_at
from nod.rpc.messages import Id, Notification, Request, Response, is_id

PROMPT = "session/prompt"
CANCEL_REQUEST = "$/cancel_request"


@dataclass(eq=False)
class Exchange:
    line: Line
    call: Request | Notification
    session: str | None
    response: Response | None
    parent: "Exchange | None" = None
    """The exchange that this one is a step of, and which has its response."""
    steps: "list[Line | Exchange]" = field(default_factory=list)

    @property
    def result(self) -> Any:
        return self.response and self.response.result

    @property
    def inner(self) -> "list[Exchange]":
        return [step for step in self.steps if isinstance(step, Exchange)]


def state_of(params: Any) -> str | None:
    """The state that a v2 update reports."""
    is_state = at(params, "update", "sessionUpdate") == "state_update"
    return text_at(params, "update", "state") if is_state else None


def read_exchanges(lines: Iterable[Line]) -> list[Exchange]:
    """In the order of the client's messages. Those that are steps of another are listed too."""
    lines = list(lines)
    sorter = _Sorter(_responses(lines))
    for line in lines:
        sorter.add(line)
    return sorter.exchanges


def _responses(lines: list[Line]) -> dict[Line, Response]:
    """By each request of the client, the agent's response. An id may be used again."""
    asked: dict[Id, Line] = {}
    found = {}
    for line in lines:
        match line.sender, line.message:
            case "client", Request(id_):
                asked[id_] = line
            case "agent", Response(id_) as response if id_ in asked:
                found[asked.pop(id_)] = response
    return found


def _is_v1_turn(exchange: Exchange) -> bool:
    """Whether it is work that lasts until its response."""
    is_prompt = exchange.call.method == PROMPT and exchange.session is not None
    return is_prompt and not at(exchange.result, "messageId")


class _Sorter:
    def __init__(self, responses: dict[Line, Response]) -> None:
        self.exchanges: list[Exchange] = []
        self._responses = responses
        self._latest: dict[str | None, Exchange] = {}
        """By session, and under None for the whole connection."""
        self._working: dict[str | None, Exchange] = {}
        self._unstarted: dict[str | None, Exchange] = {}
        """The v2 prompts whose work has not begun. Other requests may come in between."""
        self._roots: dict[str | None, str | None] = {}
        self._requests: dict[tuple[str, Id], Exchange] = {}
        """By sender and id, the exchange that has the response to a request."""

    def add(self, line: Line) -> None:
        message = line.message
        if isinstance(message, Response):
            self._add_response(line, message)
        elif line.sender == "client":
            self._add_call(line, message)
        elif owner := self._owner(line, message) or self._latest.get(None):
            owner.steps.append(line)
            self._follow(owner, message)

    def _add_response(self, line: Line, response: Response) -> None:
        asker = "agent" if line.sender == "client" else "client"
        if owner := self._requests.pop((asker, response.id), None):
            owner.steps.append(line)
            ends_work = response is owner.response and _is_v1_turn(owner)
            if ends_work and self._working.get(owner.session) is owner:
                del self._working[owner.session]

    def _add_call(self, line: Line, call: Request | Notification) -> None:
        response = self._responses.get(line)
        result = response and response.result
        session = text_at(call.params, "sessionId") or text_at(result, "sessionId")
        exchange = Exchange(line, call, session, response)
        self.exchanges.append(exchange)
        if isinstance(call, Notification) or self._root(call) in self._working:
            exchange.parent = self._owner(line, call)
        if exchange.parent:
            exchange.parent.steps.append(exchange)
        else:
            self._latest[None] = self._latest[session] = exchange
            if _is_v1_turn(exchange):
                self._working[session] = exchange
            elif call.method == PROMPT:
                self._unstarted[session] = exchange
        if isinstance(call, Request):
            self._requests["client", call.id] = exchange.parent or exchange

    def _follow(self, owner: Exchange, call: Request | Notification) -> None:
        """Note what a message of the agent starts or ends."""
        session = text_at(call.params, "sessionId")
        if isinstance(call, Request):
            self._requests["agent", call.id] = owner
        elif at(call.params, "update", "sessionUpdate") == "subagent_update":
            if child := text_at(call.params, "update", "sessionId"):
                self._roots[child] = self._root(call)
        elif session and session not in self._roots and (state := state_of(call.params)):
            if state == "idle":
                self._working.pop(session, None)
            else:
                self._working[session] = owner

    def _owner(self, line: Line, call: Request | Notification) -> Exchange | None:
        if call.method == CANCEL_REQUEST and is_id(id_ := at(call.params, "requestId")):
            return self._requests.get((line.sender, id_))
        session = self._root(call)
        if state_of(call.params) and session in self._unstarted:
            return self._unstarted.pop(session)
        return self._working.get(session) or self._latest.get(session) if session else None

    def _root(self, call: Request | Notification) -> str | None:
        session = text_at(call.params, "sessionId")
        return self._roots.get(session, session)
