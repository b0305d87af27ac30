"""Repeats the user's question, or their next order, after a call's result.

A small model attends to little but the last message. Without the question there, it reports what
it did, or gives the first line of the result.
"""

import re

from nod.tools.small_models.turn_so_far import TurnSoFar
from nod_protocol.record import Message, TextPart, ToolResult, UserMessage

_ASKS = re.compile(r"\b(?:what|which|where|who|when|why|how|whether|tell|report)\b", re.IGNORECASE)


def with_question(messages: list[Message], turn: TurnSoFar) -> list[Message]:
    """Not after a repeated call, which the question may have caused."""
    last = messages[-1]
    if not (isinstance(last, ToolResult) and turn.done and _ASKS.search(turn.task)):
        return messages
    *earlier, call = turn.done
    if call.text != last.text or call.changes or call in earlier:
        return messages
    return with_reminder(messages, f"Question: {turn.task}\nAnswer:")


def with_reminder(messages: list[Message], text: str) -> list[Message]:
    """In the last message. As a message of its own, it would start the task again."""
    *before, last = messages
    if isinstance(last, ToolResult):
        last = last.model_copy(update={"text": f"{last.text}\n\n{text}"})
    elif isinstance(last, UserMessage):
        last = last.model_copy(update={"content": [*last.content, TextPart(text=text)]})
    return [*before, last]
