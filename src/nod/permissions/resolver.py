"""Takes an action to its ruling: planning and the rules first, then the mode, then the user."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol, TypeVar

import anyio

from nod.base.errors import SettingsError
from nod.permissions.actions import EditAction, PlanAction
from nod.permissions.command_action import CommandAction
from nod.permissions.judge import Judge, Ruling
from nod.permissions.restrictions import Escalation
from nod.permissions.review import RememberedAnswers, review
from nod.permissions.saved_rules import SavedRules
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


@dataclass(frozen=True, kw_only=True)
class Resolver:
    """Decides one call. The fields from `saved` on are shared by all the calls of a gate."""

    request: ApprovalRequest
    judge: Judge
    context: PermissionContext
    saved: SavedRules
    reviews: RememberedAnswers
    reviewed_roots: Sequence[str]
    question_lock: anyio.Lock

    async def resolve(self, *, sensitive: bool) -> Ruling | None:
        """None if the call needs no permission."""
        if await self._breaks_planning():
            return _PLANNING
        outcome = await self._compute(partial(self.judge.rule, sensitive=sensitive))
        if outcome == "open":
            outcome = await self._by_mode()
        if isinstance(outcome, Escalation):
            outcome = await self._ask(outcome)
        ruling = outcome if isinstance(outcome, Ruling) else None
        # Planning may have been switched on while the call waited.
        if ruling and ruling.allowed:
            if await self._breaks_planning():
                return _PLANNING
            self._warn_if_unconfined(ruling)
        return ruling

    async def _compute(self, answer: Callable[[], T]) -> T:
        """A command gets a thread: under many rules it can take seconds, and it may run git."""
        if isinstance(self.judge.action, CommandAction):
            return await in_thread(answer, abandon_on_cancel=True)
        return answer()

    async def _breaks_planning(self) -> bool:
        action, request = self.judge.action, self.request
        if not self.context.planning:
            return False
        if isinstance(action, CommandAction):
            return not await self._compute(lambda: action.only_reads)
        is_harmless = request.card.kind in READING_KINDS or request.tool in _HARMLESS_TOOLS
        return isinstance(action, EditAction) or not is_harmless

    async def _by_mode(self) -> Ruling | Escalation:
        action, context = self.judge.action, self.context
        if context.mode == "ask":
            return Escalation()
        if isinstance(action, EditAction) and action.dirs.is_inside(action.target.real):
            return Ruling(True, "mode")
        once = partial(self.reviews.ask, context.turn, context.review)
        rules = self.judge.restrictions.policy.restricting
        verdict = await review(self.request, context.user_words, self.reviewed_roots, rules, once)
        reason = _as_sentence(verdict.reason)
        if verdict.decision == "allow":
            return Ruling(True, "review", reason)
        if verdict.decision == "deny":
            return Ruling(False, "review", f"The automatic review denied this call: {reason}")
        return Escalation(f"The automatic review did not settle this call: {reason}")

    async def _ask(self, why: Escalation) -> Ruling:
        judge, policy = self.judge, self.judge.restrictions.policy
        grant = judge.action.grant if why.grantable else None
        if grant and (ruling := judge.granted()):
            return ruling
        reason = " ".join(filter(None, (why.reason, judge.action.location_note)))
        saved_before = policy.saved
        async with self.question_lock:
            # The answer to another question may have settled this one while it waited.
            if grant and (ruling := judge.granted()):
                return ruling
            if policy.saved != saved_before:
                outcome = await self._compute(partial(judge.rule, sensitive=True))
                if isinstance(outcome, Ruling):
                    return outcome
            shown = {"reason": reason or None, "grant": grant.description if grant else None}
            offers = await self._compute(self._suggestions)
            answer = await self.context.approve(self.request.model_copy(update=shown | offers))
            if grant and answer and answer.decision == "allow_session":
                judge.restrictions.grants.append(grant)
            if offers.get("rules") and answer and answer.decision == "save_rule":
                await self._save(offers["rules"])
        if answer is None:
            unanswered = "This call needs the user's approval, and none was given."
            return Ruling(False, "default", f"{reason} {unanswered}".lstrip())
        return Ruling(answer.decision != "reject", "user", answer.note)

    def _suggestions(self) -> dict[str, list[str]]:
        if isinstance(self.judge.action, PlanAction):
            return {}
        from nod.permissions.suggestions import narrowest_rules, rules_to_save

        rules = rules_to_save(self.judge) if self.saved.can_save else []
        return {"rules": rules, "allowed_by": narrowest_rules(self.judge)}

    async def _save(self, rules: list[str]) -> None:
        try:
            await self.saved.add(rules)
        except SettingsError as error:
            self.context.warn("The call is allowed, but the rule was not saved.", str(error))

    def _warn_if_unconfined(self, ruling: Ruling) -> None:
        """A user who was not asked would believe that the command is confined."""
        action = self.judge.action
        is_leaving = isinstance(action, CommandAction) and action.access.leaves_sandbox
        if is_leaving and ruling.by in ("rule", "review"):
            who = f"The rule {ruling.reason}" if ruling.by == "rule" else "The automatic review"
            title = f"Running outside the sandbox: {self.request.card.title}"
            self.context.warn(title, f"{who} allowed it, so you were not asked.")


def _as_sentence(text: str) -> str:
    return (" ".join(text.split())[:500].rstrip(".") or "It gave no reason") + "."
