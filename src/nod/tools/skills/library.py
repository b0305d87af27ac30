"""The skills that a session can reach."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Literal

from nod.base.errors import ToolError
from nod.engine import Command, SessionContext
from nod.permissions import Gate
from nod.tools.skills.format import SKILL_FILE, Skill, read_skill
from nod.tools.skills.instructions import for_command

Scope = Literal["project", "user"]

_BUILT_IN_COMMANDS = ("compact",)
_LONGEST_COMMAND_DESCRIPTION = 200
_MOST_NAMES = 100


class SkillLibrary:
    """The folders are the only state, so a skill that anyone adds is usable at once."""

    def __init__(
        self,
        session: SessionContext,
        gate: Gate,
        personal_home: Path | None,
        commands: dict[str, Command],
    ) -> None:
        self.skills: dict[str, Skill] = {}
        self.skipped: dict[Path, str] = {}
        """What is wrong with each `SKILL.md` that cannot be used."""
        self._session = session
        self._gate = gate
        self._personal_home = personal_home
        self._commands = commands
        self._offered: set[str] = set()

    def scan(self) -> None:
        """Read the folders again, and bring the slash commands up to date."""
        self.skills, self.skipped = {}, {}
        for place in self._places():
            for file in sorted(place.glob(f"[!.]*/{SKILL_FILE}")) if os.path.isdir(place) else ():
                try:
                    skill = self._read(file)
                except (ValueError, OSError) as error:
                    self.skipped[file] = str(error)
                else:
                    self.skills.setdefault(skill.name, skill)
        self._offer_commands()

    def find(self, name: str) -> Skill:
        self.scan()
        if name in self.skills:
            return self.skills[name]
        for file, cause in self.skipped.items():
            if file.parent.name == name:
                raise ToolError(f"{file} cannot be used: {cause}. Mend it, or tell the user.")
        known = sorted(each.name for each in self.skills.values() if each.is_for_model)
        choices = f"Choose from: {', '.join(known[:_MOST_NAMES])}." if known else "There are none."
        raise ToolError(f"There is no skill named {name[:100]!r}. {choices}")

    def place(self, scope: Scope) -> Path:
        """Where new skills go."""
        if scope == "project":
            return self._session.workspace.cwd / ".nod" / "skills"
        if (home := self._personal_home) is None:
            raise ToolError("This session has no user folder. Use the scope `project`.")
        return home / "skills"

    def vacancy(self, name: str, scope: Scope) -> Path:
        """The folder for a new skill. It replaces nothing, and no other skill would hide it."""
        folder, rival = self.place(scope) / name, self.skills.get(name)
        if rival and (scope == "user" or rival.folder.parent == folder.parent):
            folder = rival.folder
        if os.path.lexists(folder):
            raise ToolError(
                f"The skill {name} exists already, in {folder}. Nothing was changed. "
                "Edit its files, or ask the user whether to remove it."
            )
        return folder

    def is_of_project(self, skill: Skill) -> bool:
        return skill.folder.parent in self._project_places()

    def _read(self, file: Path) -> Skill:
        if restriction := self._gate.read_restriction(file):
            raise ValueError(restriction)
        return read_skill(file.parent)

    def _project_places(self) -> list[Path]:
        return [self.place("project"), self._session.workspace.cwd / ".agents" / "skills"]

    def _places(self) -> Iterator[Path]:
        """The first to have a name wins it."""
        yield from self._project_places()
        if self._personal_home is not None:
            yield self.place("user")
            yield Path(os.path.expanduser("~/.agents/skills"))

    def _offer_commands(self) -> None:
        commands = self._commands
        for name in self._offered:
            del commands[name]
        self._offered = self.skills.keys() - commands.keys() - set(_BUILT_IN_COMMANDS)
        for name in sorted(self._offered):
            skill = self.skills[name]
            description = skill.description[:_LONGEST_COMMAND_DESCRIPTION]
            commands[name] = Command(
                description, partial(for_command, skill, self._session), "what to do"
            )
