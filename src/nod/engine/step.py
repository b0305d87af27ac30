"""One request to the model, tried until it has a reply."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import anyio.lowlevel

from nod.engine.cards import prepare_calls
from nod.engine.context import SessionContext
from nod.engine.empty_replies import EmptyReplies
from nod.engine.retries import Retries
from nod.engine.summary import Overflows
from nod.events import Delta, TextDelta
from nod.providers import ModelError, Reply, Request
from nod.record import Conversation, Progress
from nod_protocol.record import (
    AssistantMessage,
    Code,
    Message,
    RequestPrepare,
    StepEnd,
    StepStart,
    Usage,
)


async def ask_model(session: SessionContext) -> AssistantMessage:
    """Start a step and record its reply. A try that fails is a step of its own, with its code."""
    retries, overflows, empty = Retries(), Overflows(session), EmptyReplies(session)
    while True:
        await anyio.lowlevel.checkpoint()
        await session.outlet.drain()
        request = await _request(session)
        session.append(StepStart(step=session.fold(Progress).step + 1, model=session.model.id))
        draft = _Draft(session)
        try:
            reply = await session.model.reply(request, draft.show)
        except ModelError as error:
            draft.record_cut()
            session.append(StepEnd(code=error.code, message=error.message))
            if draft.text:
                raise  # Another try would show the text twice.
            await (overflows if error.code == Code.CONTEXT_LENGTH else retries).recover(error)
            session.learn_secrets()
        except BaseException:
            draft.record_cut()
            raise
        else:
            if not empty.ask_again(message := draft.record(reply)):
                return message


async def _request(session: SessionContext) -> Request:
    state = session.state
    assert state.opening is not None
    system, tools = "\n\n".join(state.opening.sections.values()), state.opening.tools
    messages: Sequence[Message] = tuple(session.fold(Conversation).messages)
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
        # The calls of a reply that did not end by itself may be half made.
        calls = prepare_calls(self.session, reply.calls) if reply.finish == "stop" else []
        return self._append(
            calls=calls, finish=reply.finish, usage=reply.usage, native=reply.native
        )

    def record_cut(self) -> None:
        if self.text or self.reasoning:
            self._append(finish="cut", usage=Usage())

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
