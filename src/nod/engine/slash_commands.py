"""Expands a prompt that starts with `/name`, where the session knows that name."""

from nod.base.errors import NodError, TurnError
from nod.base.slash_commands import command_in
from nod.engine.session import EngineSession
from nod_protocol.record import Code, UserMessage


async def expansion(session: EngineSession, prompt: UserMessage) -> str:
    """What a command tells the model; nothing for any other prompt."""
    name, rest = command_in(prompt) or ("", "")
    command = session.registry.commands.get(name)
    try:
        return await command.expand(rest) if command and command.expand else ""
    except TurnError:
        raise
    except NodError as error:
        raise TurnError(Code.COMMAND_FAILED, f"/{name}: {error}") from None
