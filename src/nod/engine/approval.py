"""Puts a call before the gate, and gives the gate its ways to the user and to a review."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nod.base.errors import ToolError
from nod.base.redaction import redact
from nod.engine.cards import card
from nod.engine.deferrals import Answer, Deferred, without_secrets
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
    Deferral,
    EditAccess,
    Mode,
    PlanAccess,
    PlanningChoice,
    ReadAccess,
    ToolAccess,
)

_AFTER_A_CALL = "Nothing ran. Do not try to get the same effect in another way."
_AFTER_A_PLAN = "Planning is still on. Revise the plan by their note, or else ask what to change."
_CANNOT_WAIT = (
    "The approval was put off, but only a call that the main agent makes itself can wait for one, "
    "and only before it starts."
)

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


def require_no_rejection(session: EngineSession, answer: Answer | None) -> None:
    """The user's no stands, even if a rule would allow the call by now."""
    if answer and answer.approval.decision == "reject":
        request, note = answer.request(session), answer.approval.note
        decision = Decision(call_id=request.call_id, allowed=False, by="user", reason=note)
        session.append(decision)
        raise Refused(decision, is_plan=isinstance(request.access, PlanAccess))


async def require_permission(
    session: EngineSession,
    tool: Tool,
    arguments: Any,
    raw: dict[str, Any],
    call: Call,
    answer: Answer | None = None,
) -> bool:
    """Raise `Refused` or `Deferred` unless the call may run with these, its final, arguments.

    True if it is known to only read.
    """
    access = await tool.access(arguments, call)
    if isinstance(access, ReadAccess | EditAccess):
        access = access.model_copy(update={"real_path": str(call.locate(access.path).real)})
    elif isinstance(access, CommandAccess):
        call.locate(access.cwd)
        await require_no_write_back(access, session.tree.secrets, session.workspace.boundary)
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
    if answer:
        answer.require_covers(session, request)
    decision = await _decide(_PermissionContext(session, answer), request, access is not None)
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


async def _decide(
    context: "_PermissionContext", request: ApprovalRequest, sensitive: bool
) -> Decision | None:
    try:
        return await context.session.tree.gate.decide(request, context, sensitive=sensitive)
    except _CannotWait:
        return Decision(call_id=request.call_id, allowed=False, by="default", reason=_CANNOT_WAIT)


class _CannotWait(Exception):
    """Nothing could take a child agent, a program or a running call up again."""


@dataclass(frozen=True)
class _PermissionContext:
    session: EngineSession
    answer: Answer | None
    """It stands in for the question and for any review. The rules still come first."""

    @property
    def mode(self) -> Mode:
        return "ask" if self.answer else self.session.mode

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
        session = self.session
        if self.answer:
            return self.answer.approval
        require_no_note(session)  # It may have waited behind the question that got one.
        await session.flush()  # The user sees a call before being asked about it.
        session.events.publish(without_secrets(request, session.tree.secrets))
        shown = without_secrets(request, session.tree.secrets)  # A callback may change its own.
        approval = await self._ask(request)
        if approval is None or approval.decision != "defer":
            return approval
        unstarted = (call.id for call in session.fold(TurnProgress).unstarted_calls)
        if session.parent is not None or request.call_id not in unstarted:
            raise _CannotWait
        session.append(Deferral(request=shown, so_far=session.turn.as_wait()))
        raise Deferred

    async def _ask(self, request: ApprovalRequest) -> Approval | None:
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
        # A watcher may have added a secret.
        prompt = redact(prompt, self.session.tree.secrets, urls=False)
        return await side_request(self.session, "review", system, prompt)
