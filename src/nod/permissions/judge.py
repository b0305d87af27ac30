"""What the rules, the grants and the sandbox make of an action, before any mode or question."""

from dataclasses import dataclass, replace
from typing import Literal

from nod.config.rules import Rule
from nod.permissions.actions import Action, PlanAction, PrivateFetchAction, ReadAction
from nod.permissions.command_action import CommandAction
from nod.permissions.restrictions import Escalation, Restrictions


@dataclass(frozen=True)
class Ruling:
    allowed: bool
    by: Literal["rule", "grant", "mode", "review", "user", "default"]
    reason: str | None = None


@dataclass(frozen=True)
class Judge:
    """Made for each call. A command's judgement may run programs, so it needs a thread."""

    action: Action
    restrictions: Restrictions
    trusts_sandbox: bool

    def rule(self, *, sensitive: bool) -> Ruling | Escalation | Literal["free", "open"]:
        """An outcome of `free` needs no permission, and one of `open` is up to the mode."""
        action, policy, dirs = self.action, self.restrictions.policy, self.restrictions.dirs
        if denial := self.restrictions.denial(action):
            return Ruling(False, "rule", denial)
        if isinstance(action, PlanAction):
            return Escalation(grantable=False)
        if escalation := self.restrictions.escalation(action, sensitive=sensitive):
            return escalation
        is_plain_read = type(action) is ReadAction and dirs.is_readable(action.target.real)
        if not sensitive or is_plain_read:
            return "free"
        if isinstance(action, PrivateFetchAction):
            rules = policy.allowing(action, only=action.is_spelt_by)
            return _by(rules) if rules else Escalation(action.reason)
        if isinstance(action, CommandAction) and action.access.confined and self.trusts_sandbox:
            return Ruling(True, "mode", "It runs in the sandbox.")
        if rules := policy.allowing(action):
            return _by(rules)
        if isinstance(action, CommandAction) and action.only_reads:
            return "free"
        return self.granted() or "open"

    def granted(self) -> Ruling | None:
        grant = next(filter(self.action.is_covered_by, self.restrictions.grants), None)
        return Ruling(True, "grant", grant.description) if grant else None

    def would_allow(self, more: list[Rule]) -> bool:
        """Whether the action would run unasked if these rules allowed too."""
        wider = replace(self.restrictions, policy=self.restrictions.policy.also_allowing(more))
        outcome = replace(self, restrictions=wider).rule(sensitive=True)
        return isinstance(outcome, Ruling) and outcome.allowed


def _by(rules: list[Rule]) -> Ruling:
    return Ruling(True, "rule", ", ".join(map(str, rules)))
