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
from nod.config.places import PassedOver, Places
from nod.engine import Command, SessionContext
from nod.system.paths import resolve
from nod.system.private_files import make_private_folder
from nod.system.threads import in_thread
from nod.tools.markdown_commands.finding import menu_text
from nod.tools.skills.finding import discover_skills, personal_folders, project_folders
from nod.tools.skills.format import Skill

Scope = Literal["project", "user"]

_MAX_SUGGESTED_NAMES = 100


@dataclass(eq=False, repr=False)
class SkillLibrary:
    """The folders are the only state, so a skill that anyone adds is usable at once."""

    session: SessionContext
    places: Places
    skills: dict[str, Skill] = field(default_factory=dict)
    skipped: list[PassedOver] = field(default_factory=list)
    """Each `SKILL.md`, or folder, that cannot be used."""
    commands: dict[str, Command] = field(default_factory=dict)

    async def scan(self) -> None:
        """Read the folders again. Hundreds of skills take a good part of a second."""
        found = await in_thread(discover_skills, self.places)
        self.skills = found.skills
        self.skipped = [each for each in found.passed_over if each.is_fault]
        self.commands = {
            name: Command(
                menu_text(skill.description),
                partial(self._expand, skill),
                skill.file.fields.get("argument-hint") or "what to do",
            )
            for name, skill in self.skills.items()
            if skill.is_user_invocable
        }

    async def _expand(self, skill: Skill, typed: str) -> str:
        from nod.tools.skills.instructions import expand_command

        return await expand_command(skill, self.session, typed)

    def find(self, name: str) -> Skill:
        if name in self.skills:
            return self.skills[name]
        for each in self.skipped:
            if name in (each.path.name, each.path.parent.name):
                raise ToolError(
                    f"{each.path} cannot be used: {each.reason}. Mend it, or tell the user."
                )
        known = sorted(each.name for each in self.skills.values() if each.is_model_invocable)
        names = ", ".join(known[:_MAX_SUGGESTED_NAMES])
        choices = f"Choose from: {names}." if known else "There are none."
        raise ToolError(f"There is no skill named {name[:100]!r}. {choices}")

    def scope_folder(self, scope: Scope) -> Path:
        """The folder that new skills of a scope are installed in."""
        if scope == "project":
            return self.session.workspace.cwd / ".nod" / "skills"
        if not (folders := personal_folders(self.places)):
            raise ToolError("This session has no user folder. Use the scope `project`.")
        return folders[0]

    def new_skill_folder(self, name: str, scope: Scope) -> Path:
        """The folder for a new skill. Raises if it would replace a skill, or be shadowed by one."""
        folder, existing = self.scope_folder(scope) / name, self.skills.get(name)
        if existing and (scope == "user" or existing.folder.is_relative_to(folder.parent)):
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

    def holds(self, skill: Skill, path: Path) -> bool:
        """Whether a skill's file is the user's, or truly lies in a skill folder of the project.

        A project's skill may be a link to anywhere.
        """
        if any(map(skill.folder.is_relative_to, personal_folders(self.places))):
            return True
        real = Path(resolve(path))
        return any(
            real.is_relative_to(Path(resolve(folder.parents[1]), *folder.parts[-2:]))
            for folder in project_folders(self.places)
        )
