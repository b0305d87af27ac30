"""Prints display events as append-only text, for the chat and for `nod sessions show`."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from rich.console import RenderableType

from nod.base.events import Event, ReasoningDelta, TextDelta
from nod.base.terminal_text import one_line, plain
from nod.cli.display import events
from nod.cli.display.formatting import MARKS
from nod.cli.display.outputs import whole_output
from nod.cli.display.translator import EventTranslator
from nod.cli.rendering import cards
from nod.cli.rendering.markdown import Fragment, MarkdownStream
from nod.cli.rendering.renderer import LongText, Prefixed, Renderer, clipped, wrapped
from nod.system.threads import in_thread
from nod_protocol.record import FileChange, TodoList

MAX_FORMATTED_CHARACTERS = 30_000

_TOOLS_WITHOUT_CARDS = ("todo_write", "create_goal", "update_goal")
_FRAME_SECONDS = 0.1
_FRAME_CHARACTERS = 256 * 1024
_KEPT_CHARACTERS = 2000
_KEPT_CUT_OUTPUTS = 20
_MAX_USER_COMMAND_LINES = 40


class Transcript:
    def __init__(
        self,
        renderer: Renderer,
        write: Callable[[str], object],
        request_frame: Callable[[], object] | None = None,
    ) -> None:
        """With `request_frame`, which schedules `print_pending`, output is spread over frames."""
        self.translator = EventTranslator()
        self.approved: list[FileChange] = []
        """Changes whose diff a permission prompt has shown."""
        self._renderer = renderer
        self._write = write
        self._stream = MarkdownStream()
        self._reasoning = ""
        self._after_one_line = False
        self._request_frame = request_frame
        self._cut: deque[cards.FinishedCard] = deque(maxlen=_KEPT_CUT_OUTPUTS)
        self._backlog: deque[Iterator[str]] = deque()
        self._started_stream: MarkdownStream | None = None
        """The reply whose first line has been printed."""

    def replay(self, history: Iterable[Event]) -> None:
        for event in chain.from_iterable(map(self.translator.translate_saved, history)):
            self.show(event)

    def show(self, event: events.DisplayEvent) -> None:
        match event:
            case ReasoningDelta(text=text):
                self._reasoning = _keep_ends(self._reasoning + text)
            case TextDelta(text=text):
                self._end_reasoning()
                self._stream.add(text)
            case events.ReplyEnd():
                self._end_reasoning()
                stream, self._stream = self._stream, MarkdownStream()
                self._enqueue(self._reply(stream, stream.take_rest()))
            case events.NestedCalls(tracked=tracked):
                self.print(cards.card(tracked, "▸", "accent"), is_card=True)
            case events.CallEnd(tracked=tracked, result=result, by_user=True):
                self.print(_block(events.UserPrompt(f"!{tracked.title.removeprefix('$ ')}")))
                self._print_card(cards.FinishedCard(tracked, result, _MAX_USER_COMMAND_LINES))
            case events.CallEnd(tracked=tracked, result=result):
                self._print_card(cards.FinishedCard(tracked, result))
            case _:
                self.print(_block(event), no_gap=isinstance(event, events.Attached))

    async def expand_output(self) -> None:
        """Print the latest output that was cut, in full. Each call goes one further back."""
        if not self._cut:
            return self.show(events.Note("No output is left to expand."))
        card = self._cut.pop()
        return self.print(card.whole(await in_thread(whole_output, card.result)))

    def print(self, block: RenderableType, *, is_card: bool = False, no_gap: bool = False) -> None:
        """A blank line separates it from what is above, unless that is a card of one line."""
        self._enqueue(self._render(block, is_card=is_card, no_gap=no_gap))

    def print_unwrapped(self, line: str) -> None:
        """The terminal wraps it, so that a link can be clicked or copied whole."""
        self._enqueue(iter([f"{plain(line)}\n"]))

    def _print_card(self, card: cards.FinishedCard) -> None:
        result, card.hint = card.result, " · Ctrl-O shows all" if self._request_frame else ""
        if result.code or result.name not in _TOOLS_WITHOUT_CARDS:
            self.print(card.brief(self.approved, self._renderer.width), is_card=True)
            self._cut += [card] * card.is_cut
        self.approved = [each for each in self.approved if each not in result.changes]

    @property
    def is_behind(self) -> bool:
        return bool(self._backlog)

    def print_pending(self) -> None:
        """Print the backlog and the final part of the reply, within one frame's budget."""
        if not self._backlog:
            self._backlog.append(self._reply(self._stream, self._stream.take_final()))
        self._print_backlog(_FRAME_SECONDS, _FRAME_CHARACTERS)

    def finish(self) -> None:
        """Print the whole backlog."""
        self._print_backlog(math.inf, math.inf)

    def live_parts(self, spinner: str) -> Iterator[RenderableType]:
        """What is still changing: reasoning, the reply's last block, and running calls."""
        if self._reasoning.strip():
            yield Prefixed("∴ ", wrapped(self._reasoning[-400:].strip(), "dim italic"))
        if not self._backlog and (preview := self._stream.preview()):
            yield self._in_reply(self._stream, preview)
        for tracked in self.translator.running:
            yield cards.running(tracked, spinner)

    def _enqueue(self, lines: Iterator[str]) -> None:
        self._backlog.append(lines)
        (self._request_frame or self.finish)()

    def _print_backlog(self, seconds: float, characters: float) -> None:
        deadline, rendered = time.monotonic() + seconds, []
        while self._backlog and characters > 0 and time.monotonic() < deadline:
            if (text := next(self._backlog[0], None)) is None:
                self._backlog.popleft()
            else:
                rendered.append(text)
                characters -= len(text)
        if rendered:
            self._write("".join(rendered))

    def _render(self, block: RenderableType, *, no_gap: bool, is_card: bool) -> Iterator[str]:
        gap = "" if no_gap or (is_card and self._after_one_line) else "\n"
        for index, line in enumerate(self._renderer.lines(block)):
            self._after_one_line = is_card and not index
            yield f"{line}\n" if index else f"{gap}{line}\n"

    def _reply(self, stream: MarkdownStream, fragments: Iterable[Fragment]) -> Iterator[str]:
        """Text that comes faster than it can be laid out is printed as it is."""
        for fragment in fragments:
            has_started = stream is self._started_stream
            if stream.queued_characters > MAX_FORMATTED_CHARACTERS:
                text = plain(fragment.source).removesuffix("\n").replace("\n", "\n  ")
                self._after_one_line = False
                yield ("  " if has_started else "\n● ") + f"{text}\n"
            else:
                block = self._in_reply(stream, fragment.markdown)
                yield from self._render(block, no_gap=fragment.continues, is_card=False)
            self._started_stream = stream

    def _in_reply(self, stream: MarkdownStream, block: RenderableType) -> Prefixed:
        return Prefixed("  " if stream is self._started_stream else "● ", block, "none")

    def _end_reasoning(self) -> None:
        reasoning, self._reasoning = one_line(self._reasoning), ""
        if reasoning:
            self.print(Prefixed("∴ ", clipped([reasoning], "dim italic")))


def _block(event: events.UserPrompt | events.Attached | TodoList | events.Note) -> Prefixed:
    match event:
        case events.UserPrompt(text=text):
            return Prefixed("> ", LongText(text.strip(), "bold"), "accent")
        case events.Attached(descriptions=descriptions):
            return Prefixed("  ", clipped((f"+ {one_line(it)}" for it in descriptions), "dim"))
        case TodoList(todos=todos):
            return Prefixed("  ", cards.todos(todos))
        case events.Note(text=text, severity=severity):
            return Prefixed(f"{MARKS[severity]} ", LongText(text, severity), severity)


def _keep_ends(reasoning: str) -> str:
    """Only the start and the end of the reasoning are ever shown."""
    return reasoning[:_KEPT_CHARACTERS] + reasoning[_KEPT_CHARACTERS:][-_KEPT_CHARACTERS:]
