"""The agent's end of a connection.

An ordinary peer repairs or refuses what is wrong. This one writes every byte down and then does its
best to understand, so that a fault in framing or in an id fails its own requirement and no other.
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
from nod_conformance.core.notifier import Bell
from nod_conformance.core.transcript import CLOSED, FLOODED, Json, Line, Sender, Transcript, parse

_LONGEST_LINE = 64 * 1024 * 1024
_MOST_PIECES = 500
_MOST_UNPROVOKED = 2000
"""Lines from the client, beyond one for each of the agent's."""
_BROKEN = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


class _Flood(Exception):
    pass


def encode(message: Json) -> bytes:
    text = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")  # Half of a surrogate pair becomes its escape.


class Wire:
    def __init__(self, stream: ByteStream, scenario: str, bell: Bell) -> None:
        self.transcript = Transcript()
        self.scenario = scenario
        self.bell = bell
        self.closed = False
        self._stream = stream
        self._outbox = Outbox(stream)
        self._held: list[bytes] | None = None
        self._ids = itertools.count(1001)  # Well clear of the ids that the client will choose.
        self._requests: list[Line] = []
        self._answers: dict[int, Line] = {}
        self._pieces: list[bytes] = []
        self._allowance = _MOST_UNPROVOKED

    def request(self, method: str, params: Any, id_: str | int | None = None) -> Line:
        id_ = next(self._ids) if id_ is None else id_
        self._requests.append(self.write(encode({"id": id_, "method": method, "params": params})))
        return self._requests[-1]

    def notify(self, method: str, params: Any) -> Line:
        return self.write(encode({"method": method, "params": params}))

    def respond(self, request: Line, **outcome: Any) -> None:
        self.write(encode({"id": request.body["id"], **outcome})).answers = request.number

    def write(self, raw: bytes) -> Line:
        self._allowance += 1
        if self._held is None:
            self._outbox.put(raw + b"\n")
        else:
            self._held.append(raw + b"\n")
        return self._record("agent", raw)

    async def in_pieces(self, send: Callable[[], Line], cuts: Callable[[bytes], list[int]]) -> Line:
        """Let the line that `send` writes leave in several writes."""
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

    def answer_to(self, request: Line) -> Line | None:
        return self._answers.get(request.number)

    async def flush(self, seconds: float) -> None:
        with anyio.move_on_after(seconds):
            await self._outbox.drain(down_to=0)

    async def run(self, on_call: Callable[[Line], None]) -> None:
        """Read until the client closes, and hand each of its calls to `on_call`."""
        framer = Framer(_LONGEST_LINE)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._write)
            try:
                with suppress(*_BROKEN):
                    async for chunk in self._stream:
                        for raw in framer.feed(chunk):
                            self._receive(raw if isinstance(raw, bytes) else raw.head, on_call)
            except _Flood:
                self.note(FLOODED)
            finally:
                self._give_up_pieces()
                for rest in framer.end_line():
                    # Half of a message may be the work of whoever ended the client.
                    if isinstance(rest, bytes) and (parse(rest) or not rest.startswith(b"{")):
                        self._record("client", rest).ended = False
            self.closed = True
            self.note(CLOSED)
            await self.flush(1)
            tasks.cancel_scope.cancel()

    async def _write(self) -> None:
        with suppress(*_BROKEN):
            await self._outbox.run()

    def _receive(self, raw: bytes, on_call: Callable[[Line], None]) -> None:
        self._allowance -= 1
        if self._allowance < 0:
            raise _Flood
        if (message := self._assemble(raw)) is None:
            return
        line = self._record("client", message)
        if line.method:
            on_call(line)
        elif line.is_response and (request := self._request_for(line.body.get("id"))):
            line.answers = request.number
            self._answers.setdefault(request.number, line)

    def _assemble(self, raw: bytes) -> bytes | None:
        """A whole message, even one that was spread over several lines."""
        if self._pieces and parse(joined := b"\n".join([*self._pieces, raw])):
            self._pieces.clear()
            return joined
        if parse(raw) or len(self._pieces) > _MOST_PIECES:
            self._give_up_pieces()
        elif self._pieces or (raw.startswith(b"{") and not raw.rstrip().endswith(b"}")):
            self._pieces.append(raw)
            return None
        return raw

    def _give_up_pieces(self) -> None:
        while self._pieces:
            self._record("client", self._pieces.pop(0))

    def _request_for(self, id_: Any) -> Line | None:
        """The request with this id, whatever its type, or else the only one that is open."""
        if id_ is None:
            return None
        waiting = [each for each in self._requests if each.number not in self._answers]
        candidates = [*waiting, *reversed(self._requests)]
        named = (each for each in candidates if str(each.body["id"]) == str(id_))
        return next(named, waiting[0] if len(waiting) == 1 else None)

    def _record(self, sender: Sender, raw: bytes) -> Line:
        lines = self.transcript.lines
        lines.append(Line(len(lines), sender, raw, self.scenario))
        self.bell.ring()
        return lines[-1]
