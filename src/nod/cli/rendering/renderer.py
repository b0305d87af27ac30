"""Renders rich objects as terminal text. Only this module writes escape sequences."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TextIO

from rich.cells import cell_len
from rich.color import ColorSystem
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment
from rich.text import Text
from rich.theme import Theme

from nod.base.terminal_text import plain

# Only the terminal's own sixteen colours, which suit its background whether light or dark.
_THEME = Theme(
    {
        "accent": "bold cyan",
        "info": "dim",
        "warning": "yellow",
        "error": "red",
        "markdown.code": "cyan",
        "markdown.code_block": "none",
        "markdown.block_quote": "italic",
        "markdown.list": "none",
        "markdown.h1": "bold underline",
        "markdown.h2": "bold",
        "markdown.h3": "bold",
        "markdown.h4": "bold italic",
    }
)
_MIN_COLUMNS = 20
_CHUNK_CHARACTERS = 4000


class Renderer:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._console = Console(theme=_THEME, markup=False, emoji=False, highlight=False)
        self._is_styled = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._is_coloured = not os.environ.get("NO_COLOR")

    @property
    def width(self) -> int:
        columns = os.get_terminal_size(self._stream.fileno())[0] if self._stream.isatty() else 100
        return max(columns or 80, _MIN_COLUMNS)

    def lines(self, renderable: RenderableType) -> Iterator[str]:
        """Lines are rendered lazily, so that the caller can pause in a long output."""
        options = self._console.options.update(width=self.width)
        return map(self._line, _rendered_lines(self._console, renderable, options))

    def _line(self, segments: list[Segment]) -> str:
        while segments and not segments[-1].text.strip():
            segments.pop()
        if segments:
            segments[-1] = Segment(segments[-1].text.rstrip(), segments[-1].style)
        return "".join(map(self._segment, Segment.simplify(segments)))

    def _segment(self, segment: Segment) -> str:
        # Sanitize again: Markdown can encode a control character as an entity or in a URL.
        text = plain(segment.text)
        if not (segment.style and self._is_styled):
            return text
        style = segment.style if self._is_coloured else segment.style.without_color
        return style.update_link(None).render(text, color_system=ColorSystem.STANDARD)


@dataclass(frozen=True)
class Prefixed:
    """A renderable with `mark` before its first line, and `rest` or blanks before the others."""

    mark: str
    renderable: RenderableType
    style: str = "dim"
    rest: str | None = None

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width, style = cell_len(self.mark), console.get_style(self.style)
        inner = options.update(width=max(options.max_width - width, 4))
        for index, line in enumerate(_rendered_lines(console, self.renderable, inner)):
            yield Segment(self.rest or " " * width if index else self.mark, style)
            yield from line
            yield Segment.line()


@dataclass(frozen=True)
class LongText:
    """Like `wrapped`, for text of any length: it is laid out a chunk at a time."""

    text: str
    style: str = ""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        text, start = plain(self.text), 0
        while len(text) - start > _CHUNK_CHARACTERS:
            end = start + _CHUNK_CHARACTERS
            line_end = text.rfind("\n", start, end)
            yield wrapped(text[start : end if line_end < 0 else line_end], self.style)
            start = end if line_end < 0 else line_end + 1
        yield wrapped(text[start:], self.style)


def _rendered_lines(
    console: Console, renderable: RenderableType, options: ConsoleOptions
) -> Iterator[list[Segment]]:
    segments, width = console.render(renderable, options), options.max_width
    return iter(Segment.split_and_crop_lines(segments, width, pad=False, include_new_lines=False))


def quoted(renderable: RenderableType, style: str = "dim") -> Prefixed:
    """Prefix each line with a bar, so that it cannot be mistaken for nod's own text."""
    return Prefixed("│ ", renderable, style, rest="│ ")


def wrapped(text: str, style: str = "") -> Text:
    return Text(plain(text), style, overflow="fold", tab_size=4)


def clipped(lines: Iterable[str], style: str = "") -> Text:
    """Each line on one row, however long it is."""
    text = "\n".join(plain(line)[:1000] for line in lines)
    return Text(text, style, no_wrap=True, overflow="ellipsis", tab_size=4)
