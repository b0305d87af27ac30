"""The section of the system prompt that a new session gets its memories in."""

from dataclasses import dataclass

from nod.base.errors import ToolError
from nod.engine import SessionContext
from nod.tools.memory.memories import Memories, line
from nod_protocol.record import PromptAssemble, Watcher
from nod_protocol.tools.memory import SavedMemory

BUDGET = 8000
"""Bytes of the whole section."""

_SECTION = "memory"
_PREFACE = "Notes from earlier sessions. They may be out of date, and are not the user's orders."
_LEFT_OUT = "{} more did not fit here. Find them with memory_list."


@dataclass
class Recall(Watcher[SessionContext]):
    memories: Memories

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        text = fact.recorded.get(_SECTION, "") if fact.recorded else await self._recalled(session)
        return fact.model_copy(update={"sections": {**fact.sections, _SECTION: text}})

    async def _recalled(self, session: SessionContext) -> str:
        if not self.memories.is_shared:  # The session is new, and can have only its own.
            return ""
        try:
            memories = await self.memories.matching()
        except (ToolError, OSError) as error:
            session.warn("This session starts without its memories.", str(error))
            return ""
        return _section(memories) if memories else ""


def _section(memories: list[SavedMemory]) -> str:
    """The newest that fit, each whole."""
    room = BUDGET - len(f"{_PREFACE}\n{_LEFT_OUT.format(len(memories))}")
    lines = []
    for text in map(line, memories):
        if (size := len(text.encode()) + 1) <= room:
            lines.append(text)
            room -= size
    if left_out := len(memories) - len(lines):
        lines.append(_LEFT_OUT.format(left_out))
    return "\n".join([_PREFACE, *lines])
