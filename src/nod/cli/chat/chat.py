"""The chat loop: queues the user's input, and runs one turn or slash command at a time."""

import sys
import time
from collections import deque
from contextlib import suppress

import anyio
from rich.console import Group, RenderableType

from nod.base.errors import NodError
from nod.base.notifier import Notifier
from nod.base.terminal_text import one_line
from nod.cli.chat import slash
from nod.cli.chat.editor import Editor
from nod.cli.chat.history import SessionHistory
from nod.cli.chat.pastes import Pastes
from nod.cli.chat.state import ChatState
from nod.cli.chat.status_line import status_lines
from nod.cli.display import events
from nod.cli.display.screen_lock import ScreenLock
from nod.cli.flags import Flags
from nod.cli.rendering.dialogs import Dialogs
from nod.cli.rendering.renderer import Prefixed, Renderer, clipped, wrapped
from nod.cli.rendering.transcript import Transcript
from nod.cli.sessions.selection import select_session, terminal_agent
from nod.config.home import default_home
from nod_protocol.record import Approval, ApprovalRequest

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_FRAME_SECONDS = 0.1
_SECOND_PRESS_SECONDS = 2


class Chat:
    def __init__(self, flags: Flags) -> None:
        self._renderer = Renderer(sys.stdout)
        self._pastes = Pastes()
        history = SessionHistory(default_home(), lambda: self._state.session.id, self._pastes)
        completer = slash.SlashCompleter(lambda: self._state.session)
        self._editor = Editor(self, history, completer, self._pastes)
        redraw = self._editor.app.invalidate
        self._transcript = Transcript(self._renderer, self._editor.write, redraw)
        self._screen = ScreenLock(self._transcript.show)
        self._dialogs = Dialogs(self._screen, self._transcript.print, self._read)
        on_question = self._dialogs.question
        agent = terminal_agent(flags, on_permission=self._approve, on_question=on_question)
        self._state: ChatState = ChatState(flags, agent, self._transcript, self._quit)
        self._queue: deque[str] = deque()
        self._notifier = Notifier()
        self._turn_start: float | None = None
        self._last_interrupt = -float("inf")

    async def run(self) -> None:
        async with self._state.agent as agent:
            self._state.enter(await select_session(agent, self._state.flags))
            try:
                async with anyio.create_task_group() as self._tasks:
                    self._tasks.start_soon(self._process_queue)
                    self._tasks.start_soon(self._animate)
                    await self._run_editor()
            finally:
                with anyio.CancelScope(shield=True):
                    await self._close()

    def submit(self, text: str) -> None:
        name, _ = slash.parse(text)
        is_instant = name in slash.COMMANDS and not slash.COMMANDS[name].waits
        is_command_queued = any(slash.parse(each)[0] for each in self._queue)
        if self._turn_start and is_instant and not is_command_queued:
            self._tasks.start_soon(self._handle_input, text)
        else:
            self._queue.append(text)
            self._notifier.notify()

    def interrupt(self) -> None:
        draft = self._editor.draft
        if self._turn_start:
            self._state.session.cancel()
            # Queued messages may depend on this turn, so they go back to the draft.
            draft.text = "\n".join(filter(None, [*self._queue, draft.text]))
            draft.cursor_position = len(draft.text)
            self._queue.clear()
        elif draft.text:
            draft.reset(append_to_history=True)
        elif time.monotonic() - self._last_interrupt < _SECOND_PRESS_SECONDS:
            self._quit()
        else:
            self._last_interrupt = time.monotonic()
            self._state.note("Press Ctrl-C again, or Ctrl-D, to leave.")

    def _quit(self) -> None:
        self._tasks.cancel_scope.cancel()

    def print_pending(self) -> None:
        self._transcript.print_pending()
        self._notifier.notify()
        if self._transcript.is_behind:
            self._editor.app.invalidate()

    def live(self) -> list[str]:
        if not self._turn_start:
            return [""]
        spinner = _SPINNER[int(time.monotonic() / _FRAME_SECONDS) % len(_SPINNER)]
        parts: list[RenderableType] = [*self._transcript.live_parts(spinner)]
        doing = "A question is waiting" if self._screen.is_held else "Working"
        state = f"{doing} · {time.monotonic() - self._turn_start:.0f} s · Ctrl-C stops"
        parts += [""] if parts else []
        parts.append(Prefixed(f"{spinner} ", clipped([state], "dim"), "accent"))
        parts += [clipped([f"  Queued: {one_line(text)}"], "dim") for text in self._queue]
        return ["", *self._renderer.lines(Group(*parts)), ""]

    def status(self) -> str:
        lines = status_lines(self._state.session, self._renderer.width - 2)
        return "\n".join(self._renderer.lines(Prefixed("  ", clipped(lines, "dim"))))

    async def _run_editor(self) -> None:
        with suppress(EOFError):  # The terminal has gone.
            await self._editor.app.run_async(handle_sigint=False, set_exception_handler=False)
        self._quit()

    async def _process_queue(self) -> None:
        while True:
            await self._notifier.until(lambda: self._queue)
            await self._handle_input(self._queue.popleft())

    async def _animate(self) -> None:
        while True:
            await self._notifier.until(lambda: self._turn_start)
            await anyio.sleep(_FRAME_SECONDS)
            self._editor.app.invalidate()

    async def _handle_input(self, text: str) -> None:
        name, rest = slash.parse(text)
        if name != "quit":
            self._transcript.show(events.UserPrompt(text))
        try:
            if name in slash.COMMANDS:
                await slash.COMMANDS[name].run(self._state, self._pastes.expand(rest))
            elif name and not rest and name not in self._state.session.commands:
                raise NodError(f"There is no command /{name}. /help lists them.")
            else:
                await self._run_turn(text)
        except (NodError, OSError) as error:
            for event in self._transcript.translator.translate_error(error):
                self._transcript.show(event)

    async def _run_turn(self, text: str) -> None:
        self._turn_start = time.monotonic()
        self._notifier.notify()
        try:
            async with self._state.session.stream(self._pastes.expand(text)) as turn:
                async for event in turn:
                    # The prompt was shown when it was sent.
                    shown = self._transcript.translator.translate(event)
                    self._screen.show(it for it in shown if not isinstance(it, events.UserPrompt))
        finally:
            self._turn_start = None
            self._transcript.show(events.ReplyEnd())

    async def _close(self) -> None:
        for text in self._queue:
            self._state.note(f"Not sent: {one_line(text)}", "warning")
        await self._state.close()
        self._transcript.finish()
        self._editor.flush()

    async def _approve(self, request: ApprovalRequest) -> Approval:
        if request.access.type == "edit" and request.access.change:
            self._transcript.approved.append(request.access.change)
        return await self._dialogs.approve(request)

    async def _read(self, prompt: str, ignore_typeahead: bool) -> str:
        # Wait until the whole question is printed.
        await self._notifier.until(lambda: not self._transcript.is_behind)
        line = await self._editor.answer.read(prompt, ignore_typeahead)
        self._transcript.print(Prefixed("  ", wrapped(f"{prompt} {line}", "dim")), no_gap=True)
        return self._pastes.expand(line)
