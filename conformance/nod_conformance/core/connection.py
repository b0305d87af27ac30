"""The agent's end of a JSON-RPC connection.

An ordinary peer repairs or rejects bad messages. This one records every byte and parses leniently,
so that a fault in framing or in an id fails its own requirement and no other.
"""

import itertools
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anyio
from anyio.abc import ByteStream

from nod.rpc.framing import Framer
from nod.rpc.outbox import Outbox
from nod_conformance.core.transcript import Json, Line, Note, Sender, Transcript, decode
from nod_conformance.core.variation import Variation
from nod_conformance.core.waiting import Notifier

MAX_LINE_BYTES = 64 * 1024 * 1024
MAX_LINES_PER_MESSAGE = 500
MAX_UNSOLICITED_LINES = 2000
"""How many more lines than the agent the client may send, before the kit stops reading."""
_STREAM_ERRORS = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


class _TooManyLines(Exception):
    pass


def encode(message: Json) -> bytes:
    text = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")  # A lone surrogate becomes a JSON escape.


class Connection:
    def __init__(
        self, stream: ByteStream, scenario: str, notifier: Notifier, protocol: int, seed: int
    ) -> None:
        self.transcript = Transcript(protocol=protocol)
        self.vary = Variation(seed, scenario)
        self.scenario = scenario
        self.notifier = notifier
        self.closed = False
        self._stream = stream
        self._outbox = Outbox(stream)
        self._held: list[bytes] | None = None
        self._requests: list[Line] = []
        self._responses: dict[int, Line] = {}
        self._partial: list[bytes] = []
        self._lines_left = MAX_UNSOLICITED_LINES

    def request(self, method: str, params: Any, id_: str | int | None = None) -> Line:
        id_ = self.vary.request_id() if id_ is None else id_
        self._requests.append(self.write(encode({"id": id_, "method": method, "params": params})))
        return self._requests[-1]

    def notify(self, method: str, params: Any) -> Line:
        return self.write(encode({"method": method, "params": params}))

    def send_updates(self, session_id: str, *updates: Json, **extra: Any) -> None:
        for update in updates:
            self.notify("session/update", {"sessionId": session_id, "update": update, **extra})

    def respond(self, request: Line, **outcome: Any) -> None:
        self.write(encode({"id": request.body["id"], **outcome})).answers = request.number

    def write(self, raw: bytes) -> Line:
        self._lines_left += 1
        if self._held is None:
            self._outbox.put(raw + b"\n")
        else:
            self._held.append(raw + b"\n")
        return self._record("agent", raw)

    async def send_split(
        self, send: Callable[[], Line], cuts: Callable[[bytes], list[int]]
    ) -> Line:
        """Split the line that `send` writes at the offsets from `cuts`, and write each part."""
        held: list[bytes] = []
        self._held = held
        try:
            line = send()
            whole = held.pop()
            for start, end in itertools.pairwise([0, *cuts(whole), len(whole)]):
                self._outbox.put(whole[start:end])
                await anyio.sleep(0.02)
            return line
        finally:
            self._held = None
            for raw in held:
                self._outbox.put(raw)

    def note(self, text: str) -> Line:
        return self._record("kit", text.encode(errors="backslashreplace"))

    def response_to(self, request: Line) -> Line | None:
        return self._responses.get(request.number)

    async def wait_for(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether `condition()` became true, or the client closed, within `seconds`."""
        return await self.notifier.until(lambda: condition() or self.closed, seconds)

    async def flush(self, seconds: float) -> None:
        with anyio.move_on_after(seconds):
            await self._outbox.drain(down_to=0)

    async def run(self, on_call: Callable[[Line], None]) -> None:
        """Read until the client closes, and pass each request or notification to `on_call`."""
        framer = Framer(MAX_LINE_BYTES)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._write)
            try:
                with suppress(*_STREAM_ERRORS):
                    async for chunk in self._stream:
                        for raw in framer.feed(chunk):
                            self._receive(raw if isinstance(raw, bytes) else raw.head, on_call)
            except _TooManyLines:
                self.note(Note.FLOODED)
            finally:
                self._record_partial()
                for rest in framer.end_line():
                    # An unfinished message is not a fault: the client may have been killed.
                    if isinstance(rest, bytes) and (decode(rest) or not rest.startswith(b"{")):
                        self._record("client", rest).ended = False
            self.closed = True
            self.note(Note.CLOSED)
            await self.flush(1)
            tasks.cancel_scope.cancel()

    async def _write(self) -> None:
        with suppress(*_STREAM_ERRORS):
            await self._outbox.run()

    def _receive(self, raw: bytes, on_call: Callable[[Line], None]) -> None:
        self._lines_left -= 1
        if self._lines_left < 0:
            raise _TooManyLines
        if (message := self._reassemble(raw)) is None:
            return
        line = self._record("client", message)
        if line.method:
            on_call(line)
        elif line.is_response and (request := self._request_for(line.body.get("id"))):
            line.answers = request.number
            self._responses.setdefault(request.number, line)

    def _reassemble(self, raw: bytes) -> bytes | None:
        """Join a message that spans several lines. Returns None while it is incomplete."""
        if self._partial and decode(joined := b"\n".join([*self._partial, raw])):
            self._partial.clear()
            return joined
        if decode(raw) or len(self._partial) > MAX_LINES_PER_MESSAGE:
            self._record_partial()
        elif self._partial or (raw.startswith(b"{") and not raw.rstrip().endswith(b"}")):
            self._partial.append(raw)
            return None
        return raw

    def _record_partial(self) -> None:
        while self._partial:
            self._record("client", self._partial.pop(0))

    def _request_for(self, id_: Any) -> Line | None:
        """The request with this id, whatever its type, or else the only one that is open."""
        if id_ is None:
            return None
        waiting = [each for each in self._requests if each.number not in self._responses]
        candidates = [*waiting, *reversed(self._requests)]
        named = (each for each in candidates if str(each.body["id"]) == str(id_))
        return next(named, waiting[0] if len(waiting) == 1 else None)

    def _record(self, sender: Sender, raw: bytes) -> Line:
        lines = self.transcript.lines
        lines.append(Line(len(lines), sender, raw, self.scenario))
        self.notifier.notify()
        return lines[-1]
