"""The file rules of other projects whose files a session reaches.

A project's restrictions hold for its files wherever the session started: above it, or beside it
with `--add-dir`. Those of the projects that the session is in are part of its settings.
"""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from nod.base.errors import SettingsError
from nod.config.rules import FILE_TOOLS, Rule
from nod.config.settings.layers import project_permissions
from nod.permissions.actions import Action, FileAction
from nod.permissions.paths import SessionDirs
from nod.permissions.policy import Policy


@dataclass(frozen=True)
class ProjectRule:
    effect: Literal["deny", "ask"]
    rule: Rule
    folder: str

    def __str__(self) -> str:
        return f"{self.rule} of {self.folder}.nod/settings.json"


class OtherProjects:
    """Made for each call, since it caches the rules that it reads."""

    def __init__(self, dirs: SessionDirs) -> None:
        self._dirs = dirs
        self._rules: dict[str, list[ProjectRule]] = {}

    def restricting(self, action: Action) -> list[ProjectRule]:
        """The rules that match the action, deny rules first."""
        if not isinstance(action, FileAction):
            return []
        found = []
        for each in self.rules_in(_parent(action.target.real)):
            dirs = replace(self._dirs, given_roots=(each.folder,), roots=(each.folder,))
            if replace(action, dirs=dirs).is_restricted_by(each.rule):
                found.append(each)
        return sorted(found, key=lambda each: each.effect != "deny")

    def rules_in(self, folder: str) -> list[ProjectRule]:
        if self._dirs.roots[0].startswith(folder):
            return []
        if folder not in self._rules:
            self._rules[folder] = [*self.rules_in(_parent(folder)), *self._read(folder)]
        return self._rules[folder]

    def _read(self, folder: str) -> list[ProjectRule]:
        if not os.path.isdir(f"{folder}.nod"):
            return []
        try:
            policy = Policy(project_permissions(Path(folder), self._dirs.home, self._dirs.boundary))
        except SettingsError:  # Its rules cannot be read, so ask about everything.
            return [ProjectRule("ask", Rule(tool, "**"), folder) for tool in ("read", "edit")]
        rules = [ProjectRule("deny", rule, folder) for rule in policy.deny]
        rules += [ProjectRule("ask", rule, folder) for rule in policy.ask]
        return [each for each in rules if each.rule.tool in FILE_TOOLS]


def _parent(path: str) -> str:
    return path.removesuffix("/").rpartition("/")[0] + "/"
