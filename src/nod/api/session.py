"""`Session`: a handle on a live session."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any, TypeAlias, get_args
from weakref import WeakSet

from nod.api.rewind_commands import rewind_commands
from nod.api.subscription import Subscription
from nod.api.turn import Output, Result, Turn
from nod.base.errors import SettingsError
from nod.base.events import Event
from nod.engine import Command
from nod.engine.event_stream import Subscriber
from nod.engine.jobs import Job
from nod.engine.registry import CUSTOM_PREFIX
from nod.engine.structured_output import structured_output
from nod.providers import Choice
from nod.record.cost import Spending
from nod.record.turns import TurnSummary
from nod.runtime import rewinds
from nod.runtime.history import History
from nod.runtime.host import Host
from nod.runtime.live_session import LiveSession
from nod.runtime.prompts import BUILT_IN_COMMANDS, work_for
from nod.runtime.questions import Attachment
from nod.runtime.sandbox import set_sandbox
from nod.runtime.user_commands import run_user_command
from nod_protocol import Model
from nod_protocol.record import (
    Entry,
    Mode,
    ModeChoice,
    Part,
    PlanningChoice,
    Report,
    TextPart,
    UserMessage,
)

Prompt = str | Sequence[Part] | UserMessage
Shape: TypeAlias = type[Output] | dict[str, Any] | None
"""A type, or a JSON Schema."""


class Session:
    """One conversation and its record. Get one from `Agent.new_session` or `Agent.open_session`."""

    def __init__(self, host: Host, live: LiveSession, attachment: Attachment) -> None:
        self._host = host
        self._live = live
        self._attachment = attachment
        self._subscriptions: WeakSet[Subscription] = WeakSet()
        live.users.attach(attachment)

    @property
    def id(self) -> str:
        return self._live.session.id

    @property
    def cwd(self) -> Path:
        return self._live.session.workspace.cwd

    @property
    def entries(self) -> Sequence[Entry[Model]]:
        """The whole record, superseded entries included."""
        return tuple(self._live.record.entries)

    @property
    def model(self) -> str | None:
        """The id of the model that the next turn uses; None while nothing selects one."""
        return self._live.models.id

    @property
    def models(self) -> list[Choice]:
        """The models to choose from. Finding them never waits on the network."""
        return self._live.models.choices

    @property
    def effort(self) -> str | None:
        """How hard the model is asked to think; None for its own default."""
        return self._live.models.effort

    @property
    def efforts(self) -> tuple[str, ...]:
        """The levels that the model takes, from least to most."""
        return self._live.models.efforts

    @property
    def cost(self) -> float | None:
        """US dollars so far, with children and rewound turns. None if a price is unknown."""
        return self._live.record.fold(Spending).cost

    @property
    def mode(self) -> Mode:
        return self._live.session.mode

    @property
    def planning(self) -> bool:
        """Whether every call that could change something is denied."""
        return self._live.session.planning

    @property
    def sandboxed(self) -> bool:
        """Whether commands run in the sandbox."""
        return self._live.session.sandboxed

    @property
    def preset(self) -> str | None:
        """The name of the preset that chooses its tools, which is saved with it."""
        return self._live.session.settings.preset

    @property
    def rules(self) -> list[str]:
        """The allow rules that were saved from approvals, for this workspace."""
        return self._live.session.tree.gate.saved.rules

    @property
    def commands(self) -> Mapping[str, Command]:
        """The slash commands that a prompt may start with."""
        registry = self._live.session.registry
        own = BUILT_IN_COMMANDS | rewind_commands(self._host, self._live) | registry.commands
        files = sorted(registry.file_commands.items())
        return own | {CUSTOM_PREFIX * (name in own) + name: each for name, each in files}

    @property
    def jobs(self) -> list[Job]:
        """The background jobs since the session was opened, those of running children too."""
        return self._live.session.tree.jobs.all()

    @property
    def turns(self) -> list[TurnSummary]:
        """Those that no rewind has taken back, oldest first."""
        return rewinds.turns(self._live)

    @property
    def is_busy(self) -> bool:
        """Whether a turn is running or queued, from any handle."""
        return self._live.inbox.is_busy

    async def commands_changed(self) -> None:
        """Wait until `commands` may have changed, as when an MCP server tells of its prompts."""
        await self._live.command_changes.wait()

    async def refresh_commands(self) -> None:
        """Read the command files now. Each turn does so too."""
        await self._live.session.registry.scan_command_files()

    def read_restriction(self, path: Path) -> str | None:
        """Why the model may not be given that file unasked, or None if it may."""
        return self._live.session.tree.gate.read_restriction(path)

    async def check_model(self, model: str) -> None:
        """Raise `ModelError` if it has no key, or its server lists other models only."""
        await self._live.models.check(model)

    async def list_models(self) -> list[Choice]:
        """`models`, and then those that the present model's server lists, if it answers."""
        return await self._live.models.list_models()

    def set_model(self, model: str) -> None:
        """Use another model from the next turn on, and save the choice."""
        self._live.models.choose(model)

    def set_effort(self, level: str | None) -> None:
        """Use one of `efforts`, or with None the default, from the next request on, and save it."""
        self._live.models.choose_effort(level)

    def set_mode(self, mode: Mode) -> None:
        """Use another permission mode from the next call on, and save the choice."""
        if mode not in (modes := get_args(Mode.__value__)):
            raise SettingsError(f"There is no mode {mode!r}. Choose from: {', '.join(modes)}.")
        self._live.session.append(ModeChoice(mode=mode))

    def set_planning(self, on: bool) -> None:
        """Switch planning on or off from the next call on, and save the choice."""
        if on != self.planning:
            self._live.session.append(PlanningChoice(on=on))

    async def set_sandbox(self, on: bool) -> None:
        """Confine commands from the next on, or stop. Raises `SettingsError` if it cannot run."""
        await set_sandbox(self._live.session, on)

    async def stop_job(self, job_id: str) -> None:
        """Stop a job and all that it started. The model is told."""
        await self._live.session.tree.jobs.stop(job_id)

    async def run_command(
        self, command: str, on_output: Callable[[str], object] | None = None
    ) -> Report:
        """Run the user's own command, with no approval and no sandbox. The model is told of it."""
        self._live.require_open(self._attachment)
        return await run_user_command(self._live.session, command, on_output)

    async def remove_rule(self, rule: str) -> None:
        """Take one of `rules` out of the settings. It stops holding here at once."""
        await self._live.session.tree.gate.saved.remove(rule)

    async def flush(self) -> None:
        """Wait until the store has every entry so far, such as that of `set_mode`."""
        await self._live.record.flush()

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

    def steer(self, prompt: Prompt) -> bool:
        """Add a message to the running turn, for the model's next request. False if none runs."""
        return self._live.steer(_as_message(prompt))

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
        return await rewinds.rewind(self._live, turn, files, conversation, force)

    async def redo(self, force: bool = False) -> rewinds.RewindResult:
        """Undo the last rewind, if no turn has begun since."""
        return await rewinds.redo(self._live, force)

    async def diff(self) -> str:
        """A unified diff of what the session's turns have changed, without secrets."""
        return await rewinds.diff(self._live)

    async def fork(self) -> "Session":
        """A new session with the same conversation, choices and callbacks."""
        return Session(self._host, await self._host.fork(self._live), copy(self._attachment))

    def cancel(self) -> None:
        """Stop the running turn, if there is one, and those that are queued."""
        self._live.inbox.cancel()

    async def detach(self) -> None:
        """Give up this handle. Turns go on, and the session closes once it is idle and has none."""
        await self._live.detach(self._attachment)
        for subscription in self._subscriptions:
            subscription.close()

    async def close(self) -> None:
        """Stop all of the session's work, for every handle, and let another process open it."""
        if error := await self._live.close():
            raise error

    async def discard_if_unused(self) -> bool:
        """Delete the session if it has had no turn and has no other handle. True if it did."""
        live = self._live
        is_alone = live.users.attached == [self._attachment] and not (
            live.is_closing or self.is_busy
        )
        is_unused = is_alone and all(entry.kind != "turn/start" for entry in self.entries)
        if is_unused:
            await self._host.discard(live)
        return is_unused

    def _start(self, prompt: Prompt, output: Shape[Output], *, drives: bool) -> Turn[Output]:
        structured = structured_output(output)
        work = work_for(_as_message(prompt), structured)
        return Turn(self.id, self._live.accept(work, self._attachment, drives=drives), structured)


def _as_message(prompt: Prompt) -> UserMessage:
    if isinstance(prompt, UserMessage):
        return prompt
    parts: list[Part] = [TextPart(text=prompt)] if isinstance(prompt, str) else list(prompt)
    return UserMessage(source="user", content=parts)
