"""Shows a small model the file tools' paths from the working folder.

It copies an absolute path into its next command with no quotes, or makes up others like it. Only
the request is changed, and only nod's own words: a file's text and a command's output stay whole.
"""

import os
from dataclasses import dataclass

from nod.engine import CurrentTurn, SessionContext
from nod_protocol.record import Message, RequestPrepare, ToolResult, Watcher


@dataclass
class RelativePaths(Watcher[SessionContext]):
    turn: CurrentTurn

    async def on_request_prepare(
        self, fact: RequestPrepare, session: SessionContext
    ) -> RequestPrepare:
        if fact.purpose != "step" or not self.turn.model.is_small:
            return fact
        folder = f" {session.workspace.cwd}{os.sep}"
        messages = [_without_folder(message, folder) for message in fact.messages]
        return fact.model_copy(update={"messages": messages})


def _without_folder(message: Message, folder: str) -> Message:
    if not isinstance(message, ToolResult):
        return message
    if message.name not in (("read", "edit", "write") if message.code else ("edit", "write")):
        return message
    first, line_end, quoted = message.text.partition("\n")
    return message.model_copy(update={"text": first.replace(folder, " ", 1) + line_end + quoted})
