"""Runs what the user sends, one thing at a time: a turn, a slash command or a `!command`."""

import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field

import anyio
from anyio.abc import TaskGroup

from nod import Turn
from nod.base.errors import NodError, ungrouped
from nod.base.notifier import Notifier
from nod.base.terminal_text import one_line
from nod.cli.chat import slash
from nod.cli.chat.input.mentions import Attachments
from nod.cli.chat.state import ChatState
from nod.cli.display import events
from nod.system.threads import in_thread
from nod_protocol.record import Part, TextPart


@dataclass(frozen=True)
class Work:
    stop: Callable[[], object] | None
    is_turn: bool = False
    takes_steering: bool = False
    call: events.TrackedCall | None = None
    """That of a `!command`."""
    start: float = field(default_factory=time.monotonic)


class Runner:
    def __init__(self, chat: ChatState, on_waiting: Callable[[], object]) -> None:
        """`on_waiting` is called when a turn has ended by itself, and nothing is queued."""
        self.queue = deque(filter(None, [chat.flags.prompt]))
        self.work: Work | None = None
        self.changed = Notifier()
        self._chat = chat
        self._on_waiting = on_waiting
        self._was_stopped = False
        self._steered: deque[str] = deque()
        self._steering_order = anyio.Lock(fast_acquire=True)

    async def run(self, tasks: TaskGroup) -> None:
        self._tasks = tasks
        while True:
            async with self._following_events():
                await self.changed.until(lambda: self.queue)
            await self._handle(self.queue.popleft())

    def submit(self, text: str, *, queues: bool) -> None:
        """Nothing overtakes a queued `/new` or `/undo`, since it is meant for after that."""
        is_running = self.work and (self.work.is_turn or self.work.call) and not self._was_stopped
        queued = (slash.find(self._chat.session, each) for each in self.queue)
        if queues or not is_running or any(each and each.waits for each in queued):
            self._enqueue(text)
        elif command := slash.find(self._chat.session, text):
            if command.waits:
                self._enqueue(text)
            else:
                self._tasks.start_soon(self._run_command, command, text)
        elif text.startswith("!") or slash.is_session_command(self._chat.session, text):
            self._enqueue(text)
        elif self.work and self.work.takes_steering:
            self._tasks.start_soon(self._steer, text)
        else:
            self._enqueue(text)

    def stop(self) -> None:
        if self.work and self.work.stop:
            self._was_stopped = True
            self.work.stop()
            self._give_back(self.queue)  # They may depend on this work.

    def waiting(self) -> Iterator[str]:
        """A line for each message that the model has yet to read."""
        yield from (f"Steering: {one_line(text)}" for text in self._steered)
        yield from (f"Queued: {one_line(text)}" for text in self.queue)

    def _give_back(self, unsent: deque[str]) -> None:
        """Onto the input line. A command is not joined to other lines, which it would swallow."""
        editor = self._chat.editor
        lines, draft = [*unsent], [editor.draft.text] * bool(editor.draft.text)
        unsent.clear()
        if len(lines + draft) > 1:
            for each in [it for it in lines if it.startswith("!") or slash.parse(it)[0]]:
                self._chat.note(f"Not run: {one_line(each)}", "warning")
                lines.remove(each)
        if lines:
            editor.set_draft("\n".join(lines + draft))

    def _enqueue(self, text: str) -> None:
        self.queue.append(text)
        self.changed.notify()

    @asynccontextmanager
    async def _following_events(self) -> AsyncIterator[None]:
        """Show what happens outside a turn, such as a job's end. A turn has its own stream."""
        chat, translator = self._chat, self._chat.transcript.translator

        async def follow() -> None:
            async for event in subscription:
                chat.screen.show(translator.translate(event))
                chat.editor.app.invalidate()

        with ungrouped():
            subscription = chat.session.subscribe(translator.seq)
            async with subscription, anyio.create_task_group() as tasks:
                tasks.start_soon(follow)
                yield
                tasks.cancel_scope.cancel()

    async def _handle(self, text: str) -> None:
        if text.startswith("/") and not slash.is_known(self._chat.session, text):
            await self._chat.session.refresh_commands()
        if command := slash.find(self._chat.session, text):
            scope = anyio.CancelScope()
            with scope, self._doing(Work(None if command.waits else scope.cancel)):
                async with self._following_events():
                    await self._run_command(command, text)
        elif text.startswith("!"):
            with self._chat.showing_errors():
                await self._run_shell(self._chat.pastes.expand(text[1:]).strip())
        else:
            self._chat.transcript.show(events.UserPrompt(text))
            with self._chat.showing_errors():
                await self._run_turn(text)
            if not (self.queue or self._was_stopped):
                self._on_waiting()

    @contextmanager
    def _doing(self, work: Work) -> Iterator[None]:
        self.work, self._was_stopped = work, False
        self.changed.notify()
        try:
            yield
        finally:
            self.work = None
            self._chat.editor.app.invalidate()

    async def _run_shell(self, command: str) -> None:
        """Its end is shown from the record, as on a resume, so also if it is stopped."""
        if not command:
            raise NodError("Give a command after the !, as in: !git status")
        chat, call = self._chat, events.user_call(command)
        with anyio.CancelScope() as scope, self._doing(Work(scope.cancel, call=call)):
            await chat.session.run_command(command, call.add_output)
        for entry in chat.session.entries[chat.transcript.translator.seq + 1 :]:
            chat.screen.show(chat.transcript.translator.translate(entry))

    async def _run_command(self, command: slash.SlashCommand, text: str) -> None:
        name, rest = slash.parse(text)
        if name != "quit":
            self._chat.transcript.show(events.UserPrompt(text))
        with self._chat.showing_errors():
            await command.run(self._chat, self._chat.pastes.expand(rest))

    async def _message(self, text: str) -> tuple[list[Part], list[events.Note]]:
        """The text with the files that it mentions, and a note on each that is left out."""
        session, pastes = self._chat.session, self._chat.pastes
        files = Attachments(session.cwd, session.read_restriction)
        if "@" in (typed := pastes.typed(text)):
            await in_thread(files.add_mentioned, typed, abandon_on_cancel=True)
        notes = [events.Note(each, "warning") for each in files.refused]
        prompt = pastes.expand(slash.as_prompt(session, text)).strip()
        return [TextPart(text=prompt), *files.parts], notes

    async def _steer(self, text: str) -> None:
        with self._chat.showing_errors():
            async with self._steering_order:
                parts, refusals = await self._message(text)
                if self._chat.session.steer(parts):
                    self._steered.append(text)
                    self._chat.screen.show(refusals)
                else:  # The turn is ending.
                    self._enqueue(text)

    async def _run_turn(self, text: str) -> None:
        chat = self._chat
        with anyio.CancelScope() as scope, self._doing(Work(scope.cancel)):
            parts, refusals = await self._message(text)
        if scope.cancel_called:
            return
        chat.screen.show(refusals)
        has_prompt = slash.parse(text.lstrip())[0] != "compact"
        try:
            with self._doing(Work(chat.session.cancel, is_turn=True, takes_steering=has_prompt)):
                async with chat.session.stream(parts) as turn:
                    await self._show_turn(turn)
        finally:
            chat.transcript.show(events.ReplyEnd())
            self._give_back(self._steered)  # The turn never began.

    async def _show_turn(self, turn: Turn) -> None:
        """The user's messages are shown as typed, with pastes folded. The first already is."""
        chat, prompts = self._chat, 0
        async for event in turn:
            for each in chat.transcript.translator.translate(event):
                if not isinstance(each, events.UserPrompt):
                    chat.screen.show([each])
                elif (prompts := prompts + 1) > 1 and self._steered:
                    chat.screen.show([events.UserPrompt(self._steered.popleft())])
