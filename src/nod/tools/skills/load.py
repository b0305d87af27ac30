"""The `skill` tool: gives the model a skill's instructions, or one of its files."""

from dataclasses import dataclass
from pathlib import Path

from nod.base.errors import ToolError
from nod.config.markdown_files import read_text
from nod.engine import Call
from nod.permissions import Gate
from nod.system.paths import resolve
from nod.tools.skills.format import Skill
from nod.tools.skills.instructions import add_reminder, format_result, skill_result, was_loaded
from nod.tools.skills.library import SkillLibrary
from nod_protocol.record import Access, ReadAccess, Report
from nod_protocol.tools.skills import SkillArguments, SkillResult, SkillTool


@dataclass
class LoadSkill(SkillTool[Call]):
    library: SkillLibrary
    gate: Gate

    async def access(self, arguments: SkillArguments, call: Call) -> Access | None:
        """A skill's own files need no permission, although they may be outside the roots."""
        await self.library.scan()
        skill = self._find(arguments.name)
        if not arguments.file:
            return None
        path = _path_in_skill(skill, arguments.file)
        if not self.library.holds(skill, path) or self.gate.restricts_read(path):
            return ReadAccess(path=str(path))
        return None

    async def run(self, arguments: SkillArguments, call: Call) -> SkillResult:
        skill = self._find(arguments.name)
        if not arguments.file:
            add_reminder(skill, call.session)
            return skill_result(skill, None, call.session.workspace.boundary)
        path = _path_in_skill(skill, arguments.file)
        try:
            text = read_text(path, call.session.workspace.boundary)
        except ValueError as error:
            raise ToolError(
                f"{path} cannot be shown: {error}. Without `file`, this tool lists the files."
            ) from None
        return SkillResult(name=skill.name, folder=str(skill.folder), text=text, files=[])

    def report(self, result: SkillResult) -> Report:
        return Report(text=format_result(result) or "(The file is empty.)")

    def _find(self, name: str) -> Skill:
        skill = self.library.find(name)
        if not (skill.is_model_invocable or was_loaded(skill, self.library.session)):
            raise ToolError(f"Only the user can start this skill, by typing /{name}.")
        return skill


def _path_in_skill(skill: Skill, file: str) -> Path:
    path = skill.folder / file
    if not Path(resolve(path)).is_relative_to(skill.folder.resolve()):
        raise ToolError(
            f"{file[:200]!r} is outside the skill's folder. Use `read` for other files."
        )
    return path
