"""Matches the rules in the settings against an action."""

from collections.abc import Callable, Iterable
from copy import copy

from nod.config.rules import Rule
from nod.permissions.actions import Action
from nod_protocol.settings import Permissions


class Policy:
    def __init__(self, permissions: Permissions) -> None:
        self.deny = [Rule.parse(each) for each in permissions.deny]
        self.ask = [Rule.parse(each) for each in permissions.ask]
        self.allow = [Rule.parse(each) for each in permissions.allow]
        self.saved = [Rule.parse(each) for each in permissions.saved]
        self.restricting = [*self.deny, *self.ask]

    @property
    def allowing_rules(self) -> list[Rule]:
        return [*self.allow, *self.saved]

    def also_allowing(self, rules: Iterable[Rule]) -> "Policy":
        wider = copy(self)
        wider.allow = [*self.allow, *rules]
        return wider

    def denying(self, action: Action) -> Rule | None:
        return next(filter(action.is_restricted_by, self.deny), None)

    def asking(self, action: Action) -> Rule | None:
        return next(filter(action.is_restricted_by, self.ask), None)

    def restricts(self, action: Action) -> bool:
        return any(map(action.is_restricted_by, self.restricting))

    def possibly_restricting(self, action: Action) -> Rule | None:
        """A deny or ask rule that may match, depending on what is known only at run time."""
        return next(filter(action.might_be_restricted_by, self.restricting), None)

    def allowing(self, action: Action, only: Callable[[str], bool] | None = None) -> list[Rule]:
        """The allow rules that together cover the whole action. `only` filters them by pattern."""
        binding = list(filter(action.is_subject_to, self.allowing_rules))
        if only:
            binding = [rule for rule in binding if rule.pattern and only(rule.pattern)]
        by_pattern = {rule.pattern: rule for rule in binding if rule.pattern is not None}
        if whole_tool := [rule for rule in binding if rule.pattern is None]:
            return whole_tool[:1]
        covering = action.allowed_by_patterns(list(by_pattern))
        return [by_pattern[pattern] for pattern in dict.fromkeys(covering)]
