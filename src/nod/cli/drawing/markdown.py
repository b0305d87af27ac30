"""Markdown that arrives a few characters at a time."""

import re
from collections.abc import Iterator
from typing import ClassVar, cast

from markdown_it import MarkdownIt
from rich import markdown
from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.syntax import Syntax

from nod.cli.drawing.paint import Margin
from nod.terminal import plain

# Without HTML, which rich would leave out: `List<T>` in a reply is text.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
_PREVIEW_LINES = 60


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


class Draft:
    """A block is final once the next has begun. So each is printed once, and the last is live."""

    def __init__(self) -> None:
        self.text = ""

    def settled(self) -> Iterator[Prose]:
        """Take out the blocks that no later text can change."""
        self.text = self.text.replace("\r", "")
        lines = self.text.split("\n")
        tokens = _BLOCKS.parse("\n".join(lines[:-1]))
        starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
        if len(starts) > 1:
            self.text = "\n".join(lines[starts[-1] :])
            yield Prose("\n".join(lines[: starts[-1]]))

    def rest(self) -> Iterator[Prose]:
        text, self.text = self.text, ""
        if text.strip():
            yield Prose(text)

    def preview(self) -> Prose:
        """Of a long block, only the end is on the screen, and only that is worth drawing."""
        first, *others = re.sub(r"\n`{1,2}\Z", "", self.text).lstrip("\n").split("\n")
        return Prose("\n".join([first, *others[:1], *others[1:][-_PREVIEW_LINES:]]))
