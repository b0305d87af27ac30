"""One turn, from the flags to the exit code."""

import sys
from dataclasses import dataclass, field
from typing import Any

import anyio
import typer

from nod.api.session import Session
from nod.base.errors import NodError, TurnError
from nod.base.terminal_text import is_attended, plain, plain_json
from nod.cli.asking.attended import Attended
from nod.cli.asking.progress import Progress
from nod.cli.asking.unattended import Unattended
from nod.cli.flags import Flags
from nod.cli.floor import Floor
from nod.cli.narration import Narrator
from nod.cli.opening import chosen_session, terminal_agent
from nod.cli.signals import until_signalled
from nod.record.state import last_words, total_usage
from nod_protocol import Model
from nod_protocol.record import Entry, Goal, Outcome, TurnEnd

FAILED, UNAPPROVED, CUT_SHORT = 1, 3, 4


def ask(flags: Flags, prompt: str, *, as_json: bool, quiet: bool) -> int:
    streams = sys.stdout.isatty() and not as_json
    floor = Floor(Progress(streams=streams, quiet=quiet).show)
    turn = _OneTurn(flags, prompt, floor, Unattended(flags))
    signal = anyio.run(until_signalled, turn.run)
    outcome = turn.outcome()
    for advice in dict.fromkeys(turn.unattended.advice()):
        typer.echo(advice, err=True)
    if as_json:
        typer.echo(plain_json(outcome.model_dump_json()))
    elif outcome.text and not streams and outcome.stop_reason not in ("error", "cancelled"):
        typer.echo(plain(outcome.text).removesuffix("\n"))
    if signal:
        return 128 + signal
    if outcome.stop_reason != "end_turn":
        return FAILED if outcome.stop_reason == "error" else CUT_SHORT
    if outcome.unapproved:
        return UNAPPROVED
    goals = [each.data for each in turn.entries if isinstance(each.data, Goal)]
    return CUT_SHORT if goals and goals[-1].status == "out_of_rounds" else 0


@dataclass
class _OneTurn:
    flags: Flags
    prompt: str
    floor: Floor
    unattended: Unattended
    narrator: Narrator = field(default_factory=Narrator)
    entries: list[Entry[Model]] = field(default_factory=list)
    session_id: str | None = None
    error: NodError | OSError | None = None

    async def run(self) -> None:
        try:
            async with terminal_agent(self.flags, **self._ways_to_the_user()) as agent:
                await self._run_in(await chosen_session(agent, self.flags))
        except (NodError, OSError) as error:
            self.error = error
            for beat in self.narrator.failed(error):
                self.floor.show(beat)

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
                    for beat in self.narrator.tell(event):
                        self.floor.show(beat)
        finally:
            self.entries = list(session.entries[first:])
            for entry in self.entries:  # After a signal, the last ones have not been told.
                for beat in self.narrator.tell(entry):
                    self.floor.show(beat)
            with anyio.CancelScope(shield=True):
                if await session.discard_if_unused():
                    self.session_id = None

    def _ways_to_the_user(self) -> dict[str, Any]:
        if not is_attended():
            return {"on_permission": self.unattended.approve}
        user = Attended(self.floor)
        return {"on_permission": user.approve, "on_question": user.question}
