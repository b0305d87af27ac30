"""`Session`: a handle on a live session."""

from collections.abc import AsyncIterator, Callable
from copy import copy
from pathlib import Path
from typing import Any, Self, TypeAlias, get_args
from weakref import WeakSet

import anyio

from nod.api.sending import Prompt, Sent, as_message, send
from nod.api.session_state import SessionState
from nod.api.subscription import Subscription
from nod.api.turn import Output, Result, Turn
from nod.base.errors import SettingsError
from nod.base.events import Event
from nod.engine.deferrals import Answer
from nod.engine.event_stream import Subscriber
from nod.engine.processes import Process
from nod.engine.structured_output import structured_output
from nod.engine.turn import end_wait
from nod.providers import Choice
from nod.record import TurnProgress
from nod.record.keys import MessageKeys
from nod.runtime import rewinds
from nod.runtime.history import History
from nod.runtime.host import Host
from nod.runtime.live_session import LiveSession
from nod.runtime.prompts import work_for
from nod.runtime.questions import Attachment
from nod.runtime.sandbox import set_sandbox
from nod.runtime.user_commands import run_user_command
from nod_protocol.record import Approval, Mode, ModeChoice, PlanningChoice, Report

Shape: TypeAlias = type[Output] | dict[str, Any] | None
"""A type, or a JSON Schema."""


