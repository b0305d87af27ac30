"""Puts a call before the gate, and gives the gate its ways to the user and to a review."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nod.base.errors import ToolError
from nod.base.redaction import redact
from nod.engine.cards import card
from nod.engine.session import EngineSession
from nod.engine.side_request import side_request
from nod.engine.tool import Call, Tool
from nod.engine.write_back import require_no_write_back
from nod_protocol.record import (
    Approval,
    ApprovalRequest,
    Code,
    CommandAccess,
    Decision,
    EditAccess,
    Mode,
    ReadAccess,
    ToolAccess,
)

_log = logging.getLogger("nod.engine")


class Refused(ToolError):
    """A call that may not run."""

    def __init__(self, decision: Decision) -> None:
        by_user = decision.by == "user"
        self.note = decision.reason if by_user else None
        if by_user:
            why = "The user rejected this call." + (
                f" Their note: {self.note}\n" if self.note else " "
            )
        else:
            why = f"{decision.reason or 'This call needs approval, and none was given.'} "
        super().__init__(
            f"{why}Nothing ran. Do not try to get the same effect in another way.",
            code=Code.USER_REJECTED if by_user else Code.PERMISSION_DENIED,
        )


async def require_permission(
    session: EngineSession, tool: Tool, arguments: Any, raw: dict[str, Any], call: Call
) -> None:
    """Return if the call may run with these, its final, arguments. Else raise `Refused`."""
    access = await tool.access(arguments, call)
    if isinstance(access, ReadAccess | EditAccess):
        access = access.model_copy(update={"real_path": str(call.locate(access.path).real)})
    elif isinstance(access, CommandAccess):
        call.locate(access.cwd)
        await require_no_write_back(access, session.tree.secrets)
    shown = card(session, tool.spec, raw)
    if session.parent is not None:
        shown = shown.model_copy(update={"title": f"{session.parent.name}: {shown.title}"})
    request = ApprovalRequest(
        session_id=session.id,
        call_id=call.id,
        tool=tool.spec.name,
        card=shown,
        arguments=raw,
        access=access or ToolAccess(),
    )
    decision = await session.tree.gate.decide(
        request, _PermissionContext(session), sensitive=access is not None
    )
    if decision is not None:
        session.append(decision)
        if not decision.allowed:
            if decision.by == "default":
                session.root.turn.unapproved.append(shown.title)
            raise Refused(decision)
        call.require_unmoved()  # The user or the review may have taken a long time.


@dataclass(frozen=True)
class _PermissionContext:
    session: EngineSession

    @property
    def mode(self) -> Mode:
        return self.session.mode

    @property
    def user_words(self) -> Sequence[str]:
        return self.session.root.state.user_words

    async def approve(self, request: ApprovalRequest) -> Approval | None:
        await self.session.flush()  # The user sees a call before being asked about it.
        try:
            answer = await self.session.tree.user.approve(request)
            if not isinstance(answer, Approval | None):
                raise TypeError(f"the answer must be a nod.Approval, and {answer!r} is not")
            return answer
        except Exception as error:
            _log.exception("Asking for permission failed")
            self.session.warn("Asking for permission failed.", f"{type(error).__name__}: {error}")
            return None

    async def review(self, system: str, prompt: str) -> str:
        prompt = redact(
            prompt, self.session.tree.secrets, urls=False
        )  # A watcher may have added one.
        return await side_request(self.session, "review", system, prompt)
