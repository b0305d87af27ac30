"""Edits of a file that is too large to hold. It is read and written a block at a time.

Hashing it at every read would take seconds, so the session knows it by its stamp instead.
"""

from collections.abc import Iterator
from pathlib import Path

import anyio.from_thread

from nod.base.errors import ToolError
from nod.engine import Call, Location
from nod.system.threads import in_thread
from nod.tools.files import diffs, disk, encoding, limits, placeholders, replacing, seen
from nod.tools.files.context import FileContext
from nod.tools.files.line_ends import CRLF, LF, usual_end
from nod.tools.files.planned_change import PlannedChange
from nod_protocol.tools.files import EditArguments

_AROUND = 2 * limits.WHOLE_DIFF  # More than a diff shows, so no secret is shown cut in two.


async def plan_edit(
    files: FileContext, call: Call, path: Location, arguments: EditArguments
) -> PlannedChange:
    given, replacement = arguments.old_string.encode(), arguments.new_string.encode()
    real, start = path.real, encoding.sniff_text(path)
    seen.Knowledge.of(call, path, files.secrets).require_current(digest := seen.stat_digest(path))
    # ASCII is the same in the older encodings, so only other text needs the whole file checked.
    if encoding.name_of(start) != encoding.UTF8 or not (
        replacement.isascii() or await in_thread(_is_utf8, real)
    ):
        raise encoding.not_valid(path)
    replacing.require_different(given, replacement)
    for old, new in _spellings(given, replacement, usual_end(start)):  # noqa: B007
        count, (at, line) = await in_thread(_find, real, old)
        if count:
            break
    else:
        raise ToolError("old_string is not in the file. Read it again, and copy the text exactly.")
    with open(real, "rb") as file:
        file.seek(max(at - _AROUND, 0))
        lead = file.read(at - file.tell())
        rest = file.read(len(old) + _AROUND)[len(old) :]
    before, after = lead + old + rest, lead + new + rest
    if not arguments.replace_all and (count > 1 or before.find(old, len(lead) + 1) >= 0):
        raise replacing.ambiguous(f"{line} and later")
    replacing.require_room(real.stat().st_size, count * (len(new) - len(old)))
    placeholders.require_secrets_kept(files, path, before, after)
    change = diffs.describe(path.given, before, after, files.secrets)
    line += (change.line or 1) - 1 - lead.count(LF)

    async def apply() -> None:
        blocks = _replaced(real, old, new)
        await disk.replace(path, blocks, lambda: seen.stat_digest(path) == digest)
        seen.remember(call, path, await in_thread(_digest_of_any_size, path), known=[])

    return PlannedChange(change.model_copy(update={"line": line}), count, apply)


def _spellings(old: bytes, new: bytes, usual: bytes) -> list[tuple[bytes, bytes]]:
    """With the line ends of the file's start, and then with the others, which it may also have."""
    if b"\r" in old + new:
        return [(old, new)]
    ends = [usual, LF if usual == CRLF else CRLF] if LF in old else [usual]
    return [(old.replace(LF, end), new.replace(LF, end)) for end in ends]


def _digest_of_any_size(path: Location) -> str:
    """An edit may have made the file small."""
    is_large = path.real.stat().st_size > limits.WHOLE_FILE
    return seen.stat_digest(path) if is_large else seen.digest(path.real.read_bytes())


def _is_utf8(path: Path) -> bool:
    try:
        with open(path, encoding=encoding.UTF8) as file:
            while file.read(limits.SMALL_FILE):
                anyio.from_thread.check_cancelled()
    except UnicodeDecodeError:
        return False
    return True


def _find(path: Path, wanted: bytes) -> tuple[int, tuple[int, int]]:
    """How often it occurs, and the offset and the line of the first."""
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
    """The file in stretches that no `separator` straddles, each split at those within it."""
    held = b""
    with open(path, "rb") as file:
        while block := file.read(max(limits.SMALL_FILE, len(separator))):
            anyio.from_thread.check_cancelled()
            *pieces, last = (held + block).split(separator)
            safe = max(len(last) - len(separator) + 1, 0)
            held = last[safe:]
            yield [*pieces, last[:safe]]
    yield [held]
