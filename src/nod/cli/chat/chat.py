"""The conversation: what the user sends is queued, and the queue is worked off a turn at a time."""

import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import anyio
from rich.console import Group, RenderableType
from rich.text import Text

from nod.api.session import Session
from nod.base.errors import NodError
from nod.base.notifier import Notifier
from nod.base.terminal_text import one_line
from nod.base.version import __version__
from nod.cli import beats, saved
from nod.cli.chat import slash
from nod.cli.chat.editor import Editor
from nod.cli.chat.figures import figures
from nod.cli.chat.history import SessionHistory
from nod.cli.chat.pastes import Pastes
from nod.cli.drawing.dialogs import Dialogs
from nod.cli.drawing.paint import Margin, Painter, clipped, words
from nod.cli.drawing.transcript import Transcript
from nod.cli.flags import Flags
from nod.cli.floor import Floor
from nod.cli.narration import Narrator
from nod.cli.opening import chosen_session, terminal_agent
from nod.cli.wording import folder
from nod.config.home import default_home
from nod.engine import Answers
from nod_protocol.record import Approval, ApprovalRequest, Questionnaire

MAX_REPLAYED_ENTRIES = 1000

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_FRAME_SECONDS = 0.1
_SECOND_PRESS_SECONDS = 2


class Chat:
    session: Session

    def __init__(self, flags: Flags) -> None:
        self.flags = flags
        self.agent = terminal_agent(flags, on_permission=self._approve, on_question=self._question)
        self.listed: list[str] = []
        """The sessions that `/sessions` numbered."""
        self._painter = Painter(sys.stdout)
        self._pastes = Pastes()
        history = SessionHistory(default_home(), lambda: self.session.id, self._pastes)
        self._editor = Editor(self, history, slash.SlashCompleter(self), self._pastes)
        self.transcript = Transcript(self._painter, self._editor.write, self._editor.wake)
        self._dialogs = Dialogs(self.transcript.print, self._read)
        self._floor = Floor(self.transcript.show)
        self._queue: deque[str] = deque()
        self._notifier = Notifier()
        self._began: float | None = None
        self._interrupted = -float("inf")

    async def run(self) -> None:
        async with self.agent:
            self._enter(await chosen_session(self.agent, self.flags))
            try:
                async with anyio.create_task_group() as self._tasks:
                    self._tasks.start_soon(self._work_off)
                    self._tasks.start_soon(self._animate)
                    await self._edit()
            finally:
                with anyio.CancelScope(shield=True):
                    await self._part()

    def submit(self, text: str) -> None:
        name, _ = slash.parse(text) or ("", "")
        is_instant = name in slash.COMMANDS and not slash.COMMANDS[name].waits
        if self._began and is_instant and not any(map(slash.parse, self._queue)):
            self._tasks.start_soon(self._take, text)
        else:
            self._queue.append(text)
            self._notifier.notify()

    def interrupt(self) -> None:
        draft = self._editor.draft
        if self._began:
            self.session.cancel()
            # What was queued counted on this turn, so it goes back to be looked over.
            draft.text = "\n".join(filter(None, [*self._queue, draft.text]))
            draft.cursor_position = len(draft.text)
            self._queue.clear()
        elif draft.text:
            draft.reset(append_to_history=True)
        elif time.monotonic() - self._interrupted < _SECOND_PRESS_SECONDS:
            self.leave()
        else:
            self._interrupted = time.monotonic()
            self.note("Press Ctrl-C again, or Ctrl-D, to leave.")

    def leave(self) -> None:
        self._tasks.cancel_scope.cancel()

    def note(self, text: str, tone: beats.Tone = "info") -> None:
        self.transcript.show(beats.Note(text, tone))

    async def switch(self, session: Session) -> None:
        old = self.session
        self._enter(session)
        if not await old.discard_if_unused():
            await old.close()

    def settle(self) -> None:
        self.transcript.settle()
        self._notifier.notify()
        if self.transcript.is_behind:
            self._editor.wake()

    def live(self) -> list[str]:
        if not self._began:
            return [""]
        spinner = _SPINNER[int(time.monotonic() / _FRAME_SECONDS) % len(_SPINNER)]
        parts: list[RenderableType] = [*self.transcript.unsettled(spinner)]
        doing = "A question is waiting" if self._floor.is_taken else "Working"
        state = f"{doing} · {time.monotonic() - self._began:.0f} s · Ctrl-C stops"
        parts += [""] if parts else []
        parts.append(Margin(f"{spinner} ", clipped([state], "dim"), "accent"))
        parts += [clipped([f"  Queued: {one_line(text)}"], "dim") for text in self._queue]
        return ["", *self._painter.lines(Group(*parts)), ""]

    def status(self) -> str:
        lines = figures(self.session, self._painter.width - 2)
        return "\n".join(self._painter.lines(Margin("  ", clipped(lines, "dim"))))

    async def _edit(self) -> None:
        with suppress(EOFError):  # The terminal has gone.
            await self._editor.app.run_async(handle_sigint=False, set_exception_handler=False)
        self.leave()

    async def _work_off(self) -> None:
        while True:
            await self._notifier.until(lambda: self._queue)
            await self._take(self._queue.popleft())

    async def _animate(self) -> None:
        while True:
            await self._notifier.until(lambda: self._began)
            await anyio.sleep(_FRAME_SECONDS)
            self._editor.app.invalidate()

    async def _take(self, text: str) -> None:
        name, rest = slash.parse(text) or ("", "")
        if name != "quit":
            self.transcript.show(beats.Prompted(text))
        try:
            if name in slash.COMMANDS:
                await slash.COMMANDS[name].run(self, self._pastes.expand(rest))
            elif name and not rest and name not in self.session.commands:
                raise NodError(f"There is no command /{name}. /help lists them.")
            else:
                await self._turn(text)
        except (NodError, OSError) as error:
            for beat in self.transcript.narrator.failed(error):
                self.transcript.show(beat)

    async def _turn(self, text: str) -> None:
        with self._working():
            async with self.session.stream(self._pastes.expand(text)) as turn:
                async for event in turn:
                    for beat in self.transcript.narrator.tell(event):
                        if not isinstance(beat, beats.Prompted):  # It was shown when it was sent.
                            self._floor.show(beat)

    @contextmanager
    def _working(self) -> Iterator[None]:
        self._began = time.monotonic()
        self._notifier.notify()
        try:
            yield
        finally:
            self._began = None
            self.transcript.show(beats.Replied())

    def _enter(self, session: Session) -> None:
        self.session = session
        self.transcript.narrator = Narrator()
        name = Text.assemble(("nod", "accent"), (f" {__version__} in ", "dim"))
        place = Text.assemble(name, words(folder(session.cwd)), overflow="fold")
        self.transcript.print(Group(place, words("/help lists the commands and keys.", "dim")))
        self._replay(session)
        if session.model is None:
            self.note(
                "No model is selected. Run `nod login`, or try /model provider/id.", "warning"
            )

    def _replay(self, session: Session) -> None:
        entries = session.entries
        if len(entries) > MAX_REPLAYED_ENTRIES:
            self.note(f"For the earlier part: nod sessions show {session.id[: saved.SHORT_ID]}")
        self.transcript.replay(entries[-MAX_REPLAYED_ENTRIES:])

    async def _part(self) -> None:
        for text in self._queue:
            self.note(f"Not sent: {one_line(text)}", "warning")
        if not await self.session.discard_if_unused():
            await self.session.close()
            self.note(f"To go on: nod --resume {self.session.id[: saved.SHORT_ID]}")
        self.transcript.finish()
        self._editor.flush()

    async def _approve(self, request: ApprovalRequest) -> Approval:
        if request.access.type == "edit" and request.access.change:
            self.transcript.approved.append(request.access.change)
        async with self._floor.taken():
            return await self._dialogs.approve(request)

    async def _question(self, questionnaire: Questionnaire) -> Answers:
        async with self._floor.taken():
            return await self._dialogs.question(questionnaire)

    async def _read(self, prompt: str, fresh: bool) -> str:
        await self._notifier.until(
            lambda: not self.transcript.is_behind
        )  # The question is in view.
        line = await self._editor.reply.read(prompt, fresh)
        self.transcript.print(Margin("  ", words(f"{prompt} {line}", "dim")), joins=True)
        return self._pastes.expand(line)