class Session(SessionState):
    """One conversation and its record. Get one from `Agent.new_session` or `Agent.open_session`."""

    def __init__(self, host: Host, live: LiveSession, attachment: Attachment) -> None:
        super().__init__(host, live)
        self._attachment = attachment
        self._subscriptions: WeakSet[Subscription] = WeakSet()
        live.users.attach(attachment)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        with anyio.CancelScope(shield=True):
            await self.detach()

    async def commands_changed(self) -> None:
        """Wait until `commands` may have changed, as when an MCP server tells of its prompts."""
        await self._live.command_changes.wait()

    async def refresh_commands(self) -> None:
        """Read the command files now. Each turn does so too."""
        await self._open.session.registry.scan_command_files()

    def read_restriction(self, path: Path) -> str | None:
        """Why the model may not be given that file unasked, or None if it may."""
        return self._live.session.tree.gate.read_restriction(path)

    async def check_model(self, model: str) -> None:
        """Raise `ModelError` if it has no key, or its server lists other models only."""
        await self._open.models.check(model)

    async def list_models(self) -> list[Choice]:
        """`models`, and then those that the present model's server lists, if it answers."""
        return await self._open.models.list_models()

    def set_model(self, model: str) -> None:
        """Use another model from the next turn on, and save the choice."""
        self._open.models.choose(model)

    def set_effort(self, level: str | None) -> None:
        """Use one of `efforts`, or with None the default, from the next request on, and save it."""
        self._open.models.choose_effort(level)

    def set_mode(self, mode: Mode) -> None:
        """Use another permission mode from the next call on, and save the choice."""
        if mode not in (modes := get_args(Mode.__value__)):
            raise SettingsError(f"There is no mode {mode!r}. Choose from: {', '.join(modes)}.")
        self._open.session.append(ModeChoice(mode=mode))

    def set_planning(self, on: bool) -> None:
        """Switch planning on or off from the next call on, and save the choice."""
        if on != self._open.session.planning:
            self._live.session.append(PlanningChoice(on=on))

    async def set_sandbox(self, on: bool) -> None:
        """Confine commands from the next on, or stop. Raises `SettingsError` if it cannot run."""
        await set_sandbox(self._open.session, on)

    async def stop_job(self, job_id: str) -> None:
        """Stop a job and all that it started. The model is told."""
        await self._open.session.tree.jobs.stop(job_id)

    async def run_command(
        self, command: str, on_output: Callable[[str], object] | None = None
    ) -> Report:
        """Run the user's own command, with no approval and no sandbox. The model is told of it."""
        return await run_user_command(self._open.session, command, on_output)

    async def remove_rule(self, rule: str) -> None:
        """Take one of `rules` out of the settings. It stops holding here at once."""
        await self._open.session.tree.gate.saved.remove(rule)

    async def flush(self) -> None:
        """Wait until the store has every entry so far, such as that of `set_mode`."""
        await self._live.record.flush()

    async def wait_until_idle(self) -> Exception | None:
        """Wait until no handle's turn runs or is queued. Gives the last one's error, if any."""
        await self._live.inbox.wait_until_empty()
        return self._live.inbox.last_error

    async def prompt(self, prompt: Prompt, *, output: Shape[Output] = None) -> Result[Output]:
        """Run one turn to its end. Raises `TurnError` if it fails.

        With `output`, such as a pydantic model, the answer is checked and given as `.output`.
        """
        async with self.stream(prompt, output=output) as turn:
            return await turn.result()

    def stream(self, prompt: Prompt, *, output: Shape[Output] = None) -> Turn[Output]:
        """Start one turn, to be read event by event."""
        return self._start(prompt, output, drives=True)

    def enqueue(self, prompt: Prompt, *, output: Shape[Output] = None) -> Turn[Output]:
        """Run one turn after those before it. It goes on whether or not anyone reads it."""
        return self._start(prompt, output, drives=False)

    async def answer(
        self, call_id: str, approval: Approval, *, output: Shape[Output] = None
    ) -> Result[Output]:
        """Answer one of `pending`, and run its turn on. Raises `NotPending` for any other call."""
        async with self.enqueue_answer(call_id, approval, output=output) as turn:
            return await turn.result()

    def enqueue_answer(
        self, call_id: str, approval: Approval, *, output: Shape[Output] = None
    ) -> Turn[Output]:
        """`answer`, with the events to read. The turn goes on whether or not anyone does."""
        structured, answer = structured_output(output), Answer(call_id, approval)
        accepted = self._live.accept_answer(work_for(answer, structured), self._attachment, answer)
        return Turn(self.id, accepted, structured)

    async def send(self, prompt: Prompt, *, key: str | None = None) -> Sent:
        """Steer the running turn or start one, and return once the message is recorded.

        Sending a `key` again records nothing, and gives the first message's `seq`.
        """
        return await send(self._open, self._attachment, as_message(prompt), key, self.commands)

    def sent_seq(self, key: str) -> int | None:
        """The `seq` of the message that was sent with this key, if one was recorded."""
        return self._live.record.fold(MessageKeys).seqs.get(key)

    def steer(self, prompt: Prompt) -> bool:
        """Add a message to the running turn, for the model's next request. False if none runs."""
        return self._open.steer(as_message(prompt))

    def subscribe(self, after: int = -1) -> Subscription:
        """The entries whose `seq` is above `after`, and then the live events of every turn."""
        subscriber = Subscriber(first_seq=max(after + 1, 0))
        self._live.subscribe(subscriber)
        self._subscriptions.add(
            subscription := Subscription(subscriber, self._live.events.unsubscribe)
        )
        return subscription

    def history(self) -> AsyncIterator[Event]:
        """The entries so far, with those of each child's turn after its `child/start`."""
        return History(self._host.index).of(self.entries)

    async def rewind(
        self, turn: int, files: bool = True, conversation: bool = True, force: bool = False
    ) -> rewinds.RewindResult:
        """Go back to just before a turn. Raises `RewindRefused` or `SessionBusy` if it cannot."""
        return await rewinds.rewind(self._open, turn, files, conversation, force)

    async def redo(self, force: bool = False) -> rewinds.RewindResult:
        """Undo the last rewind, if no turn has begun since."""
        return await rewinds.redo(self._open, force)

    async def diff(self) -> str:
        """A unified diff of what the session's turns have changed, without secrets."""
        return await rewinds.diff(self._live)

    async def fork(self) -> "Session":
        """A new session with the same conversation, choices and callbacks."""
        return Session(self._host, await self._host.fork(self._open), copy(self._attachment))

    def cancel(self) -> None:
        """Stop the turn that runs or waits, if there is one, and those that are queued."""
        if not self._live.is_closing:
            self._open.inbox.cancel()
            end_wait(self._live.session)

    def cancel_call(self, call_id: str, child: str | None = None) -> bool:
        """Stop one call, of this session or of a child. The turn goes on. False if none runs."""
        scope = self._open.session.tree.calls.get((child or self.id, call_id))
        if scope is not None:
            scope.cancel()
        return scope is not None

    def process(self, call_id: str, child: str | None = None) -> Process | None:
        """The command that a call is running, or has left in the background."""
        return self._live.session.tree.jobs.processes.get((child or self.id, call_id))

    async def detach(self) -> None:
        """Give up this handle. Turns go on, and the session closes once it is idle and has none."""
        await self._live.detach(self._attachment)
        for subscription in self._subscriptions:
            subscription.close()

    async def close(self) -> None:
        """Stop all of the session's work, for every handle, and let another process open it."""
        if error := await self._live.close():
            raise error

    def free_on_close(self) -> None:
        """Keep no file open for `entries` once the session has closed. They come from the store."""
        self._live.record.frees_on_close = True

    async def discard_if_unused(self) -> bool:
        """Delete the session if it has had no turn and has no other handle. True if it did."""
        live = self._live
        is_alone = live.users.attached == [self._attachment] and not (
            live.is_closing or self.is_busy
        )
        is_unused = is_alone and not live.record.fold(TurnProgress).turn_seq
        if is_unused:
            await self._host.discard(live)
        return is_unused

    @property
    def _open(self) -> LiveSession:
        """For whatever acts. What only reads the record still works after the close."""
        self._live.require_open(self._attachment)
        return self._live

    def _start(self, prompt: Prompt, output: Shape[Output], *, drives: bool) -> Turn[Output]:
        structured = structured_output(output)
        work = work_for(as_message(prompt), structured)
        return Turn(self.id, self._live.accept(work, self._attachment, drives=drives), structured)
