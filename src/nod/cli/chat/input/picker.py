"""A list to choose from with the arrow keys. Typing narrows it, or gives a row's number."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import BeforeInput
from rich.cells import cell_len, set_cell_size

from nod.base.terminal_text import one_line
from nod.cli.chat.input.keyboard import is_last_key

_VISIBLE_ROWS = 10
_OTHER_ROWS = 5
_MOVES = {"up": -1, "c-p": -1, "s-tab": -1, "down": 1, "c-n": 1, "tab": 1}
_PAGE_MOVES = {"pageup": -_VISIBLE_ROWS, "pagedown": _VISIBLE_ROWS}

T = TypeVar("T")


@dataclass(frozen=True)
class Option(Generic[T]):
    value: T
    label: str
    detail: str = ""
    is_current: bool = False
    number: int = 0
    """What is typed to choose it. By default, its place in the list."""


class Picker(Generic[T]):
    def __init__(
        self, title: str, options: Sequence[Option[T]], on_done: Callable[[T | None], object]
    ) -> None:
        """`on_done` gets the chosen value, or None if the user cancels."""
        self._options = self._matches = [
            replace(each, number=each.number or at) for at, each in enumerate(options, start=1)
        ]
        self._on_done = on_done
        self._at = next((at for at, each in enumerate(options) if each.is_current), 0)
        self._top = 0
        self._query = Buffer(multiline=False, on_text_changed=self._narrow)
        heading = BeforeInput([("class:question", "? "), ("bold", f"{title} ")])
        typed = BufferControl(self._query, [heading], key_bindings=self._key_bindings())
        rows = Window(FormattedTextControl(self._rows), dont_extend_height=True)
        self.layout = Layout(HSplit([Window(height=1), Window(typed, height=1), rows]), typed)

    def _narrow(self, query: Buffer) -> None:
        words = query.text.lower().split()
        self._at = 0
        numbered = [each for each in self._options if words == [str(each.number)]]
        self._matches = numbered + [
            each
            for each in self._options
            if each not in numbered
            and all(word in f"{each.label} {each.detail}".lower() for word in words)
        ]

    def _move(self, rows: int) -> None:
        self._at = max(min(self._at + rows, len(self._matches) - 1), 0)

    def _choose(self) -> None:
        if self._matches:
            self._on_done(self._matches[self._at].value)

    def _key_bindings(self) -> KeyBindings:
        keys = KeyBindings()
        for key, rows in (_MOVES | _PAGE_MOVES).items():
            keys.add(key)(lambda event, rows=rows: self._move(rows))
        keys.add("enter")(lambda event: self._choose())
        for key in ("escape", "c-c", "c-d"):
            keys.add(key, eager=is_last_key)(lambda event: self._on_done(None))
        return keys

    def _rows(self) -> StyleAndTextTuples:
        size = get_app().output.get_size()
        room, width = max(min(_VISIBLE_ROWS, size.rows - _OTHER_ROWS), 1), size.columns - 3
        self._top = min(max(self._top, self._at - room + 1), self._at)
        shown = self._matches[self._top : self._top + room]
        digits = max((len(str(each.number)) for each in shown), default=0)
        labels = [
            f"{it.number:>{digits}} {one_line(it.label)}{' ✓' * it.is_current}" for it in shown
        ]
        details = [one_line(each.detail) for each in shown]
        detail_width = min(max(map(cell_len, details), default=0), width // 2)
        label_width = min(max(map(cell_len, labels), default=0), width - detail_width - 2)
        rows: StyleAndTextTuples = [] if shown else [("class:hint", "  Nothing matches.\n")]
        for at, (label, detail) in enumerate(zip(labels, details, strict=True), self._top):
            style, mark = ("class:prompt", "▸") if at == self._at else ("", " ")
            rows.append((style, f"{mark} {_fitted(label, label_width)}  "))
            rows.append(("class:hint", f"{_fitted(detail, width - label_width - 2).rstrip()}\n"))
        place = f"{self._at + 1} of {len(self._matches):,} · " * (len(self._matches) > room)
        return [*rows, ("class:hint", f"  {place}↑↓, a number or words · Enter · Esc")]


def _fitted(text: str, width: int) -> str:
    """A long text loses its middle, since models' names often differ only at the end."""
    if cell_len(text) <= width:
        return set_cell_size(text, width)
    end = set_cell_size(text[::-1], width // 3)[::-1]
    return f"{set_cell_size(text, width - width // 3 - 1)}…{end}"
