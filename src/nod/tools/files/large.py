"""Edits of a file that is too large to hold. It is read and written a block at a time.

Hashing it at every read would take seconds, so the session knows it by its stamp instead.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import anyio
import anyio.from_thread

from nod.base.errors import ToolError
from nod.engine import Call, Location
from nod.system.threads import in_thread
from nod.tools.files import diffs, disk, document, encoding, limits, replacing, seen
from nod.tools.files.context import FileContext
from nod.tools.files.line_ends import CRLF, LF, usual_end
from nod_protocol.record import FileChange

_AROUND = 2 * limits.WHOLE_DIFF  # More than a diff shows, so no secret is shown cut in two.


@dataclass(frozen=True)
class Plan:
    call: Call
    path: Location
    digest: str
    change: FileChange
    blocks: Callable[[], Iterable[bytes]]
    replacements: int

    async def carry_out(self) -> None:
        await disk.replace(self.path, self.blocks(), lambda: digest(self.path) == self.digest)
        after = await in_thread(_digest_of_any_size, self.path)
        seen.remember(self.call, self.path, after, known=[])


def digest(path: Location) -> str:
    return seen.digest(disk.stamp(path).encode())


async def plan_edit(
    files: FileContext,
    call: Call,
    path: Location,
    given: bytes,
    replacement: bytes,
    *,
    everywhere: bool,
) -> Plan:
    real = path.real
    with open(real, "rb") as file:
        encoding.require_text(path, start := file.read(encoding.SNIFFED))
    seen.Knowledge.of(call, path, files.secrets).require_current(stamp := digest(path))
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
    if not everywhere and (count > 1 or before.find(old, len(lead) + 1) >= 0):
        raise replacing.ambiguous(f"{line} and later")
    replacing.require_room(real.stat().st_size, count * (len(new) - len(old)))
    document.require_secrets_kept(files, path, before, after)
    change = diffs.describe(path.given, before, after, files.secrets)
    line += (change.line or 1) - 1 - lead.count(LF)
    change = change.model_copy(update={"line": line})
    return Plan(call, path, stamp, change, partial(_replaced, real, old, new), count)


def _spellings(old: bytes, new: bytes, usual: bytes) -> list[tuple[bytes, bytes]]:
    """With the line ends of the file's start, and then with the others, which it may also have."""
    if b"\r" in old + new:
        return [(old, new)]
    ends = [usual, LF if usual == CRLF else CRLF] if LF in old else [usual]
    return [(old.replace(LF, end), new.replace(LF, end)) for end in ends]


def _digest_of_any_size(path: Location) -> str:
    """An edit may have made the file small."""
    is_large = path.real.stat().st_size > limits.WHOLE_FILE
    return digest(path) if is_large else seen.digest(path.real.read_bytes())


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
