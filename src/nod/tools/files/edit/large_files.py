"""Edits of a file that is too large to load. It is read and written one block at a time."""

import io
from collections.abc import Iterator
from pathlib import Path

import anyio.from_thread

from nod.base.errors import ToolError
from nod.engine import Call, Location
from nod.system.no_links import open_resolved, read_resolved
from nod.system.threads import in_thread
from nod.tools.files import limits
from nod.tools.files.context import FileContext
from nod.tools.files.edit import replacing, secret_checks
from nod.tools.files.edit.planned_change import PlannedChange
from nod.tools.files.storage import disk, read_tracking
from nod.tools.files.text import diffs, encoding
from nod.tools.files.text.line_endings import CRLF, LF, dominant_ending
from nod_protocol.tools.files import EditArguments

_CONTEXT_BYTES = 2 * limits.MAX_FULL_DIFF_BYTES
"""Wider than a diff, so no secret in the diff is truncated."""


async def plan_edit(
    files: FileContext, call: Call, path: Location, arguments: EditArguments
) -> PlannedChange:
    given, replacement = arguments.old_string.encode(), arguments.new_string.encode()
    real, start = path.real, encoding.sniff_text(path)
    digest = read_tracking.stat_digest(path)
    read_tracking.KnownContent.of(call, path, files.secrets).require_current(digest)
    # ASCII is valid in legacy encodings too, so only other text needs the whole file checked.
    if encoding.detect(start) != encoding.UTF8 or not (
        replacement.isascii() or await in_thread(_is_utf8, real)
    ):
        raise encoding.invalid_error(path)
    replacing.require_different(given, replacement)
    for old, new in _line_ending_variants(given, replacement, dominant_ending(start)):  # noqa: B007
        count, (at, line) = await in_thread(_find, real, old)
        if count:
            break
    else:
        raise ToolError("old_string is not in the file. Read it again, and copy the text exactly.")
    with open_resolved(real) as file:
        file.seek(max(at - _CONTEXT_BYTES, 0))
        lead = file.read(at - file.tell())
        rest = file.read(len(old) + _CONTEXT_BYTES)[len(old) :]
    before, after = lead + old + rest, lead + new + rest
    if not arguments.replace_all and (count > 1 or before.find(old, len(lead) + 1) >= 0):
        raise replacing.ambiguous_error(f"{line} and later")
    replacing.check_growth(real.stat().st_size, count * (len(new) - len(old)))
    await in_thread(secret_checks.require_secrets_kept, files, path, before, after)
    change = diffs.describe(path.given, before, after, files.secrets)
    line += (change.line or 1) - 1 - lead.count(LF)

    async def apply() -> None:
        blocks = _replaced(real, old, new)
        await disk.replace(path, blocks, lambda: read_tracking.stat_digest(path) == digest)
        read_tracking.record_seen(call, path, await in_thread(_digest_of_any_size, path), known=[])

    return PlannedChange(change.model_copy(update={"line": line}), count, apply)


def _line_ending_variants(old: bytes, new: bytes, usual: bytes) -> list[tuple[bytes, bytes]]:
    """The edit with the line endings of the file's start, then with the other kind."""
    if b"\r" in old + new:
        return [(old, new)]
    ends = [usual, LF if usual == CRLF else CRLF] if LF in old else [usual]
    return [(old.replace(LF, end), new.replace(LF, end)) for end in ends]


def _digest_of_any_size(path: Location) -> str:
    """An edit may have made the file small."""
    if path.real.stat().st_size > limits.MAX_IN_MEMORY_BYTES:
        return read_tracking.stat_digest(path)
    return read_tracking.digest(read_resolved(path.real))


def _is_utf8(path: Path) -> bool:
    try:
        with io.TextIOWrapper(open_resolved(path), encoding.UTF8) as file:
            while file.read(limits.SMALL_FILE_BYTES):
                anyio.from_thread.check_cancelled()
    except UnicodeDecodeError:
        return False
    return True


def _find(path: Path, wanted: bytes) -> tuple[int, tuple[int, int]]:
    """The number of occurrences, and the offset and line number of the first."""
    count, at, line = 0, 0, 1
    for pieces in _split(path, wanted):
        if not count:
            at, line = at + len(pieces[0]), line + pieces[0].count(LF)
        count += len(pieces) - 1
    return count, (at, line)


def _replaced(path: Path, old: bytes, new: bytes) -> Iterator[bytes]:
    for first, *others in _split(path, old):
        yield first
        yield from (new + each for each in others)


def _split(path: Path, separator: bytes) -> Iterator[list[bytes]]:
    """The file in blocks that no `separator` straddles, each split at its separators."""
    held = b""
    with open_resolved(path) as file:
        while block := file.read(max(limits.SMALL_FILE_BYTES, len(separator))):
            anyio.from_thread.check_cancelled()
            *pieces, last = (held + block).split(separator)
            safe = max(len(last) - len(separator) + 1, 0)
            held = last[safe:]
            yield [*pieces, last[:safe]]
    yield [held]
