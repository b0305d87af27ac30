"""Slash commands: a prompt that starts with `/name`, where the session knows that name."""

import re

from nod.engine.session import EngineSession
from nod_protocol.record import TextPart, UserMessage


def command_in(prompt: UserMessage) -> tuple[str, str] | None:
    """The name after the slash, and the rest of the text."""
    match prompt:
        case UserMessage(source="user", content=[TextPart(text=text), *_]):
            if found := re.fullmatch(r"\s*/([\w-]+)(?:\s+(.*))?", text, re.DOTALL):
                return found[1], found[2] or ""
    return None


async def expansion(session: EngineSession, prompt: UserMessage) -> str:
    """What a command tells the model; nothing for any other prompt."""
    name, rest = command_in(prompt) or ("", "")
    command = session.registry.commands.get(name)
    return await command.expand(rest) if command and command.expand else ""
