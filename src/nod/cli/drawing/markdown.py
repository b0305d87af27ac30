"""Markdown that arrives a few characters at a time."""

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

from nod.base.terminal_text import plain
from nod.cli.drawing.paint import Margin

# Without HTML, which rich would leave out: `List<T>` in a reply is text.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
_PREVIEW_LINES = 60
_WINDOW = 6000
_OPENING_LINES = {"fence": 1, "table_open": 2}


class _Heading(markdown.Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _Code(markdown.CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = str(self.text).rstrip()
        yield Margin("  ", Syntax(code, self.lexer_name, theme="ansi_dark", word_wrap=True))


class Prose(markdown.Markdown):
    """Links show their address, and no blank line comes before or after."""

    elements: ClassVar = markdown.Markdown.elements | {
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
    }

    def __init__(self, text: str) -> None:
        super().__init__("", hyperlinks=False)
        self.parsed = _PARSER.parse(plain(text))
        for token in self.parsed:
            for child in token.children or ():
                if child.type == "softbreak":  # A model means its line breaks.
                    child.type = "hardbreak"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        segments = cast(Iterator[Segment], super().__rich_console__(console, options))
        lines = list(Segment.split_lines(segments))
        filled = [at for at, line in enumerate(lines) if any(each.text.strip() for each in line)]
        for line in lines[filled[0] : filled[-1] + 1] if filled else ():
            yield from (*line, Segment.line())


@dataclass(frozen=True)
class Piece:
    """Markdown that is final: whole blocks, or part of a long one."""

    source: str
    repeated: str = ""
    """The opening of the long block that it goes on with, such as a fence."""
    continues: bool = False

    @property
    def prose(self) -> Prose:
        return Prose(self.repeated + self.source)


class Draft:
    """A block is final once the next has begun. So each is printed once, and the last is live.

    No more than a window of the text is ever parsed, and a longer block leaves in parts.
    """

    def __init__(self) -> None:
        self.waiting = 0
        """How many characters lie beyond the window."""
        self._beyond: deque[str] = deque()
        self._text = self._repeated = ""
        self._continues = False

    def add(self, text: str) -> None:
        text = text.replace("\r", "")
        self._beyond += (text[at : at + _WINDOW] for at in range(0, len(text), _WINDOW))
        self.waiting += len(text)

    def settled(self) -> Iterator[Piece]:
        """Take out what no later text can change."""
        while True:
            while self._beyond and len(self._text) < _WINDOW:
                self.waiting -= len(self._beyond[0])
                self._text += self._beyond.popleft()
            if (piece := self._whole_blocks() or self._part_of_a_block()) is None:
                return
            yield piece

    def rest(self) -> Iterator[Piece]:
        yield from self.settled()
        if self._text.strip():
            yield self._take(len(self._text))

    def preview(self) -> Prose | None:
        """Of a long block, only the end is on the screen, and only that is worth drawing."""
        if self.waiting or not self._text.strip():
            return None
        text = re.sub(r"\n`{1,2}\Z", "", self._repeated + self._text)
        first, *others = text.lstrip("\n").split("\n")
        return Prose("\n".join([first, *others[:1], *others[1:][-_PREVIEW_LINES:]]))

    def _whole_lines(self) -> tuple[list[str], list[Token]]:
        lines = (self._repeated + self._text).split("\n")[:-1]
        return lines, _BLOCKS.parse("\n".join(lines))

    def _whole_blocks(self) -> Piece | None:
        lines, tokens = self._whole_lines()
        starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
        return self._take_lines(lines[: starts[-1]]) if len(starts) > 1 else None

    def _part_of_a_block(self) -> Piece | None:
        if len(self._text) < _WINDOW:
            return None
        if "\n" not in self._text[:-1]:
            cut = self._text.rfind(" ") + 1 or len(self._text)
            return self._take(cut, self._repeated, continues=True)
        lines, tokens = self._whole_lines()
        items = [
            it.map[0] for it in tokens if (it.type, it.level) == ("list_item_open", 1) and it.map
        ]
        if len(items) > 1:
            return self._take_lines(lines[: items[-1]], continues=True)
        opening = _opening(lines)
        # Between two lines of text, since a part is drawn without the blank lines at its ends.
        is_text = [bool(line.strip()) for line in lines]
        cuts = (
            at for at in range(len(lines) - 1, len(lines) // 2, -1) if all(is_text[at - 1 : at + 1])
        )
        cut = next(cuts, len(lines)) if opening and len(lines) > _PREVIEW_LINES else len(lines)
        return self._take_lines(lines[:cut], opening, continues=bool(opening) or is_text[-1])

    def _take_lines(self, lines: list[str], repeated: str = "", continues: bool = False) -> Piece:
        length = sum(len(line) + 1 for line in lines) - len(self._repeated)
        return self._take(max(length, 0), repeated, continues)

    def _take(self, length: int, repeated: str = "", continues: bool = False) -> Piece:
        piece = Piece(self._text[:length], self._repeated, self._continues)
        self._text, self._repeated, self._continues = self._text[length:], repeated, continues
        return piece


def _opening(lines: list[str]) -> str:
    """The fence or the table's head that is still open at the end of `lines`, if one is."""
    indent = re.match(" *", next(filter(str.strip, reversed(lines)), ""))
    for token in _BLOCKS.parse("\n".join([*lines, f"{indent[0] if indent else ''}more"])):
        if token.type in _OPENING_LINES and token.map and token.map[1] > len(lines):
            head = lines[token.map[0] :][: _OPENING_LINES[token.type]]
            opening = "".join(f"{line}\n" for line in head)
            return opening if len(opening) < _WINDOW // 4 else ""
    return ""
