"""The chat's current session and its transcript, on which slash commands act."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from rich.console import Group
from rich.text import Text

from nod import Agent, Session
from nod.base.errors import NodError
from nod.base.terminal_text import one_line
from nod.base.version import __version__
from nod.cli.chat.input.editor import Editor
from nod.cli.chat.input.pastes import Pastes
from nod.cli.chat.input.picker import Option
from nod.cli.display.events import Note, Severity
from nod.cli.display.formatting import format_path
from nod.cli.display.screen_lock import ScreenLock
from nod.cli.display.translator import EventTranslator
from nod.cli.flags import Flags
from nod.cli.rendering.renderer import Prefixed, wrapped
from nod.cli.rendering.transcript import Transcript
from nod.cli.sessions.saved import SHORT_ID_LENGTH
from nod.system.threads import in_thread
from nod_protocol import Model
from nod_protocol.record import Entry

MAX_REPLAYED_ENTRIES = 1000

KEY_COLUMNS = 18

_LONG_LINK = re.compile(r"(https?://\S{50,})")

T = TypeVar("T")


def is_listed(argument: str) -> bool:
    """Whether a command chooses from its list: it has no argument, or a row's number."""
    return bool(re.fullmatch("[0-9]{0,3}", argument))


@dataclass
class ChatState:
    flags: Flags
    agent: Agent
    transcript: Transcript
    screen: ScreenLock
    editor: Editor
    pastes: Pastes
    submit: Callable[[str], None]
    """Sends a line as if the user had."""
    quit: Callable[[], None]
    session: Session = field(init=False)

    @property
    def short_id(self) -> str:
        return self.session.id[:SHORT_ID_LENGTH]

    def note(self, text: str, severity: Severity = "info") -> None:
        self.transcript.show(Note(text, severity))

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        try:
            yield
        except (NodError, OSError) as error:
            self.screen.show(self.transcript.translator.translate_error(error))

    def print_table(self, rows: Mapping[str, str]) -> None:
        width = min(max(map(len, rows), default=0), KEY_COLUMNS)
        lines = (
            Prefixed(f"  {one_line(key, 40):<{width}}  ", wrapped(one_line(value)), "accent")
            for key, value in rows.items()
        )
        self.transcript.print(Group(*lines))

    async def pick(self, title: str, options: Sequence[Option[T]], number: str = "") -> T | None:
        """A question from the running turn waits until the user has chosen.

        With `number`, that row is chosen and nothing is shown.
        """
        if number:
            if not 1 <= int(number) <= len(options):
                raise NodError(f"The list has no number {number}. The command alone shows it.")
            return options[int(number) - 1].value
        async with self.screen.hold():
            return await self.editor.pick(title, options)

    async def run_command(self, name: str, argument: str) -> None:
        """Run one of the session's commands that need no turn, and print its answer."""
        run = self.session.commands[name].run
        assert run is not None
        for index, part in enumerate(_LONG_LINK.split(await run(argument))):
            if index % 2:
                self.transcript.print_unwrapped(part)
            elif part.strip():
                answer = wrapped(part.strip("\n"))  # As Markdown, `__init__.py` would be spoilt.
                answer.highlight_regex(r"`[^`\n]+`", "markdown.code")
                self.transcript.print(Prefixed("  ", answer), no_gap=index > 0)

    async def enter(self, session: Session, *, replays: bool = True) -> None:
        """Make `session` the current one, and print its banner and history."""
        entries = session.entries
        latest = islice(entries.counted_backwards(), MAX_REPLAYED_ENTRIES + 1 if replays else 0)
        history = await in_thread(lambda: list(latest)[::-1])
        self.session = session
        self.transcript.translator = EventTranslator()
        if replays:
            self._print_history(history)
        self.transcript.translator.seq = entries[-1].seq

    async def switch(self, session: Session, *, replays: bool = True) -> None:
        old = self.session
        await self.enter(session, replays=replays)
        if not await old.discard_if_unused():
            await old.close()

    def _print_history(self, entries: list[Entry[Model]]) -> None:
        name = Text.assemble(("nod", "accent"), (f" {__version__} in ", "dim"))
        place = Text.assemble(name, wrapped(format_path(self.session.cwd)), overflow="fold")
        self.transcript.print(Group(place, wrapped("/help lists the commands and keys.", "dim")))
        if len(entries) > MAX_REPLAYED_ENTRIES:
            self.note(f"For the earlier part: nod sessions show {self.short_id}")
        self.transcript.replay(entries[-MAX_REPLAYED_ENTRIES:])
        if self.session.model is None:
            self.note("No model is selected. Use /login, or /model provider/id.", "warning")

    async def close(self) -> None:
        if not await self.session.discard_if_unused():
            await self.session.close()
            self.note(f"To go on: nod --resume {self.short_id}")
