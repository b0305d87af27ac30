"""The `skill_create` tool: writes a new skill."""

from dataclasses import dataclass

from nod.base.errors import ToolError
from nod.config.markdown_files import MAX_FILE_BYTES
from nod.engine import Call
from nod.tools.skills.format import SKILL_FILE, format_skill
from nod.tools.skills.library import SkillLibrary
from nod_protocol.record import Access, Code, EditAccess, FileChange, Report
from nod_protocol.tools.skills import SkillCreateArguments, SkillCreateResult, SkillCreateTool


@dataclass
class SkillCreate(SkillCreateTool[Call]):
    library: SkillLibrary

    async def access(self, arguments: SkillCreateArguments, call: Call) -> Access:
        await self.library.scan()
        change = self._change(arguments)
        return EditAccess(path=change.path, change=change)

    async def run(self, arguments: SkillCreateArguments, call: Call) -> SkillCreateResult:
        change = self._change(arguments)
        with self.library.staging(arguments.scope) as stage:
            (stage / arguments.name).mkdir()
            (stage / arguments.name / SKILL_FILE).write_text(change.new_text, "utf-8")
        await self.library.scan()
        return SkillCreateResult(name=arguments.name, change=change)

    def report(self, result: SkillCreateResult) -> Report:
        text = f"The skill {result.name} is in {result.change.path}, and can be used now."
        return Report(text=text, changes=[result.change])

    def _change(self, arguments: SkillCreateArguments) -> FileChange:
        text = format_skill(arguments.name, arguments.description, arguments.body)
        if arguments.description.isspace() or len(text.encode()) > MAX_FILE_BYTES:
            raise ToolError(
                f"A skill needs a description, and at most {MAX_FILE_BYTES:,} bytes. Nothing ran.",
                code=Code.INVALID_ARGS,
            )
        folder = self.library.new_skill_folder(arguments.name, arguments.scope)
        return FileChange(path=str(folder / SKILL_FILE), new_text=text)
