"""The rules on files of the projects that a session reaches from outside.

A project's restrictions hold for its files wherever the session started: above it, or beside it
with `--add-dir`. Those of the projects that the session is in are part of its settings.
"""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from nod.base.errors import SettingsError
from nod.config.layers import project_permissions
from nod.config.rules import FILE_TOOLS, Rule
from nod.permissions.acts import FileAct
from nod.permissions.places import Places
from nod.permissions.policy import Policy


@dataclass(frozen=True)
class ProjectRule:
    effect: Literal["deny", "ask"]
    rule: Rule
    folder: str

    def __str__(self) -> str:
        return f"{self.rule} of {self.folder}.nod/settings.json"


class OtherProjects:
    """For one call: it remembers what it saw on the disk."""

    def __init__(self, places: Places, home: Path | None) -> None:
        self._places = places
        self._home = home
        self._rules: dict[str, list[ProjectRule]] = {}

    def restricting(self, act: FileAct) -> list[ProjectRule]:
        """The rules that name it, deny rules first."""
        found = [
            each
            for each in self._rules_in(_parent(act.target.real))
            if replace(act, places=self._places_of(each.folder)).is_restricted_by(each.rule)
        ]
        return sorted(found, key=lambda each: each.effect != "deny")

    def _places_of(self, folder: str) -> Places:
        return replace(self._places, given_roots=(folder,), roots=(folder,))

    def _rules_in(self, folder: str) -> list[ProjectRule]:
        if self._places.roots[0].startswith(folder):
            return []
        if folder not in self._rules:
            self._rules[folder] = [*self._rules_in(_parent(folder)), *self._read(folder)]
        return self._rules[folder]

    def _read(self, folder: str) -> list[ProjectRule]:
        if not os.path.isdir(f"{folder}.nod"):
            return []
        try:
            policy = Policy(project_permissions(Path(folder), self._home))
        except SettingsError:  # What it restricts is not known.
            return [ProjectRule("ask", Rule(tool, "**"), folder) for tool in ("read", "edit")]
        rules = [ProjectRule("deny", rule, folder) for rule in policy.deny]
        rules += [ProjectRule("ask", rule, folder) for rule in policy.ask]
        return [each for each in rules if each.rule.tool in FILE_TOOLS]


def _parent(path: str) -> str:
    return path.removesuffix("/").rpartition("/")[0] + "/"
