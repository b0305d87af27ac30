"""Beats as a page that only grows: a live turn, the history of a session, or `sessions show`."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from rich.console import RenderableType

from nod.base.events import Event
from nod.base.terminal_text import one_line, plain
from nod.cli import beats
from nod.cli.drawing import cards
from nod.cli.drawing.markdown import Draft, Piece
from nod.cli.drawing.paint import Margin, Painter, Passage, clipped, words
from nod.cli.narration import Narrator
from nod.cli.wording import MARKS
from nod_protocol.record import FileChange

MAX_FORMATTED_CHARACTERS = 30_000

_DRAWN_AS_ENTRIES = ("todo_write", "create_goal", "update_goal")
_FRAME_SECONDS = 0.1
_FRAME_CHARACTERS = 256 * 1024
_THOUGHT_END = 2000


class Transcript:
    def __init__(
        self,
        painter: Painter,
        write: Callable[[str], object],
        wake: Callable[[], object] | None = None,
    ) -> None:
        """With `wake`, which asks for a call of `settle`, a long drawing is printed bit by bit."""
        self.narrator = Narrator()
        self.approved: list[FileChange] = []
        """Changes whose diff a permission prompt has shown."""
        self._painter = painter
        self._write = write
        self._draft = Draft()
        self._thought = ""
        self._after_one_line = False
        self._wake = wake
        self._backlog: deque[Iterator[str]] = deque()
        self._begun: Draft | None = None
        """The reply whose first line has been printed."""

    def replay(self, events: Iterable[Event]) -> None:
        for event in events:
            for beat in self.narrator.tell(event):
                self.show(beat)

    def show(self, beat: beats.Beat) -> None:
        match beat:
            case beats.Prompted(text=text):
                self.print(Margin("> ", Passage(text, "bold"), "accent"))
            case beats.Thought(text=text):
                self._thought = _ends(self._thought + text)
            case beats.Said(text=text):
                self._end_thought()
                self._draft.add(text)
            case beats.Replied():
                self._end_thought()
                draft, self._draft = self._draft, Draft()
                self._enqueue(self._reply(draft, draft.rest()))
            case beats.Opened(activity=activity):
                self.print(cards.heading(activity, "▸", "accent"), is_card=True)
            case beats.Finished(activity=activity, result=result):
                if result.code or result.name not in _DRAWN_AS_ENTRIES:
                    self.print(cards.finished(activity, result, self.approved), is_card=True)
                self.approved = [each for each in self.approved if each not in result.changes]
            case beats.Planned(todos=todos):
                self.print(Margin("  ", cards.todos(todos)))
            case beats.Note(text=text, tone=tone):
                self.print(Margin(f"{MARKS[tone]} ", Passage(text, tone), tone))

    def print(self, drawing: RenderableType, *, is_card: bool = False, joins: bool = False) -> None:
        """A blank line parts it from what is above, unless that is a card of one line."""
        self._enqueue(self._painted(drawing, is_card=is_card, joins=joins))

    @property
    def is_behind(self) -> bool:
        return bool(self._backlog)

    def settle(self) -> None:
        """Print what is waiting, and as much of the reply as is final, for a short while."""
        if not self._backlog:
            self._backlog.append(self._reply(self._draft, self._draft.settled()))
        self._work_off(_FRAME_SECONDS, _FRAME_CHARACTERS)

    def finish(self) -> None:
        """Print all that is waiting."""
        self._work_off(math.inf, math.inf)

    def unsettled(self, spinner: str) -> Iterator[RenderableType]:
        """What is still changing."""
        if self._thought.strip():
            yield Margin("∴ ", words(self._thought[-400:].strip(), "dim italic"))
        if not self._backlog and (preview := self._draft.preview()):
            yield self._in_reply(self._draft, preview)
        for activity in self.narrator.running:
            yield cards.running(activity, spinner)

    def _enqueue(self, lines: Iterator[str]) -> None:
        self._backlog.append(lines)
        (self._wake or self.finish)()

    def _work_off(self, seconds: float, characters: float) -> None:
        deadline, painted = time.monotonic() + seconds, []
        while self._backlog and characters > 0 and time.monotonic() < deadline:
            if (text := next(self._backlog[0], None)) is None:
                self._backlog.popleft()
            else:
                painted.append(text)
                characters -= len(text)
        if painted:
            self._write("".join(painted))

    def _painted(
        self, drawing: RenderableType, *, is_card: bool = False, joins: bool = False
    ) -> Iterator[str]:
        gap = "" if joins or (is_card and self._after_one_line) else "\n"
        for index, line in enumerate(self._painter.each_line(drawing)):
            self._after_one_line = is_card and not index
            yield f"{line}\n" if index else f"{gap}{line}\n"

    def _reply(self, draft: Draft, pieces: Iterable[Piece]) -> Iterator[str]:
        """Text that comes faster than it can be laid out is printed as it is."""
        for piece in pieces:
            is_begun = draft is self._begun
            if draft.waiting > MAX_FORMATTED_CHARACTERS:
                text = plain(piece.source).removesuffix("\n").replace("\n", "\n  ")
                self._after_one_line = False
                yield ("  " if is_begun else "\n● ") + f"{text}\n"
            else:
                yield from self._painted(self._in_reply(draft, piece.prose), joins=piece.continues)
            self._begun = draft

    def _in_reply(self, draft: Draft, block: RenderableType) -> Margin:
        return Margin("  " if draft is self._begun else "● ", block, "none")

    def _end_thought(self) -> None:
        thought, self._thought = one_line(self._thought), ""
        if thought:
            self.print(Margin("∴ ", clipped([thought], "dim italic")))


def _ends(thought: str) -> str:
    """Only the start and the end of a thought are ever shown."""
    return thought[:_THOUGHT_END] + thought[_THOUGHT_END:][-_THOUGHT_END:]
