"""The skill folders of a session: scanning them, and adding to them."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from nod.base.errors import ToolError
from nod.engine import Command, SessionContext
from nod.permissions import Gate
from nod.system.private_files import make_private_folder
from nod.tools.skills.format import SKILL_FILE, Skill, read_skill
from nod.tools.skills.instructions import expand_command

Scope = Literal["project", "user"]

_BUILT_IN_COMMANDS = ("compact",)
_MAX_COMMAND_DESCRIPTION_CHARACTERS = 200
_MAX_SUGGESTED_NAMES = 100


@dataclass(repr=False)
class SkillLibrary:
    """The folders are the only state, so a skill that anyone adds is usable at once."""

    session: SessionContext
    gate: Gate
    personal_home: Path | None
    commands: dict[str, Command]
    skills: dict[str, Skill] = field(default_factory=dict)
    skipped: dict[Path, str] = field(default_factory=dict)
    """What is wrong with each `SKILL.md` that cannot be used."""
    _command_names: set[str] = field(default_factory=set)

    def scan(self) -> None:
        """Read the folders again, and bring the slash commands up to date."""
        self.skills, self.skipped = {}, {}
        for parent in self._search_path():
            for file in sorted(parent.glob(f"[!.]*/{SKILL_FILE}")) if os.path.isdir(parent) else ():
                try:
                    if restriction := self.gate.read_restriction(file):
                        raise ValueError(restriction)
                    skill = read_skill(file.parent)
                except (ValueError, OSError) as error:
                    self.skipped[file] = str(error)
                else:
                    self.skills.setdefault(skill.name, skill)
        self._update_commands()

    def find(self, name: str) -> Skill:
        self.scan()
        if name in self.skills:
            return self.skills[name]
        for file, cause in self.skipped.items():
            if file.parent.name == name:
                raise ToolError(f"{file} cannot be used: {cause}. Mend it, or tell the user.")
        known = sorted(each.name for each in self.skills.values() if each.is_model_invocable)
        names = ", ".join(known[:_MAX_SUGGESTED_NAMES])
        choices = f"Choose from: {names}." if known else "There are none."
        raise ToolError(f"There is no skill named {name[:100]!r}. {choices}")

    def scope_folder(self, scope: Scope) -> Path:
        """The folder that new skills of a scope are installed in."""
        if scope == "project":
            return self.session.workspace.cwd / ".nod" / "skills"
        if (home := self.personal_home) is None:
            raise ToolError("This session has no user folder. Use the scope `project`.")
        return home / "skills"

    def new_skill_folder(self, name: str, scope: Scope) -> Path:
        """The folder for a new skill. Raises if it would replace a skill, or be shadowed by one."""
        folder, existing = self.scope_folder(scope) / name, self.skills.get(name)
        if existing and (scope == "user" or existing.folder.parent == folder.parent):
            folder = existing.folder
        if os.path.lexists(folder):
            raise ToolError(
                f"The skill {name} exists already, in {folder}. Nothing was changed. "
                "Edit its files, or ask the user whether to remove it."
            )
        return folder

    @contextmanager
    def staging(self, scope: Scope) -> Iterator[Path]:
        """A hidden folder to build skills in. If the block succeeds, all of them are installed."""
        parent = self.scope_folder(scope)
        if scope == "user":
            make_private_folder(parent)
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".new-", dir=parent) as stage, ExitStack() as undo:
            yield Path(stage)
            for built in sorted(Path(stage).iterdir()):
                undo.callback(built.rename(self.new_skill_folder(built.name, scope)).rename, built)
            undo.pop_all()
        self.scan()

    def is_project_skill(self, skill: Skill) -> bool:
        return skill.folder.parent in self._project_folders()

    def _project_folders(self) -> list[Path]:
        return [self.scope_folder("project"), self.session.workspace.cwd / ".agents" / "skills"]

    def _search_path(self) -> Iterator[Path]:
        """In order of precedence."""
        yield from self._project_folders()
        if self.personal_home is not None:
            yield self.scope_folder("user")
            yield Path(os.path.expanduser("~/.agents/skills"))

    def _update_commands(self) -> None:
        for name in self._command_names:
            del self.commands[name]
        self._command_names = self.skills.keys() - self.commands.keys() - set(_BUILT_IN_COMMANDS)
        for name in sorted(self._command_names):
            skill = self.skills[name]
            description = skill.description[:_MAX_COMMAND_DESCRIPTION_CHARACTERS]
            expand = partial(expand_command, skill, self.session)
            self.commands[name] = Command(description, expand, "what to do")
