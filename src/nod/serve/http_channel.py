"""A connection over streamable HTTP, and the event stream that each message belongs on.

A client keeps the order of one stream only, so all that must stay in order shares one: a session's
updates, its children's, its questions and the responses to its requests.
"""

from typing import Any

import anyio
from starlette.exceptions import HTTPException

from nod.base import json_text
from nod.base.notifier import Notifier
from nod.rpc.messages import Id, Message, Request, Response
from nod.serve.channel import Channel, Outgoing
from nod.serve.limits import Limits

_ATTACHING = ("session/load", "session/resume")
_DETACHING = ("session/close", "session/delete")
_SPARE_STREAMS = 64
_FIRST_STREAM_SECONDS = 60


class HttpChannel(Channel):
    def __init__(self, limits: Limits) -> None:
        super().__init__(limits)
        self.activity = Notifier()
        """Notified of each request, and of the end of each event stream."""
        self._streams: dict[str, Outgoing] = {}
        self._routes: dict[str, Outgoing] = {}
        """For each open session."""
        self._parents: dict[str, str] = {}
        self._requests: dict[Id, tuple[str, str | None, Outgoing]] = {}
        """The client's open requests: the method, the session and the stream for the response."""
        self._questions: dict[Id, Outgoing] = {}

    def queues(self) -> list[Outgoing]:
        return [self.main, *self._streams.values()]

    def stream(self, session_id: str | None) -> Outgoing:
        """Any id will do, since a client may ask before it loads. It gets only its own messages."""
        if session_id is None:
            return self.main
        if session_id not in self._streams:
            if len(self._streams) >= self.limits.sessions_per_user + _SPARE_STREAMS:
                self._drop_unused_stream()
            self._streams[session_id] = Outgoing()
        return self._streams[session_id]

    def expect(self, message: Message) -> None:
        """Note a message from the client, before it is `put`."""
        if isinstance(message, Response):
            self._questions.pop(message.id, None)
        elif isinstance(message, Request):
            session_id = _session_id(message.params)
            queue = self._routes.get(session_id or "", self.main)
            if message.method in _ATTACHING and session_id and session_id not in self._routes:
                # One client opens the session's stream before it loads, and another only after.
                own = self._streams.get(session_id)
                queue = own if own and own.reader else self.main
            self._requests[message.id] = message.method, session_id, queue

    def route(self, message: bytes) -> Outgoing:
        body = json_text.loads(message)
        if "method" not in body:
            return self._route_response(body)
        params = body.get("params")
        if body["method"] == "$/cancel_request":
            return self._questions.pop(params["requestId"], self.main)
        session_id = _session_id(params) or ""
        session_id = self._parents.get(session_id, session_id)
        if body["method"] == "session/update" and (child := _session_id(params["update"])):
            self._parents[child] = session_id
        loading = (queue for _, id_, queue in self._requests.values() if id_ == session_id)
        queue = self._routes.get(session_id) or next(loading, self.main)
        if "id" in body:
            self._questions[body["id"]] = queue
        return queue

    async def watch(self) -> None:
        """A client that has dropped sends no DELETE. Its event streams just end."""
        patience: float = _FIRST_STREAM_SECONDS
        while True:
            if is_read := any(queue.reader for queue in self.queues()):
                patience = self.limits.stall_seconds
            with anyio.move_on_after(None if is_read else patience) as waiting:
                await self.activity.wait()
            if waiting.cancelled_caught:
                return self.hang_up("The connection had no event stream.")

    def _route_response(self, body: dict[str, Any]) -> Outgoing:
        method, session_id, queue = self._requests.pop(body["id"], ("", None, self.main))
        if "result" not in body:
            return queue
        if method in _DETACHING:
            self._routes.pop(session_id or "", None)
        elif method == "session/new" or method in _ATTACHING:
            opened = _session_id(body["result"]) or session_id or ""
            self._routes[opened] = self._streams.setdefault(opened, Outgoing())
        return queue

    def _drop_unused_stream(self) -> None:
        for session_id, queue in self._streams.items():
            if session_id not in self._routes and not queue.messages:
                if queue.reader:
                    queue.reader.cancel()
                del self._streams[session_id]
                return
        raise HTTPException(429, "This connection has too many event streams. Close a session.")


def _session_id(value: Any) -> str | None:
    found = value.get("sessionId") if isinstance(value, dict) else None
    return found if isinstance(found, str) else None
