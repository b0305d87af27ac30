"""Prompts a small model to continue when it stops early. It matches English phrases only."""

import re
from collections.abc import Mapping, Sequence

from nod.engine import CurrentTurn, SessionContext, Tool
from nod.record import Conversation
from nod.tools.small_models.fresh_tries import RETRYABLE_CODES, task_text
from nod_protocol.record import (
    AssistantMessage,
    Message,
    ToolResult,
    TurnStopping,
    UserMessage,
    Watcher,
)

_READ_ONLY_KINDS = {"read", "search", "think", "fetch"}
_CLAIMS_A_CHANGE = re.compile(
    r"\b(I|I've|I have) (successfully )?(added|changed|corrected|created|deleted|edited|fixed"
    r"|modified|moved|removed|renamed|replaced|set|updated|wrote|written)\b"
)
_ASKS_FOR_A_RUN = re.compile(r"(?:^|[.,;]\s+(?:and\s+)?|\bthen,?\s+)(run\b.*)", re.IGNORECASE)


class FollowUp(Watcher[SessionContext]):
    """Each follow-up is sent at most once in a turn."""

    def __init__(self, turn: CurrentTurn, tools: Mapping[str, Tool]) -> None:
        self._turn, self._tools = turn, tools
        self._edit_reminder_turn = self._run_reminder_turn = 0

    async def on_turn_stopping(self, fact: TurnStopping, session: SessionContext) -> None:
        conversation = session.fold(Conversation)
        if not self._turn.model.is_small or conversation.unanswered:
            return
        if (turn := _turn_so_far(self._tools, conversation.messages)) is None:
            return
        task, kinds, answer = turn
        if kinds <= _READ_ONLY_KINDS and _CLAIMS_A_CHANGE.search(answer):
            if self._edit_reminder_turn != fact.turn and "edit" in self._tools:
                self._edit_reminder_turn = fact.turn
                session.tell(f"Nothing is changed yet. Use edit now. {task}")
            else:
                session.warn("The model speaks of a change, but no call of this turn made one.")
        elif (
            "execute" not in kinds
            and self._run_reminder_turn != fact.turn
            and "bash" in self._tools
        ):
            self._run_reminder_turn = fact.turn
            if request := _ASKS_FOR_A_RUN.search(task):
                session.tell(f"Now {request[1]}")


def _turn_so_far(
    tools: Mapping[str, Tool], messages: Sequence[Message]
) -> tuple[str, set[str], str] | None:
    """The task, the kinds of the successful calls, and the answer. None after a refusal."""
    answer = messages[-1].text if isinstance(messages[-1], AssistantMessage) else ""
    kinds: set[str] = set()
    for message in reversed(messages):
        if isinstance(message, UserMessage) and message.source != "context":
            return (task_text(message), kinds, answer) if message.source != "summary" else None
        if isinstance(message, ToolResult) and message.code not in RETRYABLE_CODES:
            if message.code or message.name not in tools:
                return None
            kinds.add(tools[message.name].spec.kind)
    return None
