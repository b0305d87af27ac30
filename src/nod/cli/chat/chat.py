"""The chat: joins the input line, the transcript and the session, and says what keys do."""

import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import anyio
from rich.console import Group, RenderableType

from nod import Agent, Session
from nod.base.notifier import Notifier
from nod.base.terminal_text import one_line
from nod.cli.chat import slash
from nod.cli.chat.input.completion import draft_completer
from nod.cli.chat.input.editor import Editor, pick_alone
from nod.cli.chat.input.foreground import edit_in_editor
from nod.cli.chat.input.history import SessionHistory
from nod.cli.chat.input.pastes import Pastes
from nod.cli.chat.runner import Runner
from nod.cli.chat.sandbox_offer import SandboxOffer
from nod.cli.chat.slash.sessions import WHICH_SESSION, session_options
from nod.cli.chat.state import ChatState
from nod.cli.chat.status_line import status_lines
from nod.cli.chat.window import TerminalWindow
from nod.cli.display.screen_lock import ScreenLock
from nod.cli.flags import Flags
from nod.cli.rendering import cards
from nod.cli.rendering.dialogs import Dialogs
from nod.cli.rendering.renderer import Prefixed, Renderer, clipped, wrapped
from nod.cli.rendering.transcript import Transcript
from nod.cli.sessions.selection import resume_session, select_session, terminal_agent
from nod.config.home import default_home
from nod_protocol.record import Approval, ApprovalRequest

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_FRAME_SECONDS = 0.1
_SECOND_PRESS_SECONDS = 2


