"""A turn as plain lines: the answer on standard output, and all else on standard error."""

import typer

from nod.base.terminal_text import one_line, plain
from nod.cli import beats
from nod.cli.wording import MARKS, has_failed, remark


class Progress:
    def __init__(self, *, streams: bool, quiet: bool) -> None:
        """With `streams`, replies are printed as they come. `quiet` leaves only the problems."""
        self._streams = streams
        self._quiet = quiet
        self._reply: list[str] = []
        self._aside = ""

    def show(self, beat: beats.Beat) -> None:
        match beat:
            case beats.Said(text=text):
                self._reply.append(text)
                if self._streams:
                    typer.echo(plain(text), nl=False)
            case beats.Replied():
                self._end_reply()
            case beats.Note(text=text, tone=tone) if tone != "info" or not self._quiet:
                typer.echo(f"{MARKS[tone]} {plain(text)}", err=True)
            case beats.Opened(activity=activity):
                self._line("▸", activity)
            case beats.Finished(activity=activity, result=result):
                self._line("✗" if has_failed(result) else "✓", activity, remark(result))

    def _end_reply(self) -> None:
        text = plain("".join(self._reply))
        self._reply.clear()
        if not self._streams:
            self._aside = text.strip()
        elif text and not text.endswith("\n"):
            typer.echo()

    def _line(self, mark: str, activity: beats.Activity, about: str = "") -> None:
        if not self._quiet:
            if self._aside:  # A reply that led to calls is progress, and not the answer.
                typer.echo(self._aside, err=True)
                self._aside = ""
            words = " · ".join(filter(None, [one_line(activity.title), one_line(about, 300)]))
            typer.echo(f"{'  ' * activity.depth}{mark} {words}", err=True)
