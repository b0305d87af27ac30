"""The tools `write` and `edit`.

Each works out its change twice: for the user to approve, and again under the file's lock, since the
file may have changed while they thought about it.
"""

import os
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from nod.base.errors import ToolError
from nod.base.redaction import PLACEHOLDER
from nod.engine import Call, Location
from nod.tools.files import (
    diffs,
    disk,
    document,
    encoding,
    large,
    limits,
    locks,
    loose_edits,
    notebook,
    notebook_edits,
    placeholders,
    replacing,
    seen,
    syntax,
)
from nod.tools.files.context import FileContext, FileTool, page_size
from nod.tools.files.document import Document
from nod.tools.files.edit_hints import reads_for_the_model, showing_the_file
from nod.tools.files.line_ends import dress_like
from nod.tools.files.path_hints import explaining
from nod.tools.files.planned_change import PlannedChange
from nod.tools.files.reading import ROOM_FOR_NOTES
from nod_protocol.record import EditAccess, LineRange, Report
from nod_protocol.tools.files import (
    EditArguments,
    EditResult,
    EditTool,
    WriteArguments,
    WriteResult,
    WriteTool,
)

Arguments = TypeVar("Arguments", WriteArguments, EditArguments)

_USE_EDIT = "Use edit. If all of the file should go, delete it first."


@dataclass(frozen=True)
class _Content:
    """A file's new text, and what the model will know of it."""

    data: bytes
    known: list[LineRange]
    since: str | None = None
    replacements: int = 0


class _ChangeTool(FileTool, Generic[Arguments]):
    @abstractmethod
    async def _plan(self, arguments: Arguments, call: Call, path: Location) -> PlannedChange: ...

    async def access(self, arguments: Arguments, call: Call) -> EditAccess:
        path = call.locate(arguments.file_path)
        async with explaining(self.files), showing_the_file(self.files, call, path):
            plan = await self._plan(arguments, call, path)
        return EditAccess(path=plan.change.path, change=plan.change)

    async def _apply(self, arguments: Arguments, call: Call) -> PlannedChange:
        async with locks.locked(path := call.locate(arguments.file_path)):
            plan = await self._plan(arguments, call, path)
            await plan.apply()
        return plan


class Write(_ChangeTool[WriteArguments], WriteTool[Call]):
    async def run(self, arguments: WriteArguments, call: Call) -> WriteResult:
        plan = await self._apply(arguments, call)
        return WriteResult(created=plan.change.old_text is None, change=plan.change)

    def report(self, result: WriteResult) -> Report:
        done = "Created" if result.created else "Replaced"
        return Report(text=f"{done} {result.change.path}.", changes=[result.change])

    async def _plan(self, arguments: WriteArguments, call: Call, path: Location) -> PlannedChange:
        size = _writable_size(path)
        if (size or 0) > limits.WHOLE_FILE:
            raise ToolError(f"{path} is too large for you to see whole. {_USE_EDIT}")
        content = arguments.content.encode()
        written = partial(_written, content, page_size(call))
        return await _plan_in_memory(self.files, call, path, size, len(content), written)


class Edit(_ChangeTool[EditArguments], EditTool[Call]):
    async def run(self, arguments: EditArguments, call: Call) -> EditResult:
        plan = await self._apply(arguments, call)
        return EditResult(replacements=plan.replacements, change=plan.change)

    def report(self, result: EditResult) -> Report:
        change, count = result.change, result.replacements
        where = f"in {count:,} places, from line" if count > 1 else "at line"
        return Report(text=f"Edited {change.path} {where} {change.line}.", changes=[change])

    async def _plan(self, arguments: EditArguments, call: Call, path: Location) -> PlannedChange:
        files, size = self.files, _writable_size(path)
        if (size or 0) > limits.WHOLE_FILE:
            return await large.plan_edit(files, call, path, arguments)
        places = (size or 1) // len(arguments.old_string) if arguments.replace_all else 1
        added = places * len(arguments.new_string.encode())
        edited = partial(_edited, arguments, files.turn.model.is_small)
        needs_read = not reads_for_the_model(files, path)
        return await _plan_in_memory(files, call, path, size, added, edited, needs_read=needs_read)


