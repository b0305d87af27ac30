"""Expands a prompt that starts with `/name`, where the session knows that name."""

from nod.base.errors import NodError, TurnError
from nod.base.slash_commands import command_in
from nod.engine.registry import CUSTOM_PREFIX
from nod.engine.session import EngineSession
from nod_protocol.record import Code, UserMessage


async def expansion(session: EngineSession, prompt: UserMessage) -> str:
    """What a command tells the model; nothing for any other prompt."""
    name, rest = command_in(prompt) or ("", "")
    own, files = session.registry.commands, session.registry.file_commands
    named = (own.get(name), files.get(name), files.get(name.removeprefix(CUSTOM_PREFIX)))
    expand = next((each.expand for each in named if each and each.expand), None)
    try:
        return await expand(rest) if expand else ""
    except TurnError:
        raise
    except NodError as error:
        raise TurnError(Code.COMMAND_FAILED, f"/{name}: {error}") from None
