"""Summarising: the older part of a conversation is hidden behind one message, and never deleted."""

from collections.abc import Iterator
from typing import Literal

from nod.engine.session import EngineSession
from nod.engine.steering import steering
from nod.engine.summary_request import request_summary
from nod.providers import ModelError
from nod.record import Conversation, TurnProgress
from nod_protocol.record import (
    Code,
    Notice,
    Span,
    StopReason,
    SummaryEnd,
    SummaryStart,
    TextPart,
    ToolResult,
    UserMessage,
)

Reason = Literal["threshold", "overflow", "requested"]

# Shares of the window.
SUMMARY_THRESHOLD = 0.8
_KEPT = 0.25
_WORTH_SUMMARISING = 0.1

_PREFACE = "The earlier part of this session has been replaced by this summary. Carry on from it."


async def summarise_if_full(session: EngineSession) -> None:
    conversation = session.fold(Conversation)
    if (
        conversation.tokens < SUMMARY_THRESHOLD * session.window
        or session.fold(TurnProgress).summary_failed
    ):
        return
    cut = _cut(conversation, keep=_KEPT * min(session.window, _guessed(conversation)))
    gain = _gain(conversation, cut)
    # If the opening and the newest part fill the window alone, do not summarise at every step.
    makes_room = (
        conversation.opening_tokens + _guessed(conversation) - gain
        < SUMMARY_THRESHOLD * session.window
    )
    if gain and (makes_room or gain >= _WORTH_SUMMARISING * session.window):
        try:
            await _summarise(session, cut, "threshold")
        except ModelError as error:
            session.warn("The conversation could not be summarised.", str(error))


async def summarise_now(session: EngineSession, focus: str) -> StopReason:
    """The work of a turn that the user asked for: summarise everything."""
    conversation = session.fold(Conversation)
    if _gain(conversation, len(conversation.messages)):
        await _summarise(session, len(conversation.messages), "requested", focus)
        session.append(Notice(severity="info", title="The conversation has been summarised."))
    else:
        session.append(Notice(severity="info", title="There is nothing new to summarise."))
    return "end_turn"


class Overflows:
    """The tries at one request that the provider finds too long. Each keeps less than the last."""

    def __init__(self, session: EngineSession) -> None:
        self._session = session
        self._cuts = _ever_deeper(session)
        self._cut: int | None = None

    @property
    def can_make_room(self) -> bool:
        if self._cut is None:
            self._cut = next(self._cuts, None)
        return self._cut is not None

    async def recover(self, error: ModelError) -> None:
        cut, self._cut = self._cut or next(self._cuts, None), None
        if cut is None:
            advice = (
                "Summarising cannot make it fit. Send less, start the server with a larger "
                "context, or choose a model with more room."
            )
            raise ModelError(Code.CONTEXT_LENGTH, f"{error.message} {advice}")
        await _summarise(self._session, cut, "overflow")


def _ever_deeper(session: EngineSession) -> Iterator[int]:
    for share in (_KEPT, 0):
        conversation = session.fold(Conversation)
        cut = _cut(conversation, keep=share * min(session.window, _guessed(conversation)))
        if _gain(conversation, cut):
            yield cut
    # Results that are too large even alone can go too. The user's own prompt cannot.
    conversation = session.fold(Conversation)
    if session.fold(TurnProgress).reply and _gain(conversation, len(conversation.messages)):
        yield len(conversation.messages)


def _cut(conversation: Conversation, keep: float) -> int:
    """How many messages to summarise, so that about `keep` tokens and the newest exchange stay."""
    messages, places = conversation.messages, conversation.places
    kept, cut = 0, None
    for index in reversed(range(len(messages))):
        kept += places[index].tokens
        if cut is not None and kept > keep:
            break
        # A result stays with its call. So does a message that was written between the two, since
        # a span of entries could not part it from them.
        is_whole = not isinstance(messages[index], ToolResult)
        if is_whole and all(place.seq < places[index].seq for place in places[:index]):
            cut = index
    return cut or 0


def _guessed(conversation: Conversation) -> int:
    return sum(place.tokens for place in conversation.places)


def _gain(conversation: Conversation, cut: int) -> int:
    """The tokens before `cut` that are not a summary already."""
    older = zip(conversation.messages[:cut], conversation.places, strict=False)
    return sum(place.tokens for message, place in older if not getattr(message, "supersedes", None))


async def _summarise(session: EngineSession, cut: int, reason: Reason, focus: str = "") -> None:
    conversation = session.fold(Conversation)
    older, seqs = conversation.messages[:cut], [place.seq for place in conversation.places[:cut]]
    start, last = session.append(SummaryStart(reason=reason)).seq, max(seqs)
    try:
        text = await request_summary(session, older, focus)
    except ModelError as error:
        failed = SummaryEnd(start=start, status="failed", code=error.code, message=error.message)
        session.append(failed)
        raise
    parts = [f"{Code.CONTEXT_LENGTH}: {_PREFACE}" if reason == "overflow" else _PREFACE, text]
    parts += (words for words, seq in session.state.reminders.items() if seq <= last)
    parts += _words_of_the_turn(session, last)
    summary = UserMessage(
        source="summary",
        content=[TextPart(text="\n\n".join(parts))],
        supersedes=Span(first=min(seqs), last=last),
    )
    session.append(summary)
    tokens = session.fold(Conversation).tokens
    session.append(
        SummaryEnd(start=start, status="completed", tokens=tokens, context_window=session.window)
    )


def _words_of_the_turn(session: EngineSession, last: int) -> Iterator[str]:
    """The prompt and the steering up to the entry `last`, which a summary might get wrong."""
    steers, room = dict(steering(session.record).messages), session.window // 4
    asked = (words for seq, words in session.state.asked if seq <= last and seq not in steers)
    if began := "\n\n".join(asked):
        yield f"Your present turn began with:\n{began[:room]}"
    parts = (part for seq, each in steers.items() if seq <= last for part in each.content)
    if added := "\n\n".join(part.text for part in parts if isinstance(part, TextPart)):
        yield f"The user then added:\n{added[-room:]}"
