"""Runs the turn of `nod ask`, prints its outcome, and chooses the exit status."""

import sys
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import anyio
import typer

from nod import Entry, Event, Session, event_json
from nod.base import json_text
from nod.base.errors import NodError, TurnError
from nod.base.slash_commands import parse_command
from nod.base.terminal_text import plain, plain_json
from nod.cli.commands.ask.progress import Progress
from nod.cli.commands.ask.prompt import Question
from nod.cli.commands.ask.unattended import Unattended
from nod.cli.display.screen_lock import ScreenLock
from nod.cli.display.translator import EventTranslator
from nod.cli.flags import Flags
from nod.cli.process.signals import run_until_signalled
from nod.cli.process.streams import is_attended
from nod.cli.sessions.selection import select_session, terminal_agent
from nod.record.cost import total_cost
from nod.record.state import last_words, total_usage
from nod_protocol import Model
from nod_protocol.record import Goal, Outcome, TurnEnd

if TYPE_CHECKING:
    from nod.cli.rendering.dialogs import Dialogs

FAILED, UNAPPROVED, CUT_SHORT = 1, 3, 4

Form = Literal["text", "json", "jsonl"]


def ask(flags: Flags, question: Question, form: Form, *, quiet: bool) -> int:
    streams = sys.stdout.isatty() and form == "text" and question.schema is None
    screen = ScreenLock(Progress(streams=streams, quiet=quiet).show)
    turn = _TurnRun(flags, question, screen, prints_events=form == "jsonl")
    signal_status = run_until_signalled(turn.run)
    outcome, is_shown = turn.outcome(), streams and not turn.unattended.plan
    for advice in dict.fromkeys(turn.unattended.advice()):
        typer.echo(advice, err=True)
    if form != "text":
        _print_json(outcome.model_copy(update={"type": "outcome"} if form == "jsonl" else {}))
    elif turn.command_answer is not None:
        _print_exactly(turn.command_answer)
    elif question.schema is not None:
        if outcome.stop_reason == "end_turn":
            _print_json(outcome.output)
    elif outcome.text and not is_shown and outcome.stop_reason not in ("error", "cancelled"):
        typer.echo(plain(outcome.text).removesuffix("\n"))
    return signal_status or _exit_status(outcome, turn.entries)


def _exit_status(outcome: Outcome, entries: list[Entry[Model]]) -> int:
    if outcome.stop_reason != "end_turn":
        return FAILED if outcome.stop_reason == "error" else CUT_SHORT
    if outcome.unapproved:
        return UNAPPROVED
    goals = [each.data for each in entries if isinstance(each.data, Goal)]
    return CUT_SHORT if goals and goals[-1].status == "out_of_rounds" else 0


def _print_json(value: object) -> None:
    """In UTF-8, whatever the locale, and with nothing in it that `splitlines` would split at."""
    line = plain_json(json_text.dumps(value).decode())
    typer.echo(line.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").encode())


def _print_exactly(text: str) -> None:
    """A pipe gets every byte, so that a diff applies."""
    shown = (plain(text) if sys.stdout.isatty() else text).removesuffix("\n")
    typer.echo(shown.encode(errors="surrogateescape"), nl=bool(text))


@dataclass
class _TurnRun:
    flags: Flags
    question: Question
    screen: ScreenLock
    prints_events: bool
    unattended: Unattended = field(default_factory=Unattended)
    translator: EventTranslator = field(default_factory=EventTranslator)
    entries: list[Entry[Model]] = field(default_factory=list)
    session_id: str | None = None
    output: Any = None
    command_answer: str | None = None
    error: NodError | OSError | None = None

    async def run(self) -> None:
        options = {"system_prompt": self.question.system_prompt, **self._user_callbacks()}
        try:
            async with terminal_agent(self.flags, **options) as agent:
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
        elif self.command_answer is not None:
            end = TurnEnd(stop_reason="end_turn")
        return Outcome(
            text=self.command_answer or self.unattended.plan or last_words(self.entries),
            usage=total_usage(self.entries),
            cost=total_cost(self.entries),
            output=self.output,
            session_id=self.session_id,
            unapproved=self.unattended.unapproved,
            **dict(end),
        )

    async def _run_in(self, session: Session) -> None:
        self.session_id, first = session.id, len(session.entries)
        try:
            self.command_answer = await self._run_command(session)
            if self.command_answer is None:
                await self._prompt(session)
        finally:
            self.entries = list(session.entries[first:])
            with anyio.CancelScope(shield=True):
                if await session.discard_if_unused():
                    self.session_id = None
            for entry in self.entries:  # After a signal, the last ones have not been shown.
                if entry.seq > self.translator.seq:
                    self._show(entry)

    async def _run_command(self, session: Session) -> str | None:
        """The answer of a slash command that needs no model, if the prompt is one."""
        name, rest = parse_command(self.question.typed) or ("", "")
        if not ((command := session.commands.get(name)) and command.run):
            return None
        if not self.question.is_only_typed:
            raise NodError(f"/{name} takes no piped input, --image or --output-schema.")
        return await command.run(rest)

    async def _prompt(self, session: Session) -> None:
        async with session.stream(self.question.parts, output=self.question.schema) as turn:
            async for event in turn:
                self._show(event)
            result = await turn.result()
        if self.question.schema is not None and result.stop_reason == "end_turn":
            self.output = result.output

    def _show(self, event: Event) -> None:
        self.screen.show(self.translator.translate(event))
        if self.prints_events:
            _print_json(event_json(event))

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
