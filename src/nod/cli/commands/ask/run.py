"""Runs the turn of `nod ask`, prints its outcome, and chooses the exit status."""

import sys
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import anyio
import typer

from nod import Session
from nod.base.errors import NodError, TurnError
from nod.base.terminal_text import is_attended, plain, plain_json
from nod.cli.commands.ask.progress import Progress
from nod.cli.commands.ask.unattended import Unattended
from nod.cli.display.screen_lock import ScreenLock
from nod.cli.display.translator import EventTranslator
from nod.cli.flags import Flags
from nod.cli.process.signals import run_until_signalled
from nod.cli.sessions.selection import select_session, terminal_agent
from nod.record.state import last_words, total_usage
from nod_protocol import Model
from nod_protocol.record import Entry, Goal, Outcome, TurnEnd

if TYPE_CHECKING:
    from nod.cli.rendering.dialogs import Dialogs

FAILED, UNAPPROVED, CUT_SHORT = 1, 3, 4


def ask(flags: Flags, prompt: str, *, as_json: bool, quiet: bool) -> int:
    streams = sys.stdout.isatty() and not as_json
    screen = ScreenLock(Progress(streams=streams, quiet=quiet).show)
    turn = _TurnRun(flags, prompt, screen, Unattended(flags))
    signal_status = run_until_signalled(turn.run)
    outcome = turn.outcome()
    for advice in dict.fromkeys(turn.unattended.advice()):
        typer.echo(advice, err=True)
    if as_json:
        typer.echo(plain_json(outcome.model_dump_json()))
    elif outcome.text and not streams and outcome.stop_reason not in ("error", "cancelled"):
        typer.echo(plain(outcome.text).removesuffix("\n"))
    if signal_status:
        return signal_status
    if outcome.stop_reason != "end_turn":
        return FAILED if outcome.stop_reason == "error" else CUT_SHORT
    if outcome.unapproved:
        return UNAPPROVED
    goals = [each.data for each in turn.entries if isinstance(each.data, Goal)]
    return CUT_SHORT if goals and goals[-1].status == "out_of_rounds" else 0


@dataclass
class _TurnRun:
    flags: Flags
    prompt: str
    screen: ScreenLock
    unattended: Unattended
    translator: EventTranslator = field(default_factory=EventTranslator)
    entries: list[Entry[Model]] = field(default_factory=list)
    session_id: str | None = None
    error: NodError | OSError | None = None

    async def run(self) -> None:
        try:
            async with terminal_agent(self.flags, **self._user_callbacks()) as agent:
                await self._run_in(await select_session(agent, self.flags))
        except (NodError, OSError) as error:
            self.error = error
            self.screen.show(self.translator.translate_error(error))

    def outcome(self) -> Outcome:
        ends = (each.data for each in reversed(self.entries) if isinstance(each.data, TurnEnd))
        end = next(ends, TurnEnd(stop_reason="cancelled"))
        if isinstance(self.error, TurnError):
            end = TurnEnd(stop_reason="error", code=self.error.code, message=self.error.message)
        elif self.error:
            end = TurnEnd(stop_reason="error", message=str(self.error))
        return Outcome(
            text=last_words(self.entries),
            usage=total_usage(self.entries),
            session_id=self.session_id,
            unapproved=self.unattended.unapproved,
            **dict(end),
        )

    async def _run_in(self, session: Session) -> None:
        self.session_id, self.unattended.cwd = session.id, session.cwd
        first = len(session.entries)
        try:
            async with session.stream(self.prompt) as turn:
                async for event in turn:
                    self.screen.show(self.translator.translate(event))
        finally:
            self.entries = list(session.entries[first:])
            for entry in self.entries:  # After a signal, the last ones have not been shown.
                self.screen.show(self.translator.translate(entry))
            with anyio.CancelScope(shield=True):
                if await session.discard_if_unused():
                    self.session_id = None

    def _user_callbacks(self) -> dict[str, Any]:
        if not is_attended():
            return {"on_permission": self.unattended.approve}
        return {
            "on_permission": lambda request: self._dialogs().approve(request),
            "on_question": lambda questionnaire: self._dialogs().question(questionnaire),
        }

    def _dialogs(self) -> "Dialogs":
        """Imported at the first question, since it loads rich."""
        from nod.cli.commands.ask.interactive import terminal_dialogs

        return terminal_dialogs(self.screen)
