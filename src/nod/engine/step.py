"""One request to the model, tried until it has a reply."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import anyio.lowlevel

from nod.base.events import Delta, TextDelta
from nod.engine.cards import prepare_calls
from nod.engine.context import SessionContext
from nod.engine.empty_replies import EmptyReplies
from nod.engine.opening import update_opening
from nod.engine.retries import Retries
from nod.engine.summary import Overflows
from nod.providers import ModelError, Reply, Request, RequestChanged
from nod.providers.model import ContentRefused
from nod.record import Conversation, TurnProgress
from nod_protocol.record import (
    AssistantMessage,
    Code,
    Message,
    RequestPrepare,
    StepEnd,
    StepStart,
    Usage,
)

MAX_PAUSES = 10

_WINDOW_FULL = "The model's context window filled in the middle of its reply."


async def ask_model(session: SessionContext) -> AssistantMessage:
    """Start a step and record its reply. A try that fails is a step of its own, with its code."""
    tries = _Tries(session)
    while True:
        await anyio.lowlevel.checkpoint()
        await session.outlet.drain()
        request = await _request(session)
        session.append(StepStart(step=session.fold(TurnProgress).step + 1, model=session.model.id))
        draft = _Draft(session)
        try:
            reply = await session.model.reply(request, draft.show)
        except ModelError as error:
            draft.record_cut(discarded=_may_be_tried_again(error))
            if isinstance(error, ContentRefused):
                draft.record_refusal()
            await tries.recover(error)
        except BaseException:
            draft.record_cut()
            raise
        else:
            if message := await tries.accept(reply, draft):
                return message


def _may_be_tried_again(error: ModelError) -> bool:
    is_mendable = isinstance(error, RequestChanged) or error.code == Code.CONTEXT_LENGTH
    return bool(is_mendable or error.retries or error.remedy)


class _Tries:
    """What follows each try. Every way to another one is bounded."""

    def __init__(self, session: SessionContext) -> None:
        self._session = session
        self._retries = Retries()
        self._overflows = Overflows(session)
        self._empty = EmptyReplies(session)
        self._pauses = 0
        self._room = session.window, session.model.max_tools

    async def recover(self, error: ModelError) -> None:
        """End the step, and return when it is time for another. Or else raise."""
        self._session.append(StepEnd(code=error.code, message=error.message))
        has_new_opening = await self._refit_opening()
        if error.code != Code.CONTEXT_LENGTH:
            await self._retries.recover(error)
        elif not has_new_opening:
            await self._overflows.recover(error)
        self._session.learn_secrets()

    async def accept(self, reply: Reply, draft: "_Draft") -> AssistantMessage | None:
        """Record the reply. None if its step has been ended, and another is due."""
        session = self._session
        if reply.finish == "window" and self._overflows.can_make_room:
            draft.record_cut(discarded=True, usage=reply.usage)
            await self.recover(ModelError(Code.CONTEXT_LENGTH, _WINDOW_FULL))
            return None
        message = draft.record(reply)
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

    async def _refit_opening(self) -> bool:
        """Offer tools to suit a window or a cap that a refusal has told. True if that helped."""
        session, before = self._session, self._session.fold(Conversation).opening_tokens
        if (room := (session.window, session.model.max_tools)) != self._room:
            self._room = room
            await update_opening(session)
        return session.fold(Conversation).opening_tokens < before


async def _request(session: SessionContext) -> Request:
    state = session.state
    assert state.opening is not None
    system, tools = "\n\n".join(state.opening.sections.values()), state.opening.tools
    messages: Sequence[Message] = (
        *(state.opening.examples or ()),
        *session.fold(Conversation).messages,
    )
    if session.watchers.watch(RequestPrepare):
        fact = RequestPrepare(system=system, tools=tools, messages=list(messages))
        fact = await session.watchers.pass_through(fact)
        system, tools, messages = fact.system, fact.tools, fact.messages
    return Request(
        system=system,
        tools=tools,
        messages=messages,
        session_id=session.root.id,
        replies=state.replies,
    )


@dataclass
class _Draft:
    """A reply as far as it has been shown. What is recorded is exactly that."""

    session: SessionContext
    text: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)

    async def show(self, delta: Delta) -> None:
        if delta.text:
            (self.text if isinstance(delta, TextDelta) else self.reasoning).append(delta.text)
            await self.session.outlet.send(delta)

    def record(self, reply: Reply) -> AssistantMessage:
        finish = {"pause": "stop", "window": "length"}.get(reply.finish, reply.finish)
        # The calls of a reply that did not end by itself may be half made.
        calls = prepare_calls(self.session, reply.calls) if finish == "stop" else []
        message = self._append(calls=calls, finish=finish, usage=reply.usage, native=reply.native)
        for warning in reply.warnings:
            self.session.warn(warning)
        return message

    def record_cut(self, *, discarded: bool = False, usage: Usage | None = None) -> None:
        if self.text or self.reasoning or usage:
            self._append(finish="cut", usage=usage or Usage(), discarded=discarded or None)

    def record_refusal(self) -> None:
        model = self.session.model.id
        self.session.append(AssistantMessage(model=model, finish="refusal", usage=Usage()))

    def _append(self, **fields: Any) -> AssistantMessage:
        message = AssistantMessage(
            model=self.session.model.id,
            text="".join(self.text),
            reasoning="".join(self.reasoning),
            context_window=self.session.window,
            **fields,
        )
        self.session.append(message)
        return message
