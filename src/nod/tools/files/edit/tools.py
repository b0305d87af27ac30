"""The `write` and `edit` tools.

Each computes its change twice: once for the user to approve, and again under the file's lock,
because the file may have changed during the approval.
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
from nod.system.threads import in_thread
from nod.tools.files import limits
from nod.tools.files.context import FileContext, FileTool, max_page_bytes
from nod.tools.files.edit import (
    large_files,
    loose_edits,
    notebook_edits,
    replacing,
    secret_checks,
    syntax,
)
from nod.tools.files.edit.edit_hints import reads_implicitly, with_file_text
from nod.tools.files.edit.planned_change import PlannedChange
from nod.tools.files.read import notebook
from nod.tools.files.read.tool import NOTE_BYTES
from nod.tools.files.search.path_hints import with_path_hints
from nod.tools.files.storage import disk, document, locks, read_tracking
from nod.tools.files.storage.document import Document
from nod.tools.files.text import diffs, encoding
from nod.tools.files.text.line_endings import match_style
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
class _NewContent:
    """A file's new content, and which of its lines the model will have seen."""

    data: bytes
    known: list[LineRange]
    since: str | None = None
    replacements: int = 0


class _ChangeTool(FileTool, Generic[Arguments]):
    @abstractmethod
    async def _plan(self, arguments: Arguments, call: Call, path: Location) -> PlannedChange: ...

    async def access(self, arguments: Arguments, call: Call) -> EditAccess:
        path = call.locate(arguments.file_path)
        async with with_path_hints(self.files), with_file_text(self.files, call, path):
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
        if (size or 0) > limits.MAX_IN_MEMORY_BYTES:
            raise ToolError(f"{path} is too large for you to see whole. {_USE_EDIT}")
        content = arguments.content.encode()
        make = partial(_write_content, content, max_page_bytes(call))
        return await _plan_in_memory(self.files, call, path, size, len(content), make)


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
        if (size or 0) > limits.MAX_IN_MEMORY_BYTES:
            return await large_files.plan_edit(files, call, path, arguments)
        places = (size or 1) // len(arguments.old_string) if arguments.replace_all else 1
        added = places * len(arguments.new_string.encode())
        make = partial(_edit_content, arguments, files.turn.model.is_small)
        needs_read = not reads_implicitly(files, path)
        return await _plan_in_memory(files, call, path, size, added, make, needs_read=needs_read)


def _write_content(
    content: bytes, page: int, before: Document, known_content: read_tracking.KnownContent
) -> _NewContent:
    if unknown := known_content.first_unknown(before.data or b""):
        if notebook.parse(before.path, before.data or b""):
            raise ToolError(f"write would lose outputs and metadata in {before.path}. Use edit.")
        raise _unseen_error(before.path, *unknown, page)
    data = match_style(before.data or b"", content)
    return _NewContent(data, read_tracking.all_lines(data))


def _edit_content(
    arguments: EditArguments,
    is_loose: bool,
    before: Document,
    known_content: read_tracking.KnownContent,
) -> _NewContent:
    old, new = arguments.old_string.encode(), arguments.new_string.encode()
    everywhere = arguments.replace_all
    if before.data is None:
        raise disk.NotFoundError(before.path)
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
    return _NewContent(
        data, known_content.after_edit(before.data, data), known_content.since, count
    )


def _unseen_error(path: Location, number: int, line: bytes, page: int) -> ToolError:
    if len(line) > page - NOTE_BYTES - len(str(number)) - 1:
        return ToolError(f"Line {number} of {path} is too long for you to see whole. {_USE_EDIT}")
    is_long = len(line.decode().rstrip("\n")) > limits.MAX_LINE_CHARACTERS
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
    make: Callable[[Document, read_tracking.KnownContent], _NewContent],
    *,
    needs_read: bool = True,
) -> PlannedChange:
    """`added` is an upper bound on the bytes that `make` adds."""
    before = await document.load(files, path, size)
    known_content = read_tracking.KnownContent(path, None)
    if before.data is not None:
        known_content = read_tracking.KnownContent.of(call, path, files.secrets)

    def work() -> PlannedChange:
        if before.data is not None and (needs_read or known_content.digest):
            known_content.require_current(read_tracking.digest(before.data))
        if not encoding.is_valid(before.saved or b""):
            raise encoding.invalid_error(path)
        after = make(before, known_content)
        if files.turn.model.is_small:
            syntax.require_still_valid(path, before.data, after.data)
        secret_checks.require_secrets_kept(files, path, before.data or b"", after.data)
        change = diffs.describe(path.given, before.data, after.data, files.secrets)
        encoded = encoding.encode_like(before.saved or b"", after.data)
        apply = partial(save, after, encoded, read_tracking.digest(after.data))
        return PlannedChange(change, after.replacements, apply)

    async def save(after: _NewContent, encoded: bytes, digest: str) -> None:
        copy = await document.save(files, before, encoded)
        if len(encoded) > limits.MAX_IN_MEMORY_BYTES:
            digest = read_tracking.stat_digest(path)
        read_tracking.record_seen(call, path, digest, copy, known=after.known, since=after.since)

    if PLACEHOLDER in str(call.arguments):  # The check for secrets may then read the store.
        return await in_thread(work, abandon_on_cancel=True)
    read = sum(map(len, known_content.pages))
    return await disk.offload(len(before.data or b"") + added + read, work)


def _writable_size(path: Location) -> int | None:
    """The file's size, or None if it does not exist. A read-only file is refused."""
    size = disk.size_of(path)
    if size is not None and not os.access(path.real, os.W_OK):
        raise ToolError(f"{path} is read-only. Ask the user whether it should change.")
    return size
