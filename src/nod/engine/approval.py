"""Puts a call before the gate, and gives the gate its ways to the user and to a review."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nod.base.errors import ToolError
from nod.base.redaction import redact
from nod.engine.cards import card
from nod.engine.interruptions import require_no_note
from nod.engine.session import EngineSession
from nod.engine.side_request import side_request
from nod.engine.tool import Call, Tool
from nod.engine.write_back import require_no_write_back
from nod.permissions.resolver import READING_KINDS
from nod.record import TurnProgress
from nod_protocol.record import (
    Approval,
    ApprovalRequest,
    Code,
    CommandAccess,
    Decision,
    EditAccess,
    Mode,
    PlanAccess,
    PlanningChoice,
    ReadAccess,
    ToolAccess,
)

_AFTER_A_CALL = "Nothing ran. Do not try to get the same effect in another way."
_AFTER_A_PLAN = "Planning is still on. Revise the plan by their note, or else ask what to change."

_log = logging.getLogger("nod.engine")


class Refused(ToolError):
    """A call that may not run."""

    def __init__(self, decision: Decision, *, is_plan: bool = False) -> None:
        by_user = decision.by == "user"
        self.note = decision.reason if by_user else None
        if by_user:
            note = f" Their note: {self.note}\n" if self.note else " "
            why = f"The user rejected this {'plan' if is_plan else 'call'}.{note}"
        else:
            why = f"{decision.reason or 'This call needs approval, and none was given.'} "
        super().__init__(
            why + (_AFTER_A_PLAN if is_plan else _AFTER_A_CALL),
            code=Code.USER_REJECTED if by_user else Code.PERMISSION_DENIED,
        )


async def require_permission(
    session: EngineSession, tool: Tool, arguments: Any, raw: dict[str, Any], call: Call
) -> bool:
    """Raise `Refused` unless the call may run with these, its final, arguments.

    True if it is known to only read.
    """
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
    if decision is None:
        return isinstance(access, CommandAccess) or tool.spec.kind in READING_KINDS
    session.append(decision)
    if isinstance(access, PlanAccess) and decision.by == "default":
        return True  # No work is left undone: with nobody to accept it, the plan is the result.
    if not decision.allowed:
        if decision.by == "default":
            session.root.turn.unapproved.append(shown.title)
        raise Refused(decision, is_plan=isinstance(access, PlanAccess))
    if isinstance(access, PlanAccess) and session.planning:
        session.root.append(PlanningChoice(on=False))
    call.require_unmoved()  # The user or the review may have taken a long time.
    return tool.spec.kind in READING_KINDS


@dataclass(frozen=True)
class _PermissionContext:
    session: EngineSession

    @property
    def mode(self) -> Mode:
        return self.session.mode

    @property
    def planning(self) -> bool:
        return self.session.planning

    @property
    def turn(self) -> int:
        return self.session.root.fold(TurnProgress).turn_seq

    def warn(self, title: str, detail: str) -> None:
        self.session.root.warn(title, detail)

    @property
    def user_words(self) -> Sequence[str]:
        return self.session.root.state.user_words

    async def approve(self, request: ApprovalRequest) -> Approval | None:
        require_no_note(self.session)  # It may have waited behind the question that got one.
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
