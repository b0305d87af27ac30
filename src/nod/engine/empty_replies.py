"""A reply with no text and no call, where an answer is owed, is asked for again."""

from collections.abc import Sequence

from nod.base.errors import TurnError
from nod.engine.session import EngineSession
from nod.record import Conversation
from nod_protocol.record import (
    AssistantMessage,
    Code,
    Message,
    StepEnd,
    TextPart,
    ToolResult,
    UserMessage,
)

# At temperature 0 the same request gives the same empty reply, so each try adds other words.
_REMINDERS = (
    "Your reply was empty. If the task needs more steps, make the next tool call. "
    "If it is done, give your answer.",
    "Now answer in a sentence or two: what did you find or do?",
)
# Ollama drops a call that it cannot read, or of a tool that is not on offer. Its tokens remain.
_DROPPED_CALL = "Your call was not valid. Call one of the listed tools, with JSON arguments."
_MIN_CALL_TOKENS = 10
MAX_EMPTY_REPLY_RETRIES = len(_REMINDERS)


class EmptyReplies:
    """The empty replies at one point of a conversation."""

    def __init__(self, session: EngineSession) -> None:
        self._session = session
        self._reminders = iter(_REMINDERS)

    def ask_again(self, reply: AssistantMessage) -> bool:
        """If `reply` will not do, end its step and remind the model, or else fail the turn."""
        session = self._session
        if reply.finish != "stop" or reply.calls or reply.text.strip():
            return False
        if session.model.may_reply_empty or not _owes_answer(session.fold(Conversation).messages):
            return False
        session.append(StepEnd(code=Code.EMPTY_REPLY, message="The model's reply was empty."))
        if (reminder := next(self._reminders, None)) is None:
            raise TurnError(
                Code.EMPTY_REPLY,
                f"The model gave {MAX_EMPTY_REPLY_RETRIES + 1} empty replies in a row. What its "
                "calls did stands. Prompt it again in other words, or choose another model.",
            )
        was_dropped = reply.usage.output_tokens >= _MIN_CALL_TOKENS and not reply.reasoning
        session.tell(_DROPPED_CALL if was_dropped and reminder == _REMINDERS[0] else reminder)
        return True


def is_reminder(message: UserMessage) -> bool:
    """The conversation leaves an empty reply out, so this is the only sign of one."""
    texts = (each.text for each in message.content if isinstance(each, TextPart))
    return any(text in (*_REMINDERS, _DROPPED_CALL) for text in texts)


def _owes_answer(messages: Sequence[Message]) -> bool:
    """A prompt and a call's result want one. Mail and nod's own notes may pass in silence."""
    for message in reversed(messages):
        if isinstance(message, AssistantMessage):
            break
        if isinstance(message, ToolResult) or message.source not in ("mail", "context", "goal"):
            return True
    return False
