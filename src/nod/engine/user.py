"""The person at a session, as the engine and the tools reach them."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from nod_protocol.record import Approval, ApprovalRequest, Questionnaire

Answers = Mapping[str, Sequence[str]]
"""By question id: the chosen labels, or the user's own words."""


@dataclass(frozen=True)
class Editor:
    """The client's view of text files, which includes its unsaved buffers.

    Paths are absolute. A failure is a `ToolError`; `read` gives None for a file that is absent.
    """

    read: Callable[[Path], Awaitable[str | None]] | None = None
    write: Callable[[Path, str], Awaitable[None]] | None = None


class User(Protocol):
    """Whoever is attached to the root session. None is the answer when nobody gives one."""

    @property
    def editor(self) -> Editor:
        """That of the client whose turn is running."""

    @property
    def deps(self) -> Any: ...

    @property
    def takes_questions(self) -> bool: ...

    @property
    def takes_approvals(self) -> bool: ...

    async def approve(self, request: ApprovalRequest) -> Approval | None: ...

    async def ask(self, questionnaire: Questionnaire) -> Answers | None: ...
