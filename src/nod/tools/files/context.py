"""The services that the file tools use."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Self

from nod.engine import Call, CurrentTurn, Environment, Services, SessionContext, User
from nod.permissions import Gate
from nod.sandbox import Sandbox
from nod.snapshots import Snapshots
from nod.system.processes import Guarded, guarded
from nod.tools.files import limits
from nod_protocol import Model
from nod_protocol.record import Entry


@dataclass(frozen=True)
class FileContext:
    session: SessionContext
    entries: Sequence[Sequence[Entry[Model]]]
    turn: CurrentTurn
    gate: Gate
    sandbox: Sandbox
    snapshots: Snapshots
    user: User
    secrets: Collection[str]
    environment: Environment
    has_own_guards: bool

    @classmethod
    def of(cls, services: Services) -> Self:
        return cls(**{name: getattr(services, name) for name in cls.__annotations__})

    @property
    def guarded(self) -> Callable[..., AbstractAsyncContextManager[Guarded]]:
        """Starts a program that walks the files. A confined user could redirect it with a link."""
        return self.sandbox.guarded if self.session.workspace.boundary else guarded


@dataclass
class FileTool:
    files: FileContext


def max_page_bytes(call: Call) -> int:
    """How many bytes a result may have without being sent to a file."""
    return min(call.max_result_bytes or limits.MAX_PAGE_BYTES, limits.MAX_PAGE_BYTES)
