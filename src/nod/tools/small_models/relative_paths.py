"""Shows a small model the file tools' paths from the working folder.

It copies an absolute path into its next command with no quotes, or makes up others like it. Only
the request is changed, and only nod's own words: a file's text and a command's output stay whole.
"""

import os
from pathlib import Path

from nod_protocol.record import Message, ToolResult


def with_relative_path(message: Message, cwd: Path) -> Message:
    if not isinstance(message, ToolResult):
        return message
    if message.name not in (("read", "edit", "write") if message.code else ("edit", "write")):
        return message
    folder = f" {cwd}{os.sep}"
    first, line_end, quoted = message.text.partition("\n")
    return message.model_copy(update={"text": first.replace(folder, " ", 1) + line_end + quoted})
