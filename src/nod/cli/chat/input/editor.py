"""The bottom of the screen: live output, the input line and the status line.

Finished text is printed above it, into the terminal's own scrollback.
"""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

import anyio
from prompt_toolkit import ANSI, Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import Completer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import History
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

from nod.cli.chat.input.answer_line import AnswerLine
from nod.cli.chat.input.completion import can_complete
from nod.cli.chat.input.keyboard import PasteAwareInput
from nod.cli.chat.input.keys import KeyActions, key_bindings
from nod.cli.chat.input.pastes import MAX_DRAFT_CHARACTERS, Pastes
from nod.cli.chat.input.picker import Option, Picker
from nod.cli.chat.input.typing_pause import TypingPause

_STYLE = {
    "prompt": "bold ansicyan",
    "question": "bold ansiyellow",
    "hint": "dim",
    "completion-menu": "bg:default default",
    "completion-menu.completion.current": "bg:default bold ansicyan noreverse",
    "completion-menu.meta.completion": "bg:default ansibrightblack",
    "completion-menu.meta.completion.current": "bg:default default",
    "scrollbar.background": "bg:default",
}
_RESERVED_ROWS = 6
_ESCAPE_SECONDS = 0.08
"""How long an escape character waits for the rest of a key's sequence."""

T = TypeVar("T")


class EditorHost(KeyActions, Protocol):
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
            complete_while_typing=Condition(lambda: can_complete(self.draft.document)),
        )
        self.answer = AnswerLine(self.draft)
        self.typing_pause = TypingPause(self.draft)
        self._main_layout = self._layout()
        self.app: Application[None] = _application(
            self._main_layout, lambda: self.app.current_buffer is self.draft
        )
        self.app.key_bindings = key_bindings(host, self.draft, self.answer, pastes)
        self.app.before_render += self._print_above

    def set_draft(self, text: str) -> None:
        is_long = len(text) > MAX_DRAFT_CHARACTERS
        self.draft.document = Document(self._pastes.fold(text) if is_long else text)

    async def pick(self, title: str, options: Sequence[Option[T]]) -> T | None:
        """Show a picker in place of the input line. None if the user cancels."""
        chosen: T | None = None
        done = anyio.Event()

        def finish(value: T | None) -> None:
            nonlocal chosen
            chosen = value
            self._show(self._main_layout)  # At once, so that the next key goes to the draft.
            done.set()

        if self.typing_pause.is_mid_message:
            await self.typing_pause.wait()
        self._show(Picker(title, options, finish).layout)
        try:
            await done.wait()
        finally:
            self._show(self._main_layout)
        return chosen

    def _show(self, layout: Layout) -> None:
        self.app.layout = layout
        self.app.invalidate()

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
            CompletionsMenu(max_height=10),
            _view(self._host.status),
        ]
        return Layout(HSplit(parts), focused_element=typed)

    def _live(self) -> str:
        room = max(self.app.output.get_size().rows - _RESERVED_ROWS, 1)
        return "\n".join(self._host.live()[-room:])


async def pick_alone(title: str, options: Sequence[Option[T]]) -> T | None:
    """Show a picker before there is a chat."""
    picker = Picker(title, options, lambda chosen: app.exit(result=chosen))
    app: Application[T | None] = _application(picker.layout, lambda: False)
    return await app.run_async(handle_sigint=False, set_exception_handler=False)


def _application(layout: Layout, is_drafting: Callable[[], bool]) -> Application[Any]:
    # Nothing here depends on where the cursor is, so the terminal is never asked.
    output = Vt100_Output.from_pty(sys.stdout, os.environ.get("TERM"), enable_bell=False)
    output.enable_cpr = False
    app: Application[Any] = Application(
        layout=layout,
        style=Style.from_dict(_STYLE),
        input=PasteAwareInput(sys.stdin, is_drafting),
        output=output,
        color_depth=ColorDepth.from_env() or ColorDepth.DEPTH_4_BIT,
        erase_when_done=True,
        min_redraw_interval=0.04,
    )
    app.ttimeoutlen = _ESCAPE_SECONDS
    return app


def _view(text: Callable[[], str]) -> Window:
    return Window(FormattedTextControl(lambda: ANSI(text())), dont_extend_height=True)


def _line(prompt: Callable[[], str], style: str, typed: BufferControl) -> VSplit:
    mark = Window(FormattedTextControl(prompt), style=f"class:{style}", dont_extend_width=True)
    return VSplit([mark, Window(typed, wrap_lines=True, dont_extend_height=True)])
