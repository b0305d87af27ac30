"""The bottom of the screen: live output, the input line and the status line.

Finished text is printed above it, into the terminal's own scrollback.
"""

import os
import sys
from collections.abc import Callable
from typing import Protocol

from prompt_toolkit import ANSI, Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import Completer
from prompt_toolkit.filters import Condition, has_completions
from prompt_toolkit.history import History
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import (
    AnyContainer,
    BufferControl,
    ConditionalContainer,
    FormattedTextControl,
    HSplit,
    Layout,
    VSplit,
    Window,
)
from prompt_toolkit.layout.menus import CompletionsMenu
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.styles import Style
from prompt_toolkit.widgets import SearchToolbar

from nod.base.terminal_text import plain
from nod.cli.chat.answer_line import AnswerLine
from nod.cli.chat.keyboard import PasteAwareInput
from nod.cli.chat.pastes import MAX_DRAFT_CHARACTERS, Pastes

_STYLE = {
    "prompt": "bold ansicyan",
    "question": "bold ansiyellow",
    "completion-menu": "bg:default default",
    "completion-menu.completion.current": "bg:default bold ansicyan noreverse",
    "completion-menu.meta.completion": "bg:default ansibrightblack",
    "completion-menu.meta.completion.current": "bg:default default",
    "scrollbar.background": "bg:default",
}
_RESERVED_ROWS = 6


class EditorHost(Protocol):
    def submit(self, text: str) -> None: ...

    def interrupt(self) -> None: ...

    def print_pending(self) -> None:
        """Called before each frame is drawn."""

    def live(self) -> list[str]: ...

    def status(self) -> str: ...


class Editor:
    def __init__(
        self, host: EditorHost, history: History, completer: Completer, pastes: Pastes
    ) -> None:
        self._host = host
        self._pastes = pastes
        self._pending: list[str] = []
        self.draft = Buffer(
            history=history,
            completer=completer,
            complete_while_typing=Condition(lambda: self.draft.text.startswith("/")),
        )
        self.answer = AnswerLine(self.draft)
        # Nothing here depends on where the cursor is, so the terminal is never asked.
        output = Vt100_Output.from_pty(sys.stdout, os.environ.get("TERM"), enable_bell=False)
        output.enable_cpr = False
        self.app: Application[None] = Application(
            layout=self._layout(),
            key_bindings=self._key_bindings(),
            style=Style.from_dict(_STYLE),
            input=PasteAwareInput(sys.stdin, lambda: self.app.current_buffer is self.draft),
            output=output,
            color_depth=ColorDepth.from_env() or ColorDepth.DEPTH_4_BIT,
            erase_when_done=True,
            min_redraw_interval=0.04,
            before_render=self._print_above,
        )

    def write(self, text: str) -> None:
        """Print rendered text with the next frame."""
        self._pending.append(text)

    def flush(self) -> None:
        if self._pending:
            self.app.output.write_raw("".join(self._pending))
            self.app.output.flush()
            self._pending.clear()

    def _print_above(self, app: Application[None]) -> None:
        self._host.print_pending()
        if self._pending:
            app.renderer.erase()
            self.flush()

    def _layout(self) -> Layout:
        search = SearchToolbar()
        is_asking = Condition(lambda: self.answer.is_open)
        typed = BufferControl(self.draft, search_buffer_control=search.control)
        draft = _line(lambda: "> ", "prompt", typed)
        answer = _line(
            lambda: f"{self.answer.prompt} ", "question", BufferControl(self.answer.buffer)
        )
        parts: list[AnyContainer] = [
            ConditionalContainer(HSplit([_view(self._live), draft]), ~is_asking),
            ConditionalContainer(answer, is_asking),
            search,
            CompletionsMenu(max_height=12),
            _view(self._host.status),
        ]
        return Layout(HSplit(parts), focused_element=typed)

    def _live(self) -> str:
        room = max(self.app.output.get_size().rows - _RESERVED_ROWS, 1)
        return "\n".join(self._host.live()[-room:])

    def _key_bindings(self) -> KeyBindings:
        keys = KeyBindings()
        is_drafting = Condition(lambda: self.app.current_buffer is self.draft)
        is_answering = Condition(lambda: self.app.current_buffer is self.answer.buffer)

        @keys.add("enter", filter=is_drafting)
        def send(event: KeyPressEvent) -> None:
            if self.draft.document.text_before_cursor.endswith("\\"):
                self.draft.delete_before_cursor()
                self.draft.newline(copy_margin=False)
            elif text := self.draft.text.strip():
                self.draft.reset(append_to_history=True)
                self._host.submit(text)

        @keys.add("escape", "enter", filter=is_drafting)
        @keys.add("c-j", filter=is_drafting)
        def new_line(event: KeyPressEvent) -> None:
            self.draft.newline(copy_margin=False)

        @keys.add("<bracketed-paste>")
        def paste(event: KeyPressEvent) -> None:
            text = plain(event.data.replace("\r\n", "\n").replace("\r", "\n"))
            is_long = len(event.current_buffer.text) + len(text) > MAX_DRAFT_CHARACTERS
            event.current_buffer.insert_text(self._pastes.label(text) if is_long else text)

        @keys.add("c-d", filter=is_drafting & Condition(lambda: not self.draft.text))
        def leave(event: KeyPressEvent) -> None:
            self._host.submit("/quit")

        keys.add("enter", filter=is_answering)(lambda event: self.answer.accept())
        keys.add("c-c", filter=is_drafting | is_answering)(lambda event: self._host.interrupt())
        keys.add("c-z")(lambda event: self.app.suspend_to_background())
        keys.add("escape", filter=has_completions)(lambda event: self.draft.cancel_completion())
        return keys


def _view(text: Callable[[], str]) -> Window:
    return Window(FormattedTextControl(lambda: ANSI(text())), dont_extend_height=True)


def _line(prompt: Callable[[], str], style: str, typed: BufferControl) -> VSplit:
    mark = Window(FormattedTextControl(prompt), style=f"class:{style}", dont_extend_width=True)
    return VSplit([mark, Window(typed, wrap_lines=True, dont_extend_height=True)])
