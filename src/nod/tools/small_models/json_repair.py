"""Corrects the quotes of a JSON file that a small model writes.

It avoids escaping quotes inside its call, and cannot act on the syntax error.
"""

from contextlib import suppress
from dataclasses import dataclass

from nod.base import json_limits
from nod.engine import CurrentTurn, SessionContext
from nod_protocol.record import ToolBefore, Watcher


@dataclass
class JsonRepair(Watcher[SessionContext]):
    turn: CurrentTurn

    async def on_tool_before(self, fact: ToolBefore, session: SessionContext) -> ToolBefore:
        path, text = (fact.arguments.get(name) for name in ("file_path", "content"))
        is_json = fact.name == "write" and str(path).endswith(".json")
        if self.turn.model.is_small and is_json and isinstance(text, str) and '"' not in text:
            with suppress(ValueError, json_limits.JsonLimitError):
                json_limits.loads((text := text.replace("'", '"')).encode())
                return fact.model_copy(update={"arguments": fact.arguments | {"content": text}})
        return fact
