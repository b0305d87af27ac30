"""`skill`."""

from pathlib import Path

from nod.base.errors import ToolError
from nod.engine import Call
from nod.permissions import Gate
from nod.system.paths import resolve
from nod.tools.skills.format import Skill, read_text
from nod.tools.skills.instructions import instructions, remind_of, rendered
from nod.tools.skills.library import SkillLibrary
from nod_protocol.record import Access, ReadAccess, Report
from nod_protocol.tools.skills import SkillArguments, SkillResult, SkillTool


class LoadSkill(SkillTool[Call]):
    def __init__(self, library: SkillLibrary, gate: Gate) -> None:
        self._gate = gate
        self._library = library

    async def access(self, arguments: SkillArguments, call: Call) -> Access | None:
        """The user's skills lie outside the roots, yet their files are there to be read.

        A project's are judged as any read is, since the project may have linked them to anywhere.
        """
        skill = self._library.find(arguments.name)
        if not arguments.file:
            return None
        path = _inside(skill, arguments.file)
        if self._library.is_of_project(skill) or self._gate.restricts_read(path):
            return ReadAccess(path=str(path))
        return None

    async def run(self, arguments: SkillArguments, call: Call) -> SkillResult:
        skill = self._library.find(arguments.name)
        if not arguments.file:
            remind_of(skill, call.session)
            return instructions(skill)
        path = _inside(skill, arguments.file)
        try:
            text = read_text(path)
        except ValueError as error:
            raise ToolError(
                f"{path} cannot be shown: {error}. Without `file`, this tool lists the files."
            ) from None
        return SkillResult(name=skill.name, folder=str(skill.folder), text=text, files=[])

    def report(self, result: SkillResult) -> Report:
        return Report(text=rendered(result) or "(The file is empty.)")


def _inside(skill: Skill, file: str) -> Path:
    path = skill.folder / file
    if not Path(resolve(path)).is_relative_to(skill.folder.resolve()):
        raise ToolError(
            f"{file[:200]!r} is outside the skill's folder. Use `read` for other files."
        )
    return path
