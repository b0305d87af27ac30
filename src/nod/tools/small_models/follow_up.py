"""Sends a small model back to work when it stops early. It often reports a success all the same."""

import re
from collections.abc import Sequence

from nod.engine import SessionContext
from nod.record import Conversation
from nod.tools.small_models.fresh_tries import MENDABLE
from nod_protocol.record import (
    AssistantMessage,
    Message,
    ToolResult,
    TurnStopping,
    UserMessage,
    Watcher,
)

MAX_FOLLOW_UPS = 1

_LOOKING = ("read", "search", "think", "fetch")
_CLAIMS_A_CHANGE = re.compile(
    r"\b(I|I've|I have|has been|have been|was|were) (successfully )?(added|changed|created|deleted"
    r"|edited|fixed|modified|moved|removed|renamed|replaced|set|updated|wrote|written)\b"
)


class FollowUp(Watcher[SessionContext]):
    def __init__(self) -> None:
        self._turn, self._sent = 0, 0

    async def on_turn_stopping(self, fact: TurnStopping, session: SessionContext) -> None:
        conversation = session.fold(Conversation)
        if not session.model.is_small or conversation.unanswered:
            return
        if fact.turn != self._turn:
            self._turn, self._sent = fact.turn, 0
        if self._sent < MAX_FOLLOW_UPS and (fault := _fault(session, conversation.messages)):
            self._sent += 1
            task = " ".join(words for _, words in session.state.asked)
            session.tell(f"{fault} {task[:1000]}")


def _fault(session: SessionContext, messages: Sequence[Message]) -> str | None:
    results: list[ToolResult] = []
    for message in reversed(messages):
        if isinstance(message, UserMessage) and message.source != "context":
            break
        if isinstance(message, ToolResult):
            results.append(message)
    if any(result.code not in (None, *MENDABLE) for result in results):
        return None
    tools = (session.tools[result.name] for result in results if not result.code)
    has_acted = any(tool.spec.kind not in _LOOKING for tool in tools)
    answer = messages[-1].text if isinstance(messages[-1], AssistantMessage) else ""
    if not has_acted and _CLAIMS_A_CHANGE.search(answer):
        return "No file has changed yet. Call a tool to do it."
    return None
