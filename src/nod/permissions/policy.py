"""The rules in settings, put to an act."""

from collections.abc import Sequence

from nod.config.rules import Rule
from nod.permissions.acts import Act
from nod_protocol.settings import Permissions


class Policy:
    def __init__(self, permissions: Permissions) -> None:
        self.deny = [Rule.parse(each) for each in permissions.deny]
        self.ask = [Rule.parse(each) for each in permissions.ask]
        self.allow = [Rule.parse(each) for each in permissions.allow]
        self.restricting = [*self.deny, *self.ask]

    def denying(self, act: Act) -> Rule | None:
        return next(filter(act.is_restricted_by, self.deny), None)

    def asking(self, act: Act) -> Rule | None:
        return next(filter(act.is_restricted_by, self.ask), None)

    def restricts(self, act: Act) -> bool:
        return any(map(act.is_restricted_by, self.restricting))

    def in_doubt(self, act: Act) -> Rule | None:
        """A deny or ask rule of which it cannot be told whether it holds."""
        return next(filter(act.might_be_restricted_by, self.restricting), None)

    def allowing(self, act: Act, rules: Sequence[Rule] | None = None) -> list[Rule]:
        """The allow rules, or those of `rules`, that together cover all of the act."""
        binding = list(filter(act.is_bound_by, self.allow if rules is None else rules))
        by_pattern = {rule.pattern: rule for rule in binding if rule.pattern is not None}
        if whole_tool := [rule for rule in binding if rule.pattern is None]:
            return whole_tool[:1]
        covering = act.allowed_by_patterns(list(by_pattern))
        return [by_pattern[pattern] for pattern in dict.fromkeys(covering)]
