"""Prints a turn as plain lines: the answer on standard output, and all else on standard error."""

import typer

from nod.base.events import TextDelta
from nod.base.terminal_text import one_line, plain
from nod.cli.display import events
from nod.cli.display.formatting import MARKS, has_failed, outcome_text


class Progress:
    def __init__(self, *, streams: bool, quiet: bool) -> None:
        """With `streams`, replies are printed as they come. `quiet` leaves only the problems."""
        self._streams = streams
        self._quiet = quiet
        self._reply: list[str] = []
        self._held_reply = ""

    def show(self, event: events.DisplayEvent) -> None:
        match event:
            case TextDelta(text=text):
                self._reply.append(text)
                if self._streams:
                    typer.echo(plain(text), nl=False)
            case events.ReplyEnd():
                self._end_reply()
            case events.Note(text=text, severity=severity) if severity != "info" or not self._quiet:
                typer.echo(f"{MARKS[severity]} {plain(text)}", err=True)
            case events.NestedCalls(tracked=tracked):
                self._print_call("▸", tracked)
            case events.CallEnd(tracked=tracked, result=result):
                self._print_call("✗" if has_failed(result) else "✓", tracked, outcome_text(result))

    def _end_reply(self) -> None:
        text = plain("".join(self._reply))
        self._reply.clear()
        if not self._streams:
            self._held_reply = text.strip()
        elif text and not text.endswith("\n"):
            typer.echo()

    def _print_call(self, mark: str, tracked: events.TrackedCall, about: str = "") -> None:
        if not self._quiet:
            if self._held_reply:  # A reply that led to calls is progress, and not the answer.
                typer.echo(self._held_reply, err=True)
                self._held_reply = ""
            line = " · ".join(filter(None, [one_line(tracked.title), one_line(about, 300)]))
            typer.echo(f"{'  ' * tracked.depth}{mark} {line}", err=True)