def _written(content: bytes, page: int, before: Document, knowledge: seen.Knowledge) -> _Content:
    if unknown := knowledge.first_unknown(before.data or b""):
        if notebook.parse(before.path, before.data or b""):
            raise ToolError(f"write would lose outputs and metadata in {before.path}. Use edit.")
        raise _unseen(before.path, *unknown, page)
    data = dress_like(before.data or b"", content)
    return _Content(data, seen.every_line(data))


def _edited(
    arguments: EditArguments, is_loose: bool, before: Document, knowledge: seen.Knowledge
) -> _Content:
    old, new = arguments.old_string.encode(), arguments.new_string.encode()
    everywhere = arguments.replace_all
    if before.data is None:
        raise disk.Missing(before.path)
    if PLACEHOLDER.encode() in old and PLACEHOLDER.encode() not in before.data:
        raise ToolError(
            f"{PLACEHOLDER} is not in {before.path}: it stands for a secret that you are not "
            "shown. Give an old_string from before it or after it."
        )
    if parsed := notebook.parse(before.path, before.data):
        data, count = notebook_edits.replace(before.data, parsed, old, new, everywhere=everywhere)
    else:
        if is_loose and not everywhere:
            old, new = loose_edits.exact_edit(before.data, old, new)
        data, count = replacing.replace(before.data, old, new, everywhere=everywhere)
    return _Content(data, knowledge.after_edit(before.data, data), knowledge.since, count)


def _unseen(path: Location, number: int, line: bytes, page: int) -> ToolError:
    if len(line) > page - ROOM_FOR_NOTES - len(str(number)) - 1:
        return ToolError(f"Line {number} of {path} is too long for you to see whole. {_USE_EDIT}")
    is_long = len(line.decode().rstrip("\n")) > limits.LINE_CHARACTERS
    return ToolError(
        f"write would replace text of {path} that you have not seen, from line {number}. "
        f"Use edit, or read it first with offset={number}{', limit=1' * is_long}."
    )


async def _plan_in_memory(
    files: FileContext,
    call: Call,
    path: Location,
    size: int | None,
    added: int,
    make: Callable[[Document, seen.Knowledge], _Content],
    *,
    needs_read: bool = True,
) -> PlannedChange:
    """`added` is an upper bound on the bytes that `make` adds."""
    before = await document.load(files, path, size)
    knowledge = seen.Knowledge(path, None)
    if before.data is not None:
        knowledge = seen.Knowledge.of(call, path, files.secrets)

    def work() -> PlannedChange:
        if before.data is not None and (needs_read or knowledge.digest):
            knowledge.require_current(seen.digest(before.data))
        if not encoding.is_valid(before.saved or b""):
            raise encoding.not_valid(path)
        after = make(before, knowledge)
        if files.turn.model.is_small:
            syntax.require_still_valid(path, before.data, after.data)
        placeholders.require_secrets_kept(files, path, before.data or b"", after.data)
        change = diffs.describe(path.given, before.data, after.data, files.secrets)
        encoded = encoding.encode_like(before.saved or b"", after.data)
        apply = partial(save, after, encoded, seen.digest(after.data))
        return PlannedChange(change, after.replacements, apply)

    async def save(after: _Content, encoded: bytes, digest: str) -> None:
        copy = await document.save(files, before, encoded)
        if len(encoded) > limits.WHOLE_FILE:
            digest = seen.stat_digest(path)
        seen.remember(call, path, digest, copy, known=after.known, since=after.since)

    read = sum(map(len, knowledge.pages))
    return await disk.compute(len(before.data or b"") + added + read, work)


def _writable_size(path: Location) -> int | None:
    """The file's size, or None if it does not exist. A read-only file is refused."""
    size = disk.size_of(path)
    if size is not None and not os.access(path.real, os.W_OK):
        raise ToolError(f"{path} is read-only. Ask the user whether it should change.")
    return size
