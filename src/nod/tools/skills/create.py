"""`skill_create`."""

from nod.base.errors import ToolError
from nod.engine import Call
from nod.tools.skills.format import LARGEST_TEXT, SKILL_FILE, skill_text
from nod.tools.skills.library import SkillLibrary
from nod.tools.skills.staging import staging
from nod_protocol.record import Access, Code, EditAccess, FileChange, Report
from nod_protocol.tools.skills import SkillCreateArguments, SkillCreateResult, SkillCreateTool


class SkillCreate(SkillCreateTool[Call]):
    def __init__(self, library: SkillLibrary) -> None:
        self._library = library

    async def access(self, arguments: SkillCreateArguments, call: Call) -> Access:
        change = self._change(arguments)
        return EditAccess(path=change.path, change=change)

    async def run(self, arguments: SkillCreateArguments, call: Call) -> SkillCreateResult:
        change = self._change(arguments)
        with staging(self._library, arguments.scope) as stage:
            (stage / arguments.name).mkdir()
            (stage / arguments.name / SKILL_FILE).write_text(change.new_text, "utf-8")
        self._library.scan()
        return SkillCreateResult(name=arguments.name, change=change)

    def report(self, result: SkillCreateResult) -> Report:
        text = f"The skill {result.name} is in {result.change.path}, and can be used now."
        return Report(text=text, changes=[result.change])

    def _change(self, arguments: SkillCreateArguments) -> FileChange:
        text = skill_text(arguments.name, arguments.description, arguments.body)
        if arguments.description.isspace() or len(text.encode()) > LARGEST_TEXT:
            raise ToolError(
                f"A skill needs a description, and at most {LARGEST_TEXT:,} bytes. Nothing ran.",
                code=Code.INVALID_ARGS,
            )
        self._library.scan()
        folder = self._library.vacancy(arguments.name, arguments.scope)
        return FileChange(path=str(folder / SKILL_FILE), new_text=text)
