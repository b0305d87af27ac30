"""A step's request to the model, and the entries that it leaves."""

from typing import Any

from nod.base.events import Delta, TextDelta
from nod.engine.cards import prepare_calls
from nod.engine.effort import Effort
from nod.engine.empty_replies import EmptyReplies
from nod.engine.model_request import cost_of, request_model
from nod.engine.opening import update_opening
from nod.engine.session import EngineSession
from nod.engine.summary import Overflows
from nod.providers import ModelError, Reply, Request, RequestChanged
from nod.providers.model import ContentRefused
from nod.record import Conversation, TurnProgress
from nod_protocol.record import AssistantMessage, Code, StepEnd, StepStart, Usage

MAX_PAUSES = 10

_WINDOW_FULL = "The model's context window filled in the middle of its reply."


async def ask_model(session: EngineSession) -> None:
    """Start a step and record its reply. A try that fails is a step of its own, with its code."""
    await request_model(session, _StepExchange(session))


class _StepExchange:
    """A reply is recorded exactly as far as it was shown. Every way to another try is bounded."""

    def __init__(self, session: EngineSession) -> None:
        self._session = session
        self._overflows = Overflows(session)
        self._empty = EmptyReplies(session)
        self._pauses = 0
        self._model_limits = session.window, session.model.max_tools
        self._text: list[str] = []
        self._reasoning: list[str] = []

    @property
    def input_tokens(self) -> int:
        return self._session.fold(Conversation).tokens

    def request(self) -> Request:
        session = self._session
        opening = session.state.opening
        assert opening is not None
        return Request(
            system="\n\n".join(opening.sections.values()),
            tools=opening.tools,
            messages=(*(opening.examples or ()), *session.fold(Conversation).messages),
            session_id=session.root.id,
            replies=session.state.replies,
            output_schema=session.turn.output_schema,
            effort=session.root.fold(Effort).among(session.model.efforts),
        )

    def begin(self) -> None:
        session, self._text, self._reasoning = self._session, [], []
        session.append(StepStart(step=session.fold(TurnProgress).step + 1, model=session.model.id))

    async def show(self, delta: Delta) -> None:
        if delta.text:
            (self._text if isinstance(delta, TextDelta) else self._reasoning).append(delta.text)
            self._session.events.publish(delta)
            await self._session.events.drain()

    async def accept(self, reply: Reply) -> AssistantMessage | None:
        session = self._session
        if reply.finish == "window" and self._overflows.can_make_room:
            self._record_cut(discarded=True, usage=reply.usage)
            await self._end_failed_step(ModelError(Code.CONTEXT_LENGTH, _WINDOW_FULL))
            return None
        message = self._record(reply)
        if reply.finish == "window":
            session.warn(_WINDOW_FULL, "Send less, or choose a model with more room.")
        if reply.finish == "pause" and not message.calls:
            if (pauses := self._pauses + 1) > MAX_PAUSES:
                told = f"The provider paused the reply {pauses} times. Prompt again to go on."
                raise ModelError(Code.PROVIDER_ERROR, told)
            self._pauses = pauses
            session.append(StepEnd())
            return None
        return None if self._empty.ask_again(message) else message

    async def recover(self, error: ModelError) -> bool:
        self._record_cut(discarded=_may_be_tried_again(error))
        if isinstance(error, ContentRefused):
            model = self._session.model.id
            self._session.append(AssistantMessage(model=model, finish="refusal", usage=Usage()))
        await self._end_failed_step(error)
        return error.code == Code.CONTEXT_LENGTH

    def abandon(self) -> None:
        self._record_cut()

    async def _end_failed_step(self, error: ModelError) -> None:
        self._session.append(StepEnd(code=error.code, message=error.message))
        has_shorter_opening = await self._refit_opening()
        if error.code == Code.CONTEXT_LENGTH and not has_shorter_opening:
            await self._overflows.recover(error)

    async def _refit_opening(self) -> bool:
        """Offer tools to suit a window or a cap that a refusal has told. True if that helped."""
        session, before = self._session, self._session.fold(Conversation).opening_tokens
        if (limits := (session.window, session.model.max_tools)) != self._model_limits:
            self._model_limits = limits
            await update_opening(session)
        return session.fold(Conversation).opening_tokens < before

    def _record(self, reply: Reply) -> AssistantMessage:
        finish = {"pause": "stop", "window": "length"}.get(reply.finish, reply.finish)
        # The calls of a reply that did not end by itself may be half made.
        calls = prepare_calls(self._session, reply.calls) if finish == "stop" else []
        message = self._append(calls=calls, finish=finish, usage=reply.usage, native=reply.native)
        for warning in reply.warnings:
            self._session.warn(warning)
        return message

    def _record_cut(self, *, discarded: bool = False, usage: Usage | None = None) -> None:
        if self._text or self._reasoning or usage:
            self._append(finish="cut", usage=usage or Usage(), discarded=discarded or None)

    def _append(self, usage: Usage, **fields: Any) -> AssistantMessage:
        message = AssistantMessage(
            model=self._session.model.id,
            text="".join(self._text),
            reasoning="".join(self._reasoning),
            context_window=self._session.window,
            usage=usage,
            cost=cost_of(self._session, usage),
            **fields,
        )
        self._session.append(message)
        return message


def _may_be_tried_again(error: ModelError) -> bool:
    is_mendable = isinstance(error, RequestChanged) or error.code == Code.CONTEXT_LENGTH
    return bool(is_mendable or error.retries or error.remedy)
