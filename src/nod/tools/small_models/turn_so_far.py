"""What a small model has been asked in this turn, and what it has done."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from nod.base.slash_commands import command_in
from nod.engine.empty_replies import is_reminder
from nod.record.calls import parse_arguments
from nod.tools.small_models.clauses import without_prohibitions
from nod.tools.small_models.fresh_tries import RETRYABLE_CODES, has_failed, task_text
from nod_protocol.record import AssistantMessage, Message, RequestedCall, ToolResult, UserMessage

_CHANGING_COMMAND = re.compile(r"\b(?:mv|cp|rm|rmdir|mkdir|touch|tee|sed -i)\b|(?<!2)>")
_ONLY_LOOK = ("read", "read_image", "grep", "glob", "find_tools")


@dataclass(frozen=True)
class MadeCall:
    """A call and its result."""

    tool: str
    arguments: dict[str, Any]
    text: str

    @property
    def changes(self) -> bool:
        """An unknown tool may have."""
        if self.tool == "bash":
            return bool(_CHANGING_COMMAND.search(self.arguments.get("command", "")))
        return self.tool not in _ONLY_LOOK

    def names(self, path: str) -> bool:
        """The model may have left out the folders."""
        name = path.rpartition("/")[2]
        return name in self._paths_text and bool(
            re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", self._paths_text)
        )

    @cached_property
    def _paths_text(self) -> str:
        return " ".join(str(self.arguments.get(it, "")) for it in ("file_path", "path", "command"))


@dataclass
class TurnSoFar:
    task: str
    """What the user asked for. Empty if the prompt is another's, or a slash command."""
    earlier: list[MadeCall]
    """Of the turns before."""
    done: list[MadeCall] = field(default_factory=list)
    failed: list[MadeCall] = field(default_factory=list)
    replies: int = 0
    has_stumbled: bool = False
    """Whether a call has failed, or the model has stopped and been sent back."""


def turn_so_far(messages: Sequence[Message]) -> TurnSoFar | None:
    """None after a refusal, which must not be worked around, and after a summary."""
    turn, calls = None, dict[str, RequestedCall]()
    for message in messages:
        if isinstance(message, UserMessage) and message.source != "context":
            earlier: list[MadeCall] = [*turn.earlier, *turn.done] if turn else []
            turn = TurnSoFar(_task(message), earlier) if message.source != "summary" else None
        elif turn and isinstance(message, AssistantMessage) and message.model != "example":
            calls = {each.id: each for each in message.calls}
            turn.replies += 1
        elif turn and isinstance(message, ToolResult):
            if message.code and message.code not in RETRYABLE_CODES:
                turn = None
            elif call := calls.get(message.call_id):
                made = turn.failed if has_failed(message) else turn.done
                made.append(MadeCall(message.name, _arguments(call), message.text))
                turn.has_stumbled |= has_failed(message)
        elif turn and isinstance(message, UserMessage) and (turn.replies or is_reminder(message)):
            turn.has_stumbled = True
    return turn


def _task(prompt: UserMessage) -> str:
    is_users = prompt.source == "user" and not command_in(prompt)
    return without_prohibitions(task_text(prompt)) if is_users else ""


def _arguments(call: RequestedCall) -> dict[str, Any]:
    with suppress(ValueError):
        return call.repaired.arguments if call.repaired else parse_arguments(call.arguments)
    return {}
