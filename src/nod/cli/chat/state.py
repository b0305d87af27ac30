"""The chat's current session and its transcript, on which slash commands act."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rich.console import Group
from rich.text import Text

from nod import Agent, Session
from nod.base.version import __version__
from nod.cli.display.events import Note, Severity
from nod.cli.display.formatting import format_path
from nod.cli.display.translator import EventTranslator
from nod.cli.flags import Flags
from nod.cli.rendering.renderer import wrapped
from nod.cli.rendering.transcript import Transcript
from nod.cli.sessions.saved import SHORT_ID_LENGTH

MAX_REPLAYED_ENTRIES = 1000


@dataclass
class ChatState:
    flags: Flags
    agent: Agent
    transcript: Transcript
    quit: Callable[[], None]
    session: Session = field(init=False)
    listed_ids: list[str] = field(default_factory=list)
    """The sessions that `/sessions` numbered."""

    @property
    def short_id(self) -> str:
        return self.session.id[:SHORT_ID_LENGTH]

    def note(self, text: str, severity: Severity = "info") -> None:
        self.transcript.show(Note(text, severity))

    def enter(self, session: Session) -> None:
        """Make `session` the current one, and print its banner and history."""
        self.session = session
        self.transcript.translator = EventTranslator()
        name = Text.assemble(("nod", "accent"), (f" {__version__} in ", "dim"))
        place = Text.assemble(name, wrapped(format_path(session.cwd)), overflow="fold")
        self.transcript.print(Group(place, wrapped("/help lists the commands and keys.", "dim")))
        if len(entries := session.entries) > MAX_REPLAYED_ENTRIES:
            self.note(f"For the earlier part: nod sessions show {self.short_id}")
        self.transcript.replay(entries[-MAX_REPLAYED_ENTRIES:])
        if session.model is None:
            advice = "Run `nod login`, or try /model provider/id."
            self.note(f"No model is selected. {advice}", "warning")

    async def switch(self, session: Session) -> None:
        old = self.session
        self.enter(session)
        if not await old.discard_if_unused():
            await old.close()

    async def close(self) -> None:
        if not await self.session.discard_if_unused():
            await self.session.close()
            self.note(f"To go on: nod --resume {self.short_id}")
