"""The properties of a `Session`. They can still be read after it has closed."""

from collections.abc import Mapping
from pathlib import Path

from nod.api.rewind_commands import rewind_commands
from nod.engine import Command
from nod.engine.jobs import Job
from nod.engine.registry import CUSTOM_PREFIX
from nod.providers import Choice
from nod.record import Entries, State, TurnProgress
from nod.record.cost import Spending
from nod.record.turns import TurnSummary
from nod.runtime import rewinds
from nod.runtime.host import Host
from nod.runtime.live_session import LiveSession
from nod.runtime.prompts import BUILT_IN_COMMANDS
from nod_protocol.record import ApprovalRequest, Mode, Questionnaire, Usage


class SessionState:
    def __init__(self, host: Host, live: LiveSession) -> None:
        self._host = host
        self._live = live

    @property
    def id(self) -> str:
        return self._live.session.id

    @property
    def cwd(self) -> Path:
        return self._live.session.workspace.cwd

    @property
    def entries(self) -> Entries:
        """The whole record. Reading an entry behind a summary waits for the store."""
        return self._live.record.entries.snapshot()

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
    def usage(self) -> Usage:
        """The tokens so far, with children and rewound turns."""
        return self._live.record.fold(Spending).usage

    @property
    def window_used(self) -> float | None:
        """The share of the model's window that the last reply took. None if that is unknown."""
        return self._live.record.fold(State).window_used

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
    def confined(self) -> bool:
        """Whether its user was given `roots`, so that the sandbox cannot be switched off."""
        return bool(self._live.session.workspace.boundary)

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
        """Those that no rewind has taken back, oldest first. It reads all of `entries`."""
        return rewinds.turns(self._live)

    @property
    def is_busy(self) -> bool:
        """Whether a turn is running or queued, from any handle."""
        return self._live.inbox.is_busy

    @property
    def questions(self) -> list[ApprovalRequest | Questionnaire]:
        """What `on_permission` and `on_question` are being asked now, for children too."""
        return [each.model_copy(deep=True) for each in self._live.users.questions]

    @property
    def pending(self) -> list[ApprovalRequest]:
        """The calls that `on_permission` has deferred, and that wait for `answer`."""
        return self._live.record.fold(TurnProgress).pending
