"""Slash commands: the chat's own, and the session's. One that expands is sent as a prompt."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial

from nod import Command, Session
from nod.base.errors import NodError
from nod.base.slash_commands import parse_command
from nod.cli.chat.input.keys import KEYS
from nod.cli.chat.slash import choices, rewinds, sessions
from nod.cli.chat.state import KEY_COLUMNS, ChatState

_ALIASES = {"exit": "quit", "clear": "new", "sessions": "resume"}
_RENAMED = "custom:"


@dataclass(frozen=True)
class SlashCommand:
    description: str
    run: Callable[[ChatState, str], Awaitable[None]]
    hint: str = ""
    waits: bool = False
    """Whether it is queued behind a running turn. Once started, it is not stopped."""


def parse(text: str) -> tuple[str, str]:
    """A command's name and argument. Both are empty for `/etc/hosts`, or after a first space."""
    name, rest = (text.startswith("/") and parse_command(text)) or ("", "")
    return _ALIASES.get(name, name), rest.strip()


def find(session: Session, text: str) -> SlashCommand | None:
    """What answers this line with no turn. None if it is for the model."""
    name, _ = parse(text)
    if name in _COMMANDS:
        return _COMMANDS[name]
    if command := _session_commands(session).get(name):
        return command.run and SlashCommand(command.description, partial(_answer, name))
    return SlashCommand("", partial(_refuse, name)) if name else None


def is_known(session: Session, text: str) -> bool:
    return parse(text)[0] in _all_commands(session)


def as_prompt(session: Session, text: str) -> str:
    """The line with its command named as the session knows it."""
    is_renamed = parse(text)[0] in _session_commands(session).keys() - session.commands.keys()
    return text.replace(_RENAMED, "", 1) if is_renamed else text


def words_after(session: Session, command: str) -> Mapping[str, str]:
    """What can follow `command` on the line, each with its description."""
    if not command:
        return {f"/{name}": text for name, (_, text) in _all_commands(session).items()}
    return choices.arguments(session, parse(command)[0])


def _session_commands(session: Session) -> dict[str, Command]:
    """A user's file with the name of one of the chat's commands is `/custom:NAME`."""
    return {
        _RENAMED * bool(each.expand and name in _COMMANDS | _ALIASES) + name: each
        for name, each in session.commands.items()
    }


def _all_commands(session: Session) -> dict[str, tuple[str, str]]:
    """By name: the hint at its argument, and its description."""
    own = {name: (each.hint, each.description) for name, each in _COMMANDS.items()}
    return own | {
        name: (re.sub(r"^([^[<].*)", r"[\1]", each.hint or ""), each.description)
        for name, each in _session_commands(session).items()
        if name not in own
    }


async def _answer(name: str, chat: ChatState, argument: str) -> None:
    await chat.run_command(name, argument)


async def _refuse(name: str, chat: ChatState, argument: str) -> None:
    near = get_close_matches(name, _all_commands(chat.session), 1, cutoff=0.7)
    advice = f"Did you mean /{near[0]}?" if near else "/help lists them."
    if argument and not near:
        advice += " To send the line as a message, start it with a space."
    raise NodError(f"No such command: /{name}. {advice}")


async def _help(chat: ChatState, argument: str) -> None:
    rows = {}
    for name, (hint, text) in _all_commands(chat.session).items():
        usage = f"/{name} {hint}".strip()
        fits = len(usage) <= KEY_COLUMNS or not hint
        rows[usage if fits else f"/{name}"] = text if fits else f"{text}: {usage}"
    chat.print_table(rows)
    chat.print_table(KEYS)


async def _quit(chat: ChatState, argument: str) -> None:
    chat.quit()


_COMMANDS = {
    "help": SlashCommand("Show the commands and the keys", _help),
    "model": SlashCommand("Choose the model", choices.model, "[ID]"),
    "effort": SlashCommand("Choose how hard the model thinks", choices.effort, "[LEVEL]"),
    "mode": SlashCommand("Choose who approves", choices.mode, "[MODE]"),
    "plan": SlashCommand("Switch planning on or off", choices.plan, "[TASK]"),
    "sandbox": SlashCommand("Switch the sandbox on or off", choices.sandbox, "[on|off]"),
    "undo": SlashCommand("Take back the last turn", partial(rewinds.go_back, "undo"), waits=True),
    "rewind": SlashCommand("Go back to before a turn", rewinds.rewind, "[TURN]", waits=True),
    "redo": SlashCommand("Undo the last rewind", partial(rewinds.go_back, "redo"), waits=True),
    "diff": SlashCommand("Show what this session changed", rewinds.diff),
    "fork": SlashCommand("Go on in a copy of this session", rewinds.fork, waits=True),
    "new": SlashCommand("Start a new session", sessions.new, waits=True),
    "resume": SlashCommand("Go on with another session", sessions.resume, "[ID]", waits=True),
    "usage": SlashCommand("Show this session's tokens and cost", sessions.usage),
    "login": SlashCommand("Sign in to a provider", choices.login, "[PROVIDER]", waits=True),
    "quit": SlashCommand("Leave", _quit),
}
