"""Slash commands that are answered with no model and no turn, such as `/diff`."""

import re
from collections.abc import Awaitable, Callable

from nod import Command, Session
from nod.acp.server import cards
from nod.acp.server.editor_wrapping import own_texts
from nod.acp.server.view import View
from nod.base.slash_commands import command_in
from nod.base.terminal_text import plain
from nod_protocol.record import Part, UserMessage

_LINK = re.compile(r"https?://[\w.~:/?#@&+=%-]+")
_CHANGED_BY_MARKDOWN = re.compile(r"[\n*_<\[\\]")


def typed_command(session: Session, parts: list[Part]) -> tuple[Command | None, str]:
    """The session's slash command that a message starts with, and the rest of the text."""
    name, rest = command_in(UserMessage(source="user", content=parts)) or ("", "")
    return session.commands.get(name), rest


def run_command_in(opened: View, parts: list[Part]) -> Callable[[], Awaitable[None]] | None:
    """If the user typed such a command: a function that runs it and sends its answer.

    It must be the only text, since a client may put a file's text or an old message first.
    """
    command, rest = typed_command(opened.session, parts)
    if command is None or (run := command.run) is None or len(own_texts(parts)) > 1:
        return None

    async def run_and_answer() -> None:
        await opened.caught_up()
        answer = plain(await run(rest)).rstrip("\n")
        if _CHANGED_BY_MARKDOWN.search(_LINK.sub("", answer)):  # A link stays one to click.
            answer = cards.fenced(answer, "diff" if answer.startswith("diff --git") else "")
        await opened.say(answer)  # Before any wait, so that a late cancel hides no change.
        await opened.session.flush()
        await opened.selectors.tell_options()

    return run_and_answer
