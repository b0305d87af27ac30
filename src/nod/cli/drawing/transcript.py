"""Beats as a page that only grows: a live turn, the history of a session, or `sessions show`."""

from collections.abc import Callable, Iterable, Iterator

from rich.console import RenderableType

from nod.cli import beats
from nod.cli.drawing import cards
from nod.cli.drawing.markdown import Draft
from nod.cli.drawing.paint import Margin, Painter, clipped, words
from nod.cli.narration import Narrator
from nod.cli.wording import MARKS
from nod.events import Event
from nod.terminal import one_line
from nod_protocol.record import FileChange

_DRAWN_AS_ENTRIES = ("todo_write", "create_goal", "update_goal")


class Transcript:
    def __init__(self, painter: Painter, write: Callable[[str], object]) -> None:
        self.narrator = Narrator()
        self.approved: list[FileChange] = []
        """Changes whose diff a permission prompt has shown."""
        self._painter = painter
        self._write = write
        self._draft = Draft()
        self._thought = ""
        self._after_one_line = False
        self._is_in_reply = False

    def replay(self, events: Iterable[Event]) -> None:
        for event in events:
            for beat in self.narrator.tell(event):
                self.show(beat)

    def show(self, beat: beats.Beat) -> None:
        match beat:
            case beats.Prompted(text=text):
                self.print(Margin("> ", words(text, "bold"), "accent"))
            case beats.Thought(text=text):
                self._thought += text
            case beats.Said(text=text):
                self._end_thought()
                self._draft.text += text
            case beats.Replied():
                self._end_thought()
                self._print_reply(self._draft.rest())
                self._is_in_reply = False
            case beats.Opened(activity=activity):
                self.print(cards.heading(activity, "▸", "accent"), is_card=True)
            case beats.Finished(activity=activity, result=result):
                if result.code or result.name not in _DRAWN_AS_ENTRIES:
                    self.print(cards.finished(activity, result, self.approved), is_card=True)
                self.approved = [each for each in self.approved if each not in result.changes]
            case beats.Planned(todos=todos):
                self.print(Margin("  ", cards.todos(todos)))
            case beats.Note(text=text, tone=tone):
                self.print(Margin(f"{MARKS[tone]} ", words(text, tone), tone))

    def print(self, drawing: RenderableType, *, is_card: bool = False, joins: bool = False) -> None:
        """A blank line parts it from what is above, unless that is a card of one line."""
        if lines := self._painter.lines(drawing):
            gap = [] if joins or (is_card and self._after_one_line) else [""]
            self._write("".join(f"{line}\n" for line in (*gap, *lines)))
            self._after_one_line = is_card and len(lines) == 1

    def settle(self) -> None:
        """Print as much of the reply as is final."""
        self._print_reply(self._draft.settled())

    def unsettled(self, spinner: str) -> Iterator[RenderableType]:
        """What is still changing."""
        if self._thought.strip():
            yield Margin("∴ ", words(self._thought[-400:].strip(), "dim italic"))
        if self._draft.text.strip():
            yield self._in_reply(self._draft.preview())
        for activity in self.narrator.running:
            yield cards.running(activity, spinner)

    def _print_reply(self, blocks: Iterable[RenderableType]) -> None:
        for block in blocks:
            self.print(self._in_reply(block))
            self._is_in_reply = True

    def _in_reply(self, block: RenderableType) -> Margin:
        return Margin("  " if self._is_in_reply else "● ", block, "none")

    def _end_thought(self) -> None:
        thought, self._thought = one_line(self._thought), ""
        if thought:
            self.print(Margin("∴ ", clipped([thought], "dim italic")))
