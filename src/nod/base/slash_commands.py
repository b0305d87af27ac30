"""Recognises a slash command: `/name`, and then the rest of the text."""

import re

from nod_protocol.record import TextPart, UserMessage


def parse_command(text: str) -> tuple[str, str] | None:
    """The name and the rest. None for other text, such as `/etc/hosts`."""
    found = re.fullmatch(r"\s*/(\w[\w.:-]*)(?:\s+(.*))?", text, re.DOTALL)
    return (found[1], found[2] or "") if found else None


def command_in(prompt: UserMessage) -> tuple[str, str] | None:
    match prompt:
        case UserMessage(source="user", content=[TextPart(text=text), *_]):
            return parse_command(text)
    return None
