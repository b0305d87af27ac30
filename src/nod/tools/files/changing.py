"""The tools `write` and `edit`.

Each works out its change twice: for the user to approve, and again when it is made, since the file
may have changed while they thought about it.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from nod.engine import Call, SessionContext
from nod.errors import ToolError
from nod.tools.files import diffs, disk, document, large, limits, replacing, seen
from nod.tools.files.line_ends import dress_like
from nod_protocol.record import EditAccess, FileChange, Report
from nod_protocol.tools.files import (
    EditArguments,
    EditResult,
    EditTool,
    WriteArguments,
    WriteResult,
    WriteTool,
)


@dataclass(frozen=True)
class _Plan:
    session: SessionContext
    before: document.Document
    after: bytes
    replacements: int = 0

    def __post_init__(self) -> None:
        before = self.before
        document.require_secrets_kept(self.session, before.path, before.data or b"", self.after)

    @property
    def change(self) -> FileChange:
        return diffs.describe(self.before.path, self.before.data, self.after, self.session.secrets)

    async def carry_out(self) -> None:
        await document.save(self.session, self.before, self.after)
        seen.remember_changed(self.session, self.before.path, self.after)


class Write(WriteTool[Call]):
    async def access(self, arguments: WriteArguments, call: Call) -> EditAccess:
        return _access(await self._plan(arguments, call.session))

    async def run(self, arguments: WriteArguments, call: Call) -> WriteResult:
        async with seen.claim(disk.locate(call.session, arguments.file_path)):
            plan = await self._plan(arguments, call.session)
            await plan.carry_out()
        change = plan.change
        return WriteResult(created=change.old_text is None, change=change)

    def report(self, result: WriteResult) -> Report:
        done = "Created" if result.created else "Replaced"
        return Report(text=f"{done} {result.change.path}.", changes=[result.change])

    async def _plan(self, arguments: WriteArguments, session: SessionContext) -> _Plan | large.Plan:
        path, size = _locate(session, arguments.file_path)
        content = arguments.content.encode()
        if (size or 0) > limits.WHOLE_FILE:
            return await large.plan_write(session, path, content)
        before = await _open(session, path, size)
        return _Plan(session, before, dress_like(before.data or b"", content))


class Edit(EditTool[Call]):
    async def access(self, arguments: EditArguments, call: Call) -> EditAccess:
        return _access(await self._plan(arguments, call.session))

    async def run(self, arguments: EditArguments, call: Call) -> EditResult:
        async with seen.claim(disk.locate(call.session, arguments.file_path)):
            plan = await self._plan(arguments, call.session)
            await plan.carry_out()
        return EditResult(replacements=plan.replacements, change=plan.change)

    def report(self, result: EditResult) -> Report:
        change, count = result.change, result.replacements
        where = f"in {count:,} places, from line" if count > 1 else "at line"
        return Report(text=f"Edited {change.path} {where} {change.line}.", changes=[change])

    async def _plan(self, arguments: EditArguments, session: SessionContext) -> _Plan | large.Plan:
        path, size = _locate(session, arguments.file_path)
        old, new = arguments.old_string.encode(), arguments.new_string.encode()
        if (size or 0) > limits.WHOLE_FILE:
            return await large.plan_edit(session, path, old, new, everywhere=arguments.replace_all)
        before = await _open(session, path, size)
        if before.data is None:
            raise disk.missing(before.path)
        if not document.is_utf8(before.data):
            raise ToolError(f"{before.path} is not UTF-8 text. Change it with a command.")
        after, count = replacing.replace(before.data, old, new, everywhere=arguments.replace_all)
        return _Plan(session, before, after, count)


def _access(plan: _Plan | large.Plan) -> EditAccess:
    change = plan.change
    return EditAccess(path=change.path, change=change)


def _locate(session: SessionContext, given: str) -> tuple[Path, int | None]:
    """A file that is not read-only, and its size if it exists."""
    path = disk.locate(session, given)
    size = disk.size_of(path)
    if size is not None and not os.access(path, os.W_OK):
        raise ToolError(f"{path} is read-only. Ask the user whether it should change.")
    return path, size


async def _open(session: SessionContext, path: Path, size: int | None) -> document.Document:
    """A file that the session may change: a new one, or one that is as the session last saw it."""
    found = await document.load(session, path, size)
    if found.data is not None:
        seen.require_seen(session, path, found.data)
    return found
