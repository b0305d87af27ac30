"""The slash commands that the terminal answers itself. The session's own go to it as prompts."""

import re
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from rich.console import Group

from nod.base.errors import NodError
from nod.base.terminal_text import one_line
from nod.cli import saved
from nod.cli.chat.figures import model_name
from nod.cli.drawing.paint import Margin, words
from nod.cli.opening import reopen, start
from nod.cli.wording import age, tokens
from nod.record.state import total_usage
from nod_protocol.record import Mode

if TYPE_CHECKING:
    from nod.cli.chat.chat import Chat

_MODES = {"ask": "You approve each sensitive call", "code": "Edits run; a model reviews the rest"}
_KEYS = {
    "Enter": "Send; during a turn, queue",
    "Alt-Enter": "New line (or Ctrl-J, or \\ Enter)",
    "Up, Ctrl-R": "Recall or search earlier prompts",
    "Ctrl-C": "Stop the turn, or clear the line",
    "Ctrl-D": "Leave",
}
_MOST_SESSIONS = 15


@dataclass(frozen=True)
class Slash:
    about: str
    run: Callable[["Chat", str], Awaitable[None]]
    hint: str = ""
    waits: bool = False
    """Whether it is queued behind a running turn."""


def parse(text: str) -> tuple[str, str] | None:
    """The name and the rest. A path such as `/etc/hosts` is no command."""
    found = re.fullmatch(r"/([\w-]+)(?:\s+(.*))?", text, re.DOTALL)
    return (_ALIASES.get(found[1], found[1]), found[2] or "") if found else None


async def _help(chat: "Chat", rest: str) -> None:
    _table(chat, {f"/{name} {hint}".strip(): about for name, hint, about in _offered(chat)})
    _table(chat, _KEYS)


async def _model(chat: "Chat", rest: str) -> None:
    choices = chat.session.models
    if rest:
        model = _pick(rest, [each.id for each in choices])
        await chat.session.check_model(model)  # A slip must not be saved as the choice.
        chat.session.set_model(model)
        await chat.session.flush()
        return chat.note(f"The model is {model_name(chat.session.model)} from the next turn on.")
    names = [each.name + " (in use)" * (each.id == chat.session.model) for each in choices]
    _table(chat, {str(number): name for number, name in enumerate(names, start=1)})
    return chat.note(f"Choose with {'/model NUMBER or ' * bool(choices)}/model provider/id.")


async def _mode(chat: "Chat", rest: str) -> None:
    if rest:
        chat.session.set_mode(cast(Mode, rest))  # It refuses any other word.
    else:
        _table(chat, _MODES)
    chat.note(f"The mode is {chat.session.mode}.")


async def _new(chat: "Chat", rest: str) -> None:
    session = await start(chat.agent, chat.flags)
    if chat.session.model and chat.session.model != session.model:
        session.set_model(chat.session.model)
    await chat.switch(session)


async def _sessions(chat: "Chat", rest: str) -> None:
    page = await chat.agent.list_sessions()
    listed = [each for each in page.sessions if each.title and each.id != chat.session.id]
    chat.listed = [each.id for each in listed[:_MOST_SESSIONS]]
    rows = (f"{each.title} · {age(each.updated)}" for each in listed[:_MOST_SESSIONS])
    _table(chat, {str(number): row for number, row in enumerate(rows, start=1)})
    chat.note("Choose with /resume NUMBER." if listed else "This folder has no other session.")


async def _resume(chat: "Chat", rest: str) -> None:
    if not rest:
        return await _sessions(chat, rest)
    if (session_id := saved.full_id(_pick(rest, chat.listed))) == chat.session.id:
        return chat.note("That is this session.")
    return await chat.switch(await reopen(chat.agent, chat.flags, session_id))


async def _usage(chat: "Chat", rest: str) -> None:
    usage = total_usage(list(chat.session.entries))
    _table(chat, {name.removesuffix("_tokens").replace("_", " "): f"{n:,}" for name, n in usage})
    chat.note(f"{tokens(usage)} in session {chat.session.id[: saved.SHORT_ID]}")


async def _quit(chat: "Chat", rest: str) -> None:
    chat.leave()


COMMANDS = {
    "help": Slash("Show the commands and the keys", _help),
    "model": Slash("Show or choose the model", _model, "[ID]"),
    "mode": Slash("Show or choose who approves", _mode, "[MODE]"),
    "new": Slash("Start a new session", _new, waits=True),
    "sessions": Slash("List this folder's sessions", _sessions),
    "resume": Slash("Go on with another session", _resume, "[ID]", waits=True),
    "usage": Slash("Show this session's tokens", _usage),
    "quit": Slash("Leave", _quit),
}
_ALIASES = {"exit": "quit", "clear": "new"}


@dataclass
class SlashCompleter(Completer):
    chat: "Chat"

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterable[Completion]:
        name, space, begun = document.text_before_cursor.partition(" ")
        choices: dict[str, str] = {}
        if name.startswith("/") and not space:
            begun, choices = name, {f"/{each}": about for each, _, about in _offered(self.chat)}
        elif name == "/mode":
            choices = _MODES
        elif name == "/model":
            choices = {each.id: "" for each in self.chat.session.models}
        for choice, about in choices.items():
            if choice.startswith(begun):
                yield Completion(one_line(choice), -len(begun), display_meta=one_line(about, 60))


def _offered(chat: "Chat") -> Iterator[tuple[str, str, str]]:
    yield from ((name, each.hint, each.about) for name, each in COMMANDS.items())
    for name, command in chat.session.commands.items():
        if name not in COMMANDS:
            yield name, "", command.description


def _pick(given: str, listed: list[str]) -> str:
    """A small number is a place in the list, and anything else stands for itself."""
    if not (given.isdecimal() and len(given) < 4):
        return given
    if not 1 <= int(given) <= len(listed):
        raise NodError(f"The list has no number {given}. Give the command alone to see it.")
    return listed[int(given) - 1]


def _table(chat: "Chat", rows: dict[str, str]) -> None:
    width = min(max(map(len, rows), default=0), 14)
    lines = (
        Margin(f"  {one_line(key):<{width}}  ", words(one_line(value)), "accent")
        for key, value in rows.items()
    )
    chat.transcript.print(Group(*lines))
