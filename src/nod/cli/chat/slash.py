"""The slash commands that the chat handles itself. The session's own are sent as prompts."""

import re
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import cast

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from rich.console import Group

from nod import Session
from nod.base.errors import NodError
from nod.base.terminal_text import one_line
from nod.cli.chat.state import ChatState
from nod.cli.chat.status_line import model_name
from nod.cli.display.formatting import format_age, format_usage
from nod.cli.rendering.renderer import Prefixed, wrapped
from nod.cli.sessions import saved
from nod.cli.sessions.selection import resume_session, start_session
from nod.record.state import total_usage
from nod.system.threads import in_thread
from nod_protocol.record import Mode

_MODES = {"ask": "You approve each sensitive call", "code": "Edits run; a model reviews the rest"}
_KEYS = {
    "Enter": "Send; during a turn, queue",
    "Alt-Enter": "New line (or Ctrl-J, or \\ Enter)",
    "Up, Ctrl-R": "Recall or search earlier prompts",
    "Ctrl-C": "Stop the turn, or clear the line",
    "Ctrl-D": "Leave",
}
_MAX_LISTED_SESSIONS = 15


@dataclass(frozen=True)
class SlashCommand:
    description: str
    run: Callable[[ChatState, str], Awaitable[None]]
    hint: str = ""
    waits: bool = False
    """Whether it is queued behind a running turn."""


def parse(text: str) -> tuple[str, str]:
    """A command's name and argument. Both are empty for other text, such as `/etc/hosts`."""
    found = re.fullmatch(r"/([\w-]+)(?:\s+(.*))?", text, re.DOTALL)
    return (_ALIASES.get(found[1], found[1]), found[2] or "") if found else ("", "")


async def _help(chat: ChatState, argument: str) -> None:
    commands = _all_commands(chat.session)
    _print_table(chat, {f"/{name} {hint}".strip(): text for name, hint, text in commands})
    _print_table(chat, _KEYS)


async def _model(chat: ChatState, argument: str) -> None:
    choices = chat.session.models
    if argument:
        model = _pick(argument, [each.id for each in choices])
        await chat.session.check_model(model)  # A typo must not be saved as the choice.
        chat.session.set_model(model)
        await chat.session.flush()
        return chat.note(f"The model is {model_name(chat.session.model)} from the next turn on.")
    names = [each.name + " (in use)" * (each.id == chat.session.model) for each in choices]
    _print_table(chat, {str(number): name for number, name in enumerate(names, start=1)})
    return chat.note(f"Choose with {'/model NUMBER or ' * bool(choices)}/model provider/id.")


async def _mode(chat: ChatState, argument: str) -> None:
    if argument:
        chat.session.set_mode(cast(Mode, argument))  # It refuses any other word.
        await chat.session.flush()
    else:
        _print_table(chat, _MODES)
    chat.note(f"The mode is {chat.session.mode}.")


async def _new(chat: ChatState, argument: str) -> None:
    session = await start_session(chat.agent, chat.flags)
    if chat.session.model and chat.session.model != session.model:
        session.set_model(chat.session.model)
    await chat.switch(session)


async def _sessions(chat: ChatState, argument: str) -> None:
    page = await chat.agent.list_sessions()
    listed = [each for each in page.sessions if each.title and each.id != chat.session.id]
    chat.listed_ids = [each.id for each in listed[:_MAX_LISTED_SESSIONS]]
    rows = (f"{each.title} · {format_age(each.updated)}" for each in listed[:_MAX_LISTED_SESSIONS])
    _print_table(chat, {str(number): row for number, row in enumerate(rows, start=1)})
    chat.note("Choose with /resume NUMBER." if listed else "This folder has no other session.")


async def _resume(chat: ChatState, argument: str) -> None:
    if not argument:
        return await _sessions(chat, argument)
    session_id = await in_thread(saved.resolve_id, _pick(argument, chat.listed_ids))
    if session_id == chat.session.id:
        return chat.note("That is this session.")
    return await chat.switch(await resume_session(chat.agent, chat.flags, session_id))


async def _usage(chat: ChatState, argument: str) -> None:
    usage = total_usage(list(chat.session.entries))
    rows = {name.removesuffix("_tokens").replace("_", " "): f"{n:,}" for name, n in usage}
    _print_table(chat, rows)
    chat.note(f"{format_usage(usage)} in session {chat.short_id}")


async def _quit(chat: ChatState, argument: str) -> None:
    chat.quit()


COMMANDS = {
    "help": SlashCommand("Show the commands and the keys", _help),
    "model": SlashCommand("Show or choose the model", _model, "[ID]"),
    "mode": SlashCommand("Show or choose who approves", _mode, "[MODE]"),
    "new": SlashCommand("Start a new session", _new, waits=True),
    "sessions": SlashCommand("List this folder's sessions", _sessions),
    "resume": SlashCommand("Go on with another session", _resume, "[ID]", waits=True),
    "usage": SlashCommand("Show this session's tokens", _usage),
    "quit": SlashCommand("Leave", _quit),
}
_ALIASES = {"exit": "quit", "clear": "new"}


@dataclass
class SlashCompleter(Completer):
    session: Callable[[], Session]

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterable[Completion]:
        name, space, prefix = document.text_before_cursor.partition(" ")
        choices: dict[str, str] = {}
        if name.startswith("/") and not space:
            prefix = name
            choices = {f"/{each}": text for each, _, text in _all_commands(self.session())}
        elif name == "/mode":
            choices = _MODES
        elif name == "/model":
            choices = {each.id: "" for each in self.session().models}
        for choice, text in choices.items():
            if choice.startswith(prefix):
                yield Completion(one_line(choice), -len(prefix), display_meta=one_line(text, 60))


def _all_commands(session: Session) -> Iterator[tuple[str, str, str]]:
    yield from ((name, each.hint, each.description) for name, each in COMMANDS.items())
    for name, command in session.commands.items():
        if name not in COMMANDS:
            yield name, "", command.description


def _pick(given: str, listed: list[str]) -> str:
    """A small number selects from the list. Anything else is returned as it is."""
    if not (given.isdecimal() and len(given) < 4):
        return given
    if not 1 <= int(given) <= len(listed):
        raise NodError(f"The list has no number {given}. Give the command alone to see it.")
    return listed[int(given) - 1]


def _print_table(chat: ChatState, rows: dict[str, str]) -> None:
    width = min(max(map(len, rows), default=0), 14)
    lines = (
        Prefixed(f"  {one_line(key):<{width}}  ", wrapped(one_line(value)), "accent")
        for key, value in rows.items()
    )
    chat.transcript.print(Group(*lines))
