"""Takes an action to its ruling: planning and the rules first, then the mode, then the user."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol, TypeVar

import anyio

from nod.base.errors import SettingsError
from nod.permissions.actions import Action, EditAction, Grant, PlanAction
from nod.permissions.command_action import CommandAction
from nod.permissions.judge import Judge, Ruling
from nod.permissions.paths import SessionDirs
from nod.permissions.policy import Policy
from nod.permissions.restrictions import Escalation
from nod.permissions.review import RememberedAnswers, review
from nod.permissions.saved_rules import SavedRules
from nod.permissions.suggestions import narrowest_rules, rules_to_save
from nod.system.threads import in_thread
from nod_protocol.record import Approval, ApprovalRequest, Mode

T = TypeVar("T")

READING_KINDS = ("read", "search", "think", "fetch")
_HARMLESS_TOOLS = ("job_list", "job_output", "run_code")
"""They are of the kind `execute`, but change nothing. A program's own calls pass the gate."""

_PLANNING = Ruling(
    False,
    "mode",
    "Planning is on, and this call could change something. Only reading runs, such as with read, "
    "grep, glob and plain commands like ls. Put the step in your plan.",
)


class PermissionContext(Protocol):
    """What the gate needs from the session in which a call is made."""

    @property
    def mode(self) -> Mode: ...

    @property
    def planning(self) -> bool: ...

    @property
    def turn(self) -> int:
        """A number that differs for each turn of the root session."""

    @property
    def user_words(self) -> Sequence[str]:
        """The user's own messages in the root session, oldest first."""

    async def approve(self, request: ApprovalRequest) -> Approval | None:
        """Ask the user. None means that there is nobody to ask, or that no valid answer came."""

    async def review(self, system: str, prompt: str) -> str:
        """Make one separate model call. Raises `TurnError` if it fails."""

    def warn(self, title: str, detail: str) -> None: ...


@dataclass(frozen=True)
class Case:
    """One call that is being decided."""

    request: ApprovalRequest
    action: Action
    judge: Judge
    context: PermissionContext

    async def work_out(self, answer: Callable[[], T]) -> T:
        """A long command under many rules can take seconds, and may need git's word."""
        if isinstance(self.action, CommandAction):
            return await in_thread(answer, abandon_on_cancel=True)
        return answer()

    async def breaks_planning(self) -> bool:
        action, request = self.action, self.request
        if not self.context.planning:
            return False
        if isinstance(action, CommandAction):
            return not await self.work_out(lambda: action.only_reads)
        is_harmless = request.card.kind in READING_KINDS or request.tool in _HARMLESS_TOOLS
        return isinstance(action, EditAction) or not is_harmless

    def tell_of_leaving(self, ruling: Ruling) -> None:
        """A user who was not asked would believe that the command is confined."""
        is_leaving = isinstance(self.action, CommandAction) and self.action.access.leaves_sandbox
        if is_leaving and ruling.by in ("rule", "review"):
            who = f"The rule {ruling.reason}" if ruling.by == "rule" else "The automatic review"
            title = f"Running outside the sandbox: {self.request.card.title}"
            self.context.warn(title, f"{who} allowed it, so you were not asked.")


class Resolver:
    def __init__(
        self,
        policy: Policy,
        dirs: SessionDirs,
        grants: list[Grant],
        saved: SavedRules,
        *,
        is_coding: bool,
    ) -> None:
        self._reviewed_roots = dirs.roots if is_coding else ()
        self._policy = policy
        self._dirs = dirs
        self._grants = grants
        self._saved = saved
        self._reviews = RememberedAnswers()
        self._question_lock = anyio.Lock()

    async def resolve(self, case: Case, sensitive: bool) -> Ruling | None:
        """None if the call needs no permission."""
        if await case.breaks_planning():
            return _PLANNING
        outcome = await case.work_out(partial(case.judge.rule, case.action, sensitive=sensitive))
        if outcome == "open":
            outcome = await self._by_mode(case)
        if isinstance(outcome, Escalation):
            outcome = await self._ask(outcome, case)
        ruling = outcome if isinstance(outcome, Ruling) else None
        # Planning may have been switched on while the call waited.
        if ruling and ruling.allowed:
            if await case.breaks_planning():
                return _PLANNING
            case.tell_of_leaving(ruling)
        return ruling

    async def _by_mode(self, case: Case) -> Ruling | Escalation:
        action, context = case.action, case.context
        if context.mode == "ask":
            return Escalation()
        if isinstance(action, EditAction) and self._dirs.is_inside(action.target.real):
            return Ruling(True, "mode")
        once = partial(self._reviews.ask, context.turn, context.review)
        rules = self._policy.restricting
        verdict = await review(case.request, context.user_words, self._reviewed_roots, rules, once)
        reason = _as_sentence(verdict.reason)
        if verdict.decision == "allow":
            return Ruling(True, "review", reason)
        if verdict.decision == "deny":
            return Ruling(False, "review", f"The automatic review denied this call: {reason}")
        return Escalation(f"The automatic review did not settle this call: {reason}")

    async def _ask(self, why: Escalation, case: Case) -> Ruling:
        action = case.action
        grant = action.grant if why.grantable else None
        if grant and (ruling := case.judge.granted(action)):
            return ruling
        reason = " ".join(filter(None, (why.reason, action.location_note)))
        saved_before = self._policy.saved
        async with self._question_lock:
            # The answer to another question may have settled this one while it waited.
            if grant and (ruling := case.judge.granted(action)):
                return ruling
            if self._policy.saved != saved_before:
                outcome = await case.work_out(partial(case.judge.rule, action, sensitive=True))
                if isinstance(outcome, Ruling):
                    return outcome
            shown = {"reason": reason or None, "grant": grant.description if grant else None}
            offers = await case.work_out(partial(self._suggestions, case))
            request = case.request.model_copy(update=shown | offers)
            answer = await case.context.approve(request)
            if grant and answer and answer.decision == "allow_session":
                self._grants.append(grant)
            if offers.get("rules") and answer and answer.decision == "save_rule":
                await self._save(offers["rules"], case.context)
        if answer is None:
            unanswered = "This call needs the user's approval, and none was given."
            return Ruling(False, "default", f"{reason} {unanswered}".lstrip())
        return Ruling(answer.decision != "reject", "user", answer.note)

    def _suggestions(self, case: Case) -> dict[str, list[str]]:
        if isinstance(case.action, PlanAction):
            return {}
        given = case.action, self._policy, partial(case.judge.would_allow, case.action)
        rules = rules_to_save(*given) if self._saved.can_save else []
        return {"rules": rules, "allowed_by": narrowest_rules(*given)}

    async def _save(self, rules: list[str], context: PermissionContext) -> None:
        try:
            await self._saved.add(rules)
        except SettingsError as error:
            context.warn("The call is allowed, but the rule was not saved.", str(error))


def _as_sentence(text: str) -> str:
    return (" ".join(text.split())[:500].rstrip(".") or "It gave no reason") + "."
