"""Incremental rendering of streamed Markdown."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, cast

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich import markdown
from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.syntax import Syntax
from rich.table import Table

from nod.base.terminal_text import plain
from nod.cli.rendering.renderer import Prefixed

# Without HTML, which rich would leave out: `List<T>` in a reply is text.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
_PREVIEW_LINES = 60
_WINDOW_SIZE = 6000
_HEADER_LINES = {"fence": 1, "table_open": 2}


class _Heading(markdown.Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _Code(markdown.CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = str(self.text).rstrip()
        yield Prefixed("  ", Syntax(code, self.lexer_name, theme="ansi_dark", word_wrap=True))


class _Table(markdown.TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """A word that is wider than its column, such as a path, goes on in the next line."""
        for table in super().__rich_console__(console, options):
            for column in cast(Table, table).columns:
                column.overflow = "fold"
            yield table


class ReplyMarkdown(markdown.Markdown):
    """Links show their address, and no blank line comes before or after."""

    elements: ClassVar = markdown.Markdown.elements | {
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
        "table_open": _Table,
    }

    def __init__(self, text: str) -> None:
        super().__init__("", hyperlinks=False)
        self.parsed = _PARSER.parse(plain(text))
        for token in self.parsed:
            for child in token.children or ():
                if child.type == "softbreak":  # A model's line breaks are intended.
                    child.type = "hardbreak"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        segments = cast(Iterator[Segment], super().__rich_console__(console, options))
        lines = list(Segment.split_lines(segments))
        filled = [at for at, line in enumerate(lines) if any(each.text.strip() for each in line)]
        for line in lines[filled[0] : filled[-1] + 1] if filled else ():
            yield from (*line, Segment.line())


@dataclass(frozen=True)
class Fragment:
    """Markdown that is final: whole blocks, or part of a long one."""

    source: str
    header: str = ""
    """The header of the long block that it continues, such as a code fence."""
    continues: bool = False

    @property
    def markdown(self) -> ReplyMarkdown:
        return ReplyMarkdown(self.header + self.source)


class MarkdownStream:
    """A block is final once the next has begun. So each is printed once, and the last is live.

    No more than a window of the text is ever parsed, and a longer block is split.
    """

    def __init__(self) -> None:
        self.queued_characters = 0
        """How many characters lie beyond the window."""
        self._queued: deque[str] = deque()
        self._text = self._header = ""
        self._continues = False

    def add(self, text: str) -> None:
        text = text.replace("\r", "")
        self._queued += (text[at : at + _WINDOW_SIZE] for at in range(0, len(text), _WINDOW_SIZE))
        self.queued_characters += len(text)

    def take_final(self) -> Iterator[Fragment]:
        """Remove and yield what no later text can change."""
        while True:
            while self._queued and len(self._text) < _WINDOW_SIZE:
                self.queued_characters -= len(self._queued[0])
                self._text += self._queued.popleft()
            if (fragment := self._whole_blocks() or self._part_of_a_block()) is None:
                return
            yield fragment

    def take_rest(self) -> Iterator[Fragment]:
        yield from self.take_final()
        if self._text.strip():
            yield self._take(len(self._text))

    def preview(self) -> ReplyMarkdown | None:
        """The unfinished block. Of a long one, only the end, which is all that fits the screen."""
        if self.queued_characters or not self._text.strip():
            return None
        text = re.sub(r"\n`{1,2}\Z", "", self._header + self._text)
        first, *others = text.lstrip("\n").split("\n")
        return ReplyMarkdown("\n".join([first, *others[:1], *others[1:][-_PREVIEW_LINES:]]))

    def _whole_lines(self) -> tuple[list[str], list[Token]]:
        lines = (self._header + self._text).split("\n")[:-1]
        return lines, _BLOCKS.parse("\n".join(lines))

    def _whole_blocks(self) -> Fragment | None:
        lines, tokens = self._whole_lines()
        starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
        return self._take_lines(lines[: starts[-1]]) if len(starts) > 1 else None

    def _part_of_a_block(self) -> Fragment | None:
        if len(self._text) < _WINDOW_SIZE:
            return None
        if "\n" not in self._text[:-1]:
            cut = self._text.rfind(" ") + 1 or len(self._text)
            return self._take(cut, self._header, continues=True)
        lines, tokens = self._whole_lines()
        items = [
            it.map[0] for it in tokens if (it.type, it.level) == ("list_item_open", 1) and it.map
        ]
        if len(items) > 1:
            return self._take_lines(lines[: items[-1]], continues=True)
        header = _open_block_header(lines)
        # Between two lines of text, since a part is drawn without the blank lines at its ends.
        is_text = [bool(line.strip()) for line in lines]
        cuts = (
            at for at in range(len(lines) - 1, len(lines) // 2, -1) if all(is_text[at - 1 : at + 1])
        )
        cut = next(cuts, len(lines)) if header and len(lines) > _PREVIEW_LINES else len(lines)
        return self._take_lines(lines[:cut], header, continues=bool(header) or is_text[-1])

    def _take_lines(self, lines: list[str], header: str = "", continues: bool = False) -> Fragment:
        length = sum(len(line) + 1 for line in lines) - len(self._header)
        return self._take(max(length, 0), header, continues)

    def _take(self, length: int, header: str = "", continues: bool = False) -> Fragment:
        fragment = Fragment(self._text[:length], self._header, self._continues)
        self._text, self._header, self._continues = self._text[length:], header, continues
        return fragment


def _open_block_header(lines: list[str]) -> str:
    """The fence or the table's head that is still open at the end of `lines`, if one is."""
    indent = re.match(" *", next(filter(str.strip, reversed(lines)), ""))
    for token in _BLOCKS.parse("\n".join([*lines, f"{indent[0] if indent else ''}more"])):
        if token.type in _HEADER_LINES and token.map and token.map[1] > len(lines):
            head = lines[token.map[0] :][: _HEADER_LINES[token.type]]
            header = "".join(f"{line}\n" for line in head)
            return header if len(header) < _WINDOW_SIZE // 4 else ""
    return ""
