"""Plays the steps of one exchange to the live client."""

from dataclasses import replace

import anyio

from nod.acp.recording.exchanges import CANCEL_REQUEST, PROMPT, Exchange, state_of
from nod.acp.recording.file import Line
from nod.acp.recording.guard import EFFECTS
from nod.acp.recording.json_walk import at, text_at
from nod.acp.recording.replay import BROKEN_OFF, Replay
from nod.rpc.messages import Id, Notification, Request, Response, is_id
from nod_protocol import ErrorCode, RpcError

_CANCELLED = RpcError(ErrorCode.REQUEST_CANCELLED, "The request was cancelled.")


class Playback:
    def __init__(self, replay: Replay, exchange: Exchange) -> None:
        self.exchange = exchange
        self.scope = anyio.CancelScope()
        """Cancelled when the live client stops the work, and the recorded one did not."""
        self.is_done = False
        self._replay = replay
        self._inner = exchange.inner
        self._requests: dict[Id, Request] = {}
        self._withheld: dict[Id, str] = {}
        self._state: str | None = None
        self._was_refused = False

    @property
    def is_work(self) -> bool:
        """Whether a cancel would stop it. Once the client is told that it is over, it is not."""
        if self._replay.is_v2:
            return self._is_working or (self.exchange.call.method == PROMPT and not self._state)
        return self.exchange.call.method == PROMPT and self.exchange in self._replay.open_requests

    @property
    def _is_working(self) -> bool:
        return self._state not in (None, "idle")

    async def play(self, earlier: "list[Playback]") -> None:
        """Starts when the `earlier` ones are done."""
        replay, steps = self._replay, list(self.exchange.steps)
        while steps and isinstance(steps[-1], Exchange):
            steps.pop()  # Nothing follows from it, so it may come at any time.
        with self.scope:
            await replay.notifier.until(lambda: all(each.is_done for each in earlier))
            seconds = float("inf")
            for step in steps:
                if isinstance(step, Exchange):
                    await self._await_call(step)
                elif step.sender == "client":
                    await self._await_answer(step)
                else:
                    await replay.wait(min(replay.pause, step.seconds - seconds))
                    self._send(step)
                    seconds = step.seconds
                    await replay.outbox.drain()
            if self._is_working or self.exchange in replay.open_requests:  # It breaks off.
                await replay.wait(replay.patience)
        self._finish()

    def _send(self, line: Line) -> None:
        replay, message = self._replay, line.message
        if isinstance(message, Response):
            asking = (self.exchange, *self.exchange.inner)
            return replay.respond(next(it for it in asking if it.response is message), message)
        params = replay.names.apply(message.params, self.exchange.session)
        id_ = at(params, "requestId")
        if message.method == CANCEL_REQUEST and not (is_id(id_) and id_ in self._requests):
            return None
        if message.method == "elicitation/create" and id_ is not None:
            params["requestId"] = replay.names.request_id(id_)
        objection = replay.guard.objection(message.method, params)
        if self._was_refused and message.method in EFFECTS:
            objection = "the client did not give the recorded permission"
        elif text_at(params, "terminalId") in replay.names.missing_terminals:
            objection = "its terminal was not created"
        if objection:
            if isinstance(message, Request):
                self._withheld[message.id] = message.method
            return replay.report.withheld(line, f"{message.method} was not sent: {objection}.")
        if isinstance(message, Request):
            self._requests[message.id], replay.asked[message.id] = message, None
        elif at(message.params, "sessionId") == self.exchange.session and state_of(params):
            self._state = state_of(params)
        return replay.send(replace(message, params=params))

    async def _await_call(self, inner: Exchange) -> None:
        replay = self._replay
        await replay.wait(replay.patience, lambda: inner in replay.arrived)
        self._inner.remove(inner)
        if inner not in replay.arrived:
            replay.missed.add(inner)
            told = f"The client did not send {inner.call.method} during the work, which went on."
            replay.report.departed(inner.line, told)

    async def _await_answer(self, line: Line) -> None:
        """A person may take any time, unless the client has gone on to something later."""
        replay, recorded = self._replay, line.message
        assert isinstance(recorded, Response)
        request = self._requests.get(recorded.id)
        if request is None:
            if self._withheld.get(recorded.id) == "terminal/create":
                self._lose_terminal(recorded)
            return

        def is_settled() -> object:
            return replay.asked.get(recorded.id) or replay.has_ended

        await replay.notifier.until(
            lambda: is_settled() or any(each in replay.arrived for each in self._inner)
        )
        await replay.wait(replay.patience, is_settled)
        if not self._agrees(line, request.method, recorded, replay.asked.get(recorded.id)):
            self._was_refused |= request.method == "session/request_permission"

    def _agrees(self, line: Line, method: str, recorded: Response, live: Response | None) -> bool:
        names, report = self._replay.names, self._replay.report
        if live is None:
            report.departed(line, f"The client did not answer {method}.")
            return False
        if method == "terminal/create":
            names.learn_id("terminalId", recorded.result, live.result)
            if live.error:
                self._lose_terminal(recorded)
        old, new = (
            {"error": {"code": each.error.code}} if each.error else {"result": each.result or {}}
            for each in (recorded, live)
        )
        old = names.apply(old, self.exchange.session)
        return report.compare(line, f"The answer to {method}", old, new)

    def _lose_terminal(self, recorded: Response) -> None:
        if terminal := text_at(recorded.result, "terminalId"):
            self._replay.names.missing_terminals.add(terminal)

    def _finish(self) -> None:
        """Leave the client waiting for nothing."""
        replay, was_stopped = self._replay, self.scope.cancel_called
        for id_ in self._requests if was_stopped and replay.is_v2 else ():
            if not replay.asked[id_]:
                replay.send(Notification(CANCEL_REQUEST, {"requestId": id_}))
        if replay.is_v2 and (self._is_working or (was_stopped and not self._state)):
            self._send_idle(was_stopped)
        for each in (self.exchange, *self.exchange.inner):
            if each.call.method != PROMPT or not was_stopped:
                replay.respond_as_recorded(each)
            elif replay.is_v2:
                replay.respond(each, Response(None, error=_CANCELLED))
            else:
                replay.respond(each, Response(None, {"stopReason": "cancelled"}))
        self.is_done = True
        replay.notifier.notify()

    def _send_idle(self, was_stopped: bool) -> None:
        error = {"code": BROKEN_OFF.code, "message": BROKEN_OFF.message}
        why = (
            {"stopReason": "cancelled"} if was_stopped else {"stopReason": "error", "error": error}
        )
        update = {"sessionUpdate": "state_update", "state": "idle", **why}
        session = self._replay.names.session(self.exchange.session)
        self._replay.send(Notification("session/update", {"sessionId": session, "update": update}))
