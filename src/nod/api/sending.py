"""`Session.send`: records a message once, whether or not a turn is running."""

import uuid
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

import anyio

from nod.api.turn import Turn
from nod.base.race import race
from nod.base.slash_commands import command_in
from nod.engine.event_stream import Subscriber
from nod.record.keys import MessageKeys
from nod.runtime.inbox import AcceptedTurn
from nod.runtime.live_session import LiveSession
from nod.runtime.prompts import BUILT_IN_COMMANDS, work_for
from nod.runtime.questions import Attachment
from nod_protocol.record import Part, TextPart, UserMessage

Prompt = str | Sequence[Part] | UserMessage


@dataclass(frozen=True)
class Sent:
    """What became of a message."""

    seq: int | None
    """Its place in the record. None for `/compact`, and if its turn was cancelled too early."""
    turn: Turn | None = None
    """The turn that it started. None if it joined a running one, or was not recorded now."""


async def send(
    live: LiveSession,
    sender: Attachment,
    message: UserMessage,
    key: str | None,
    commands: Container[str],
) -> Sent:
    """Nothing is awaited between looking for the key and using it, so retries cannot race."""
    key = uuid.uuid4().hex if key is None else key
    message, inbox = message.model_copy(update={"key": key}), live.inbox
    name = (command_in(message) or ("", ""))[0]
    turn = None

    def seq() -> int | None:
        return live.record.fold(MessageKeys).seqs.get(key)

    def can_steer() -> bool:
        return name not in commands and live.session.turn.takes_steering and not inbox.is_stopping

    while seq() is None and (due := inbox.due) and not can_steer():
        await _wait(live, due, lambda: seq() is not None or can_steer())
    live.require_open(sender)
    if seq() is None and inbox.is_busy:
        live.steer(message)
    elif seq() is None:
        accepted = live.accept(work_for(message, None), sender, drives=False)
        turn = Turn(live.session.id, accepted, None)
        if name in BUILT_IN_COMMANDS:
            return Sent(None, turn)
        await _wait_for_start(live, accepted, lambda: seq() is not None)
    await live.record.flush()
    return Sent(None) if seq() is None else Sent(seq(), turn)


async def _wait_for_start(
    live: LiveSession, turn: AcceptedTurn, has_started: Callable[[], bool]
) -> None:
    """After a cancel, the record tells for good whether the message is in it."""
    try:
        await _wait(live, turn, has_started)
    finally:
        if not has_started():
            turn.cancel()
            with anyio.CancelScope(shield=True):
                await turn.ended.wait()
    if isinstance(turn.outcome, Exception) and not has_started():
        raise turn.outcome


async def _wait(live: LiveSession, turn: AcceptedTurn, is_done: Callable[[], bool]) -> None:
    """Until an event makes `is_done` true, or the turn ends."""

    async def watch() -> None:
        while not is_done():
            if await events.get() is None:
                await turn.ended.wait()
                return

    live.subscribe(events := Subscriber(first_seq=live.record.written))
    try:
        await race(watch, turn.ended.wait)
    finally:
        live.events.unsubscribe(events)


def as_message(prompt: Prompt) -> UserMessage:
    if isinstance(prompt, UserMessage):
        return prompt
    parts: list[Part] = [TextPart(text=prompt)] if isinstance(prompt, str) else list(prompt)
    return UserMessage(source="user", content=parts)
