"""Runs what the user sends, one thing at a time: a turn, a slash command or a `!command`."""

import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from itertools import takewhile

import anyio
from anyio.abc import TaskGroup

from nod import Approval, ApprovalRequest, Turn
from nod.base.errors import NodError, ungrouped
from nod.base.notifier import Notifier
from nod.base.terminal_text import one_line
from nod.cli.chat import slash
from nod.cli.chat.input.mentions import Attachments
from nod.cli.chat.state import ChatState
from nod.cli.display import events
from nod.system.threads import in_thread
from nod_protocol.record import Part, TextPart


@dataclass(frozen=True, eq=False)
class Line:
    text: str
    steers: bool = False
    """Whether it joins a turn that is running, or one that starts while it waits."""


@dataclass(frozen=True)
class Work:
    stop: Callable[[], object] | None
    is_turn: bool = False
    takes_steering: bool = False
    call: events.TrackedCall | None = None
    """That of a `!command`."""
    start: float = field(default_factory=time.monotonic)


class Runner:
    def __init__(
        self,
        chat: ChatState,
        on_waiting: Callable[[], object],
        approve: Callable[[ApprovalRequest], Awaitable[Approval]],
    ) -> None:
        """`on_waiting` is called when a turn has ended by itself, and nothing is queued."""
        self.queue = deque(map(Line, filter(None, [chat.flags.prompt])))
        self.work: Work | None = None
        self.changed = Notifier()
        self._chat = chat
        self._on_waiting = on_waiting
        self._approve = approve
        self._was_stopped = False
        self._steered: deque[str] = deque()

    async def run(self, tasks: TaskGroup) -> None:
        self._tasks = tasks
        entered = None
        while True:
            if entered is not self._chat.session:
                entered = self._chat.session
                await self._answer_pending()
            async with self._following_events():
                await self.changed.until(lambda: self.queue)
            await self._handle(self.queue.popleft().text)

    def submit(self, text: str, *, queues: bool) -> None:
        session = self._chat.session
        is_running = self.work and (self.work.is_turn or self.work.call) and not self._was_stopped
        command = slash.find(session, text)
        is_first = not (queues or any(map(self._holds_back, self.queue)))
        if command and is_running and is_first and not command.waits:
            self._tasks.start_soon(self._run_command, command, text)
        else:
            is_message = not (text.startswith("!") or slash.parse(text)[0])
            self.queue.append(Line(text, steers=is_message and not queues))
            self.changed.notify()

    def stop(self) -> None:
        if self.work and self.work.stop:
            self._was_stopped = True
            self.work.stop()
            self._give_back([each.text for each in self.queue])  # They may depend on this work.
            self.queue.clear()

    def waiting(self) -> Iterator[str]:
        """A line for each message that the model has yet to read."""
        yield from (f"Steering: {one_line(text)}" for text in self._steered)
        yield from (f"Queued: {one_line(each.text)}" for each in self.queue)

    def _holds_back(self, line: Line) -> bool:
        """Nothing overtakes a queued `/new` or `/undo`, since it is meant for after that."""
        command = slash.find(self._chat.session, line.text)
        return bool(command and command.waits)

    def _give_back(self, lines: list[str]) -> None:
        """Return unsent lines to the draft. A command among several would swallow the rest, so
        it is dropped."""
        editor = self._chat.editor
        draft = [editor.draft.text] * bool(editor.draft.text)
        if len(lines + draft) > 1:
            for each in [it for it in lines if it.startswith("!") or slash.parse(it)[0]]:
                self._chat.note(f"Not run: {one_line(each)}", "warning")
                lines.remove(each)
        if lines:
            editor.set_draft("\n".join(lines + draft))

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

    async def _answer_pending(self) -> None:
        """Ask about the calls that a program has left waiting, unless a prompt is on its way."""
        chat = self._chat
        with chat.showing_errors():
            while not self.queue and (pending := chat.session.pending):
                with anyio.CancelScope() as scope, self._doing(Work(scope.cancel)):
                    approval = await self._approve(pending[0])
                if scope.cancel_called:
                    chat.note("The call still waits. A new prompt rejects it.", "warning")
                    return
                with self._doing(Work(chat.session.cancel, is_turn=True)):
                    async with chat.session.enqueue_answer(pending[0].call_id, approval) as turn:
                        await self._show_turn(turn)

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
        """The result is shown from the record, so a command that was stopped is shown too."""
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

    def _next_steer(self) -> Line | None:
        ahead = takewhile(lambda line: not self._holds_back(line), self.queue)
        return next((line for line in ahead if line.steers), None)

    async def _steer(self) -> None:
        """Moves messages from the queue into the turn. One that comes too late starts the next."""
        with self._chat.showing_errors():
            while True:
                while (line := self._next_steer()) is None:
                    await self.changed.wait()
                parts, refusals = await self._message(line.text)
                if self._was_stopped or not self._chat.session.steer(parts):
                    return
                self.queue.remove(line)
                self._steered.append(line.text)
                self._chat.screen.show(refusals)

    async def _run_turn(self, text: str) -> None:
        chat, first = self._chat, len(self._chat.session.entries)
        with anyio.CancelScope() as scope, self._doing(Work(scope.cancel)):
            parts, refusals = await self._message(text)
        has_prompt = slash.parse(text.lstrip())[0] != "compact"
        try:
            if not scope.cancel_called:
                chat.screen.show(refusals)
                work = Work(chat.session.cancel, is_turn=True, takes_steering=has_prompt)
                with self._doing(work), ungrouped():
                    await self._stream_turn(parts, work)
        finally:
            chat.transcript.show(events.ReplyEnd())
            has_begun = any(each.kind == "turn/start" for each in chat.session.entries[first:])
            self._give_back([text] * (self._was_stopped and not has_begun) + [*self._steered])
            self._steered.clear()

    async def _stream_turn(self, parts: list[Part], work: Work) -> None:
        async with self._chat.session.stream(parts) as turn, anyio.create_task_group() as tasks:
            if work.takes_steering:
                tasks.start_soon(self._steer)
            await self._show_turn(turn)
            tasks.cancel_scope.cancel()

    async def _show_turn(self, turn: Turn) -> None:
        """The user's messages are shown as typed, with pastes folded. The first already is."""
        chat, prompts = self._chat, 0
        async for event in turn:
            for each in chat.transcript.translator.translate(event):
                if not isinstance(each, events.UserPrompt):
                    chat.screen.show([each])
                elif (prompts := prompts + 1) > 1 and self._steered:
                    chat.screen.show([events.UserPrompt(self._steered.popleft())])
