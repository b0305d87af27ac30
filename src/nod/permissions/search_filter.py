"""Filters restricted and secret files out of search results."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from nod.permissions.actions import ReadAction, SecretReadAction
from nod.permissions.paths import ResolvedPath, real_path, with_slash
from nod.permissions.patterns.paths import PathPattern
from nod.permissions.restrictions import Restrictions


@dataclass
class SearchFilter:
    action: ReadAction
    """The read that was allowed for this search."""
    hiding: list[PathPattern]
    restrictions: Restrictions
    _resolved: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, action: ReadAction, restrictions: Restrictions) -> "SearchFilter":
        """An ask rule hides files too, unless it is the one that the user has just answered."""
        policy = restrictions.policy
        unasked = [rule for rule in policy.ask if not action.is_restricted_by(rule)]
        rules = filter(action.is_subject_to, [*policy.deny, *unasked])
        hiding = [PathPattern.of(rule.pattern, action.dirs) for rule in rules if rule.pattern]
        return cls(action, hiding, restrictions)

    @classmethod
    def unasked(cls, restrictions: Restrictions) -> "SearchFilter":
        """Hides all that `read` could not read without approval."""
        dirs = restrictions.dirs
        action = ReadAction("read", ResolvedPath.of(dirs.roots[0]), dirs)
        rules = filter(action.is_subject_to, restrictions.policy.restricting)
        hiding = [PathPattern.of(rule.pattern or "/", dirs) for rule in rules]
        return cls(action, hiding, restrictions)

    def hides(self, path: str | Path) -> bool:
        target, dirs = ResolvedPath(with_slash(path), self._resolve(str(path))), self.action.dirs
        allowed = dirs.covers(self.action.target.real, target.real)
        if not (allowed or dirs.is_readable(target.real)):
            return True
        if any(pattern.restricts(target) for pattern in self.hiding):
            return True
        rules_on = self.restrictions.other_projects.restricting
        others = rules_on(ReadAction(self.action.tool, target, dirs))
        if others and not set(others) <= set(rules_on(self.action)):
            return True
        was_asked_for = allowed and isinstance(self.action, SecretReadAction)
        return not was_asked_for and self.restrictions.withholds(self.action.tool, target)

    def _resolve(self, path: str) -> str:
        """This runs for every file found, so each folder is resolved only once."""
        folder, _, name = path.rpartition("/")
        if name in ("", ".", "..") or os.path.islink(path):
            return real_path(path)
        if folder not in self._resolved:
            self._resolved[folder] = real_path(f"{folder}/")
        return f"{self._resolved[folder]}{name}/"
