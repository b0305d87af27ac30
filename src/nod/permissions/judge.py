"""What the rules, the grants and the sandbox make of an action, before any mode or question."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from nod.config.rules import Rule
from nod.permissions.actions import Action, Grant, PlanAction, PrivateFetchAction, ReadAction
from nod.permissions.command_action import CommandAction
from nod.permissions.paths import SessionDirs
from nod.permissions.policy import Policy
from nod.permissions.restrictions import Escalation, Restrictions


@dataclass(frozen=True)
class Ruling:
    allowed: bool
    by: Literal["rule", "grant", "mode", "review", "user", "default"]
    reason: str | None = None


class Judge:
    """Made for each call. A command's judgement may run programs, so it needs a thread."""

    def __init__(
        self, policy: Policy, dirs: SessionDirs, grants: Sequence[Grant], *, trusts_sandbox: bool
    ) -> None:
        self.restrictions = Restrictions(policy, dirs, grants)
        self._policy = policy
        self._dirs = dirs
        self._grants = grants
        self._trusts_sandbox = trusts_sandbox

    def rule(
        self, action: Action, *, sensitive: bool
    ) -> Ruling | Escalation | Literal["free", "open"]:
        """An outcome of `free` needs no permission, and one of `open` is up to the mode."""
        if denial := self.restrictions.denial(action):
            return Ruling(False, "rule", denial)
        if isinstance(action, PlanAction):
            return Escalation(grantable=False)
        if escalation := self.restrictions.escalation(action, sensitive=sensitive):
            return escalation
        is_plain_read = type(action) is ReadAction and self._dirs.is_readable(action.target.real)
        if not sensitive or is_plain_read:
            return "free"
        if isinstance(action, PrivateFetchAction):
            rules = self._policy.allowing(action, only=action.is_spelt_by)
            return _by(rules) if rules else Escalation(action.reason)
        if isinstance(action, CommandAction) and action.access.confined and self._trusts_sandbox:
            return Ruling(True, "mode", "It runs in the sandbox.")
        if rules := self._policy.allowing(action):
            return _by(rules)
        if isinstance(action, CommandAction) and action.only_reads:
            return "free"
        return self.granted(action) or "open"

    def granted(self, action: Action) -> Ruling | None:
        grant = next(filter(action.is_covered_by, self._grants), None)
        return Ruling(True, "grant", grant.description) if grant else None

    def would_allow(self, action: Action, more: list[Rule]) -> bool:
        """Whether the action would run unasked if these rules allowed too."""
        policy = self._policy.also_allowing(more)
        judge = Judge(policy, self._dirs, self._grants, trusts_sandbox=self._trusts_sandbox)
        outcome = judge.rule(action, sensitive=True)
        return isinstance(outcome, Ruling) and outcome.allowed


def _by(rules: list[Rule]) -> Ruling:
    return Ruling(True, "rule", ", ".join(map(str, rules)))
