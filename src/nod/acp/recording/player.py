"""Acts as the recorded agent: finds the exchange for each message of the client, and plays it."""

from collections.abc import Sequence
from contextlib import suppress

import anyio
from anyio.abc import ByteReceiveStream, TaskGroup

from nod.acp.recording.exchanges import PROMPT, Exchange
from nod.acp.recording.json_walk import at, text_at
from nod.acp.recording.live_names import OPENING, REOPENING, folders_of
from nod.acp.recording.playback import Playback
from nod.acp.recording.replay import Replay
from nod.rpc.framing import Framer, Oversize
from nod.rpc.messages import Invalid, Notification, Request, Response, decode
from nod_protocol import ErrorCode, RpcError

_STOPPING = ("session/cancel", "session/close", "session/delete")
_FLUSH_SECONDS = 2


class Player:
    def __init__(self, exchanges: Sequence[Exchange], replay: Replay) -> None:
        self._replay = replay
        self._unplayed = list(exchanges)
        self._playbacks: list[Playback] = []
        self._furthest: dict[str | None, Exchange] = {}
        """By session, the exchange that has been started and lies latest in the recording."""

    async def run(self, incoming: ByteReceiveStream) -> None:
        """Serve one client until it goes, and then note what it never sent."""
        replay = self._replay
        try:
            async with anyio.create_task_group() as writing:
                writing.start_soon(self._write)
                async with anyio.create_task_group() as tasks:
                    await self._read(incoming, tasks)
                    replay.has_ended = True
                    replay.notifier.notify()
                with anyio.move_on_after(_FLUSH_SECONDS):
                    await replay.outbox.drain(down_to=0)
                writing.cancel_scope.cancel()
        finally:
            for each in self._unplayed:
                if each not in replay.missed:
                    replay.report.departed(each.line, f"The client never sent {each.call.method}.")

    async def _write(self) -> None:
        with suppress(OSError):
            await self._replay.outbox.run()

    async def _read(self, incoming: ByteReceiveStream, tasks: TaskGroup) -> None:
        framer = Framer()
        with suppress(OSError):
            async for chunk in incoming:
                for line in framer.feed(chunk):
                    self._receive(line, tasks)
        for line in framer.end_line():
            self._receive(line, tasks)

    def _receive(self, line: bytes | Oversize, tasks: TaskGroup) -> None:
        replay = self._replay
        self._playbacks = [each for each in self._playbacks if not each.is_done]
        match message := decode(line):
            case Invalid(id_, error):
                replay.report.departed(None, f"The client sent a bad line. {error.message}")
                replay.send(Response(id_, error=error))
            case Response(id_) if id_ in replay.asked and not replay.asked[id_]:
                replay.asked[id_] = message
            case Response(id_):
                replay.report.departed(None, f"The client answered {id_!r}, which is not open.")
            case Request() | Notification():
                self._receive_call(message, tasks)
        replay.notifier.notify()

    def _receive_call(self, live: Request | Notification, tasks: TaskGroup) -> None:
        replay, exchange = self._replay, self._find(live)
        is_awaited = exchange is not None and self._is_awaited(exchange)
        if live.method in _STOPPING and not is_awaited and self._stop_work(live):
            replay.report.departed(None, f"The client's {live.method} cut the recorded work short.")
            if isinstance(live, Notification):
                return
        if exchange is None:
            told = f"The recording has no {live.method} left for this call."
            replay.report.departed(None, told)
            if isinstance(live, Request):
                replay.send(Response(live.id, error=RpcError(ErrorCode.INTERNAL_ERROR, told)))
        elif live.method != "initialize" or self._accepts_version(exchange, live):
            self._accept(exchange, live)
            if exchange.parent is None:
                self._start(exchange, tasks)
            elif not is_awaited:
                replay.report.departed(exchange.line, f"{live.method} came outside its work.")
                replay.respond_as_recorded(exchange)

    def _find(self, live: Request | Notification) -> Exchange | None:
        """Running work has the first claim on a message, and then an exchange of its own."""
        session = text_at(live.params, "sessionId")
        alike = [
            each
            for each in self._unplayed
            if each.call.method == live.method and type(each.call) is type(live)
        ]
        mapped = self._replay.names.session
        same = [each for each in alike if mapped(text_at(each.call.params, "sessionId")) == session]
        candidates = [
            each
            for each in same or (alike if live.method in REOPENING else ())
            if each.parent is None or live.method != PROMPT or self._is_awaited(each)
        ]
        return min(
            candidates, key=lambda it: (not self._is_awaited(it), bool(it.parent)), default=None
        )

    def _is_awaited(self, exchange: Exchange) -> bool:
        is_running = any(each.exchange is exchange.parent for each in self._playbacks)
        return is_running and exchange not in self._replay.missed

    def _stop_work(self, live: Request | Notification) -> bool:
        session = text_at(live.params, "sessionId")
        working = [
            each
            for each in self._playbacks
            if each.is_work and self._replay.names.session(each.exchange.session) == session
        ]
        for each in working:
            each.scope.cancel()
        return bool(working)

    def _accepts_version(self, exchange: Exchange, live: Request | Notification) -> bool:
        replay = self._replay
        replay.guard.initialize = live.params
        asked, recorded = at(live.params, "protocolVersion"), at(exchange.result, "protocolVersion")
        replay.is_v2 = recorded == 2
        if not (isinstance(asked, int) and isinstance(recorded, int) and asked < recorded):
            return True
        told = f"The recording is of ACP v{recorded}, and the client asked for v{asked}."
        replay.report.departed(exchange.line, told)
        if isinstance(live, Request):
            data = {"requested": asked, "supported": [recorded]}
            error = RpcError(ErrorCode.UNSUPPORTED_PROTOCOL_VERSION, told, data)
            replay.send(Response(live.id, error=error))
        return False

    def _accept(self, exchange: Exchange, live: Request | Notification) -> None:
        replay, recorded = self._replay, exchange.call
        self._unplayed.remove(exchange)
        replay.arrived[exchange] = live
        if isinstance(recorded, Request) and isinstance(live, Request):
            replay.open_requests.add(exchange)
            replay.names.request_ids[recorded.id] = live.id
        if live.method in OPENING:
            replay.guard.roots += folders_of(live.params)
            replay.names.learn_id("sessionId", recorded.params, live.params)
            replay.names.learn_folders(exchange.session, recorded.params, live.params)
        expected = replay.names.apply(recorded.params, exchange.session)
        replay.report.compare(exchange.line, live.method, expected or {}, live.params or {})

    def _start(self, exchange: Exchange, tasks: TaskGroup) -> None:
        furthest = self._furthest.setdefault(exchange.session, exchange)
        if furthest.line.number > exchange.line.number:
            told = f"{exchange.call.method} came after {furthest.call.method}, and not before."
            self._replay.report.departed(exchange.line, told)
        else:
            self._furthest[exchange.session] = exchange
        playback = Playback(self._replay, exchange)
        # A short request does not wait for work, which may itself be waiting for the client.
        earlier = [
            each
            for each in self._playbacks
            if each.exchange.session == exchange.session
            if playback.is_work or not each.is_work or each.scope.cancel_called
        ]
        self._playbacks.append(playback)
        tasks.start_soon(playback.play, earlier)