class Chat:
    def __init__(self, flags: Flags) -> None:
        self._renderer = Renderer(sys.stdout)
        self._pastes = pastes = Pastes()
        history = SessionHistory(default_home(), lambda: self._state.session.id, pastes)
        completer = draft_completer(
            lambda: self._state.session, lambda word: slash.words_after(self._state.session, word)
        )
        self._editor = editor = Editor(self, history, completer, pastes)
        self._window = TerminalWindow(editor.app.output)
        self._transcript = Transcript(self._renderer, editor.write, editor.app.invalidate)
        self._screen = ScreenLock(self._transcript.show)
        self._dialogs = Dialogs(
            self._screen, self._transcript.print, self._read, self._take_command
        )
        on_question = self._dialogs.question
        agent = terminal_agent(flags, on_permission=self._approve, on_question=on_question)
        self._state: ChatState = ChatState(
            flags, agent, self._transcript, self._screen, editor, pastes, self.submit, self._quit
        )
        self._runner = Runner(self._state, self._window.ring, self._approve)
        self._sandbox_offer = SandboxOffer(self._state)
        self._printed = Notifier()
        self._last_interrupt = -float("inf")

    async def run(self) -> None:
        async with self._state.agent as agent:
            if (session := await self._first_session(agent)) is None:
                return
            await self._state.enter(session)
            try:
                with self._window.keeping_title():
                    async with anyio.create_task_group() as self._tasks:
                        self._tasks.start_soon(self._runner.run, self._tasks)
                        self._tasks.start_soon(self._animate)
                        await self._run_editor()
            finally:
                with anyio.CancelScope(shield=True):
                    await self._close()

    @property
    def is_busy(self) -> bool:
        return self._runner.work is not None

    def submit(self, text: str, *, queues: bool = False) -> None:
        self._runner.submit(text, queues=queues)

    def stop(self) -> None:
        self._runner.stop()

    def interrupt(self) -> None:
        if self._runner.work and self._runner.work.stop:
            self.stop()
        elif self._editor.draft.text:
            self._editor.draft.reset(append_to_history=True)
        elif time.monotonic() - self._last_interrupt < _SECOND_PRESS_SECONDS:
            self._quit()
        else:
            self._last_interrupt = time.monotonic()
            self._state.note("Press Ctrl-C again, or Ctrl-D, to leave.")

    def expand_output(self) -> None:
        self._start(self._transcript.expand_output)

    def toggle_planning(self) -> None:
        with self._state.showing_errors():
            self._state.session.set_planning(not self._state.session.planning)

    def edit_draft(self) -> None:
        async def edit() -> None:
            text = self._pastes.expand(self._editor.draft.text)
            self._editor.set_draft(await edit_in_editor(text))

        self._start(edit)

    def print_pending(self) -> None:
        self._transcript.print_pending()
        self._printed.notify()
        if self._transcript.is_behind:
            self._editor.app.invalidate()
        doing = "working" if self.is_busy else "ready"
        doing = "needs your answer" if self._screen.is_held else doing
        self._window.set_title(f"nod · {doing} · {self._state.session.cwd.name}")

    def live(self) -> list[str]:
        if (work := self._runner.work) is None:
            return [""]
        spinner = _SPINNER[int(time.monotonic() / _FRAME_SECONDS) % len(_SPINNER)]
        parts: list[RenderableType] = [*self._transcript.live_parts(spinner)]
        parts += [cards.running(work.call, spinner)] if work.call else []
        facts = ["A question is waiting" if self._screen.is_held else "Working"]
        facts.append(f"{time.monotonic() - work.start:.0f} s")
        facts += ["Esc stops"] if work.stop else []
        is_steering = work.takes_steering and self._editor.draft.text
        facts += ["Enter steers", "Tab queues"] if is_steering else []
        parts += [""] if parts else []
        parts.append(Prefixed(f"{spinner} ", clipped([" · ".join(facts)], "dim"), "accent"))
        parts += [clipped([f"  {line}"], "dim") for line in self._runner.waiting()]
        return ["", *self._renderer.lines(Group(*parts)), ""]

    def status(self) -> str:
        lines = [*self._runner.waiting()] if self._editor.answer.is_open else []
        lines += status_lines(self._state.session, self._renderer.width - 2)
        return "\n".join(self._renderer.lines(Prefixed("  ", clipped(lines, "dim"))))

    async def _first_session(self, agent: Agent) -> Session | None:
        """None if the user cancels the picker."""
        flags = self._state.flags
        if not flags.picks_session:
            return await select_session(agent, flags)
        chosen = await pick_alone(WHICH_SESSION, await session_options(agent))
        return await resume_session(agent, flags, chosen, here=flags.here) if chosen else None

    def _start(self, action: Callable[[], Awaitable[None]]) -> None:
        async def run() -> None:
            with self._state.showing_errors():
                await action()

        self._tasks.start_soon(run)

    def _quit(self) -> None:
        self._tasks.cancel_scope.cancel()

    async def _run_editor(self) -> None:
        with suppress(EOFError):  # The terminal has gone.
            await self._editor.app.run_async(handle_sigint=False, set_exception_handler=False)
        self._quit()

    async def _animate(self) -> None:
        while True:
            await self._runner.changed.until(lambda: self.is_busy)
            await anyio.sleep(_FRAME_SECONDS)
            self._editor.app.invalidate()

    async def _close(self) -> None:
        for line in self._runner.queue:
            self._state.note(f"Not sent: {one_line(line.text)}", "warning")
        await self._state.close()
        self._transcript.finish()
        self._editor.flush()

    async def _approve(self, request: ApprovalRequest) -> Approval:
        if request.access.type == "edit" and request.access.change:
            self._transcript.approved.append(request.access.change)
        answer = await self._dialogs.approve(request)
        self._start(partial(self._sandbox_offer.count, request, answer))
        return answer

    def _take_command(self, line: str) -> bool:
        if is_command := slash.is_known(self._state.session, line):
            self.submit(line)
        return is_command

    async def _read(self, prompt: str, is_new: bool) -> str:
        # Wait until the whole question is printed.
        await self._printed.until(lambda: not self._transcript.is_behind)
        if is_new:
            self._window.ring()
            await self._editor.typing_pause.wait()
        line = await self._editor.answer.read(prompt)
        self._transcript.print(Prefixed("  ", wrapped(f"{prompt} {line}", "dim")), no_gap=True)
        return self._pastes.expand(line)
