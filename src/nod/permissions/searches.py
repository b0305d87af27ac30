"""Which of the files that a search finds it may show."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from nod.permissions.acts import Reading, ReadingSecret
from nod.permissions.path_patterns import PathPattern
from nod.permissions.places import Target, real
from nod.permissions.policy import Policy
from nod.permissions.restrictions import Restrictions


@dataclass
class Search:
    act: Reading
    """What the search was allowed."""
    hiding: list[PathPattern]
    restrictions: Restrictions
    _resolved: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, act: Reading, policy: Policy, restrictions: Restrictions) -> "Search":
        """An ask rule hides files too, unless it is the one that the user has just answered."""
        unasked = [rule for rule in policy.ask if not act.is_restricted_by(rule)]
        rules = filter(act.is_bound_by, [*policy.deny, *unasked])
        hiding = [PathPattern.of(rule.pattern, act.places) for rule in rules if rule.pattern]
        return cls(act, hiding, restrictions)

    def hides(self, path: Path) -> bool:
        target, places = Target(f"{path}/", self._resolve(str(path))), self.act.places
        allowed = places.covers(self.act.target.real, target.real)
        if not (allowed or places.is_readable(target.real)):
            return True
        if any(pattern.restricts(target) for pattern in self.hiding):
            return True
        others = self.restrictions.of_other_projects(Reading(self.act.tool, target, places))
        if others and not set(others) <= set(self.restrictions.of_other_projects(self.act)):
            return True
        was_asked_for = allowed and isinstance(self.act, ReadingSecret)
        return not was_asked_for and self.restrictions.keeps_secret(self.act.tool, target)

    def _resolve(self, path: str) -> str:
        """This runs for every file found, so each folder is resolved only once."""
        folder, _, name = path.rpartition("/")
        if name == ".." or os.path.islink(path):
            return real(path)
        if folder not in self._resolved:
            self._resolved[folder] = real(f"{folder}/")
        return f"{self._resolved[folder]}{name}/"
