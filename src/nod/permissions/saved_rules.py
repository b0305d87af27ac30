"""The rules that the user saves from approvals. They are kept in the settings, by workspace."""

import os
from pathlib import Path

from nod.base.errors import SettingsError
from nod.config.rules import Rule
from nod.config.settings.editing import editing_settings
from nod.permissions.paths import real_path
from nod.permissions.policy import Policy
from nod.system.threads import in_thread


class SavedRules:
    def __init__(self, policy: Policy, home: Path | None, cwd: Path) -> None:
        """Without a `home`, nothing can be saved."""
        self._policy = policy
        self._home = home
        self._folder = real_path(cwd)

    @property
    def rules(self) -> list[str]:
        return list(map(str, self._policy.saved))

    @property
    def can_save(self) -> bool:
        """A workspace's rules hold below it, so those of the user's home would hold everywhere."""
        is_too_wide = real_path(os.path.expanduser("~")).startswith(self._folder)
        return self._home is not None and not is_too_wide

    async def add(self, rules: list[str]) -> None:
        """Raises `SettingsError` if the settings cannot be changed."""
        await in_thread(self._add, rules)
        self._policy.saved = list(dict.fromkeys([*self._policy.saved, *map(Rule.parse, rules)]))

    async def remove(self, rule: str) -> None:
        if (rule := rule.strip()) not in self.rules:
            raise SettingsError(f"{rule} is not among the rules saved for this workspace.")
        await in_thread(self._remove, rule)
        self._policy.saved = [each for each in self._policy.saved if str(each) != rule]

    def _add(self, rules: list[str]) -> None:
        assert self._home is not None
        with editing_settings(self._home, Path(self._folder)) as section:
            permissions = section.setdefault("permissions", {})
            permissions["saved"] = list(dict.fromkeys([*permissions.get("saved", ()), *rules]))

    def _remove(self, rule: str) -> None:
        """It may have been saved in a folder above this one."""
        assert self._home is not None
        with editing_settings(self._home) as settings:
            holding = [
                section
                for folder, section in settings.get("workspaces", {}).items()
                if self._folder.startswith(real_path(os.path.expanduser(folder)))
            ]
            for section in (settings, *holding):
                if saved := section.get("permissions", {}).get("saved"):
                    saved[:] = [each for each in saved if str(Rule.parse(each)) != rule]
