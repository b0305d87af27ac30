"""Changes to a file that is too large to hold. It is read and written a block at a time.

Hashing it at every read would take seconds, so the session knows it by its stamp instead.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import anyio.from_thread
import anyio.to_thread

from nod.base.redaction import PLACEHOLDER
from nod.engine import SessionContext
from nod.errors import ToolError
from nod.tools.files import diffs, disk, document, limits, replacing, seen
from nod.tools.files.line_ends import CRLF, LF, dress_like, usual_end
from nod_protocol.record import FileChange

_AROUND = 2 * limits.WHOLE_DIFF  # More than a diff shows, so no secret is shown cut in two.


@dataclass(frozen=True)
class Plan:
    session: SessionContext
    path: Path
    stamp: bytes
    change: FileChange
    blocks: Callable[[], Iterable[bytes]]
    replacements: int = 0

    async def carry_out(self) -> None:
        try:
            await anyio.to_thread.run_sync(disk.replace, self.path, self._checked_blocks())
        except OSError as error:
            raise ToolError(f"{self.path} could not be written: {error.strerror}.") from None
        with open(self.path, "rb") as file:
            seen.remember_changed(self.session, self.path, file.read(limits.WHOLE_FILE + 1))

    def _checked_blocks(self) -> Iterator[bytes]:
        """Copying takes long enough for another program to write meanwhile, as to a log."""
        yield from self.blocks()
        if disk.stamp(self.path) != self.stamp:
            raise ToolError(
                f"{self.path} is being changed by another program. It is left as it is."
            )


async def plan_write(session: SessionContext, path: Path, content: bytes) -> Plan:
    stamp, start = _open(session, path)
    if PLACEHOLDER.encode() in content:
        for secret in (each.encode(errors="replace") for each in session.secrets if each):
            count, _ = await anyio.to_thread.run_sync(_find, path, secret)
            document.require_secrets_kept(session, path, secret if count else b"", content)
    after = dress_like(start, content)
    shown = {"old_text": f"[{path.stat().st_size:,} bytes are not shown]"}
    change = diffs.describe(path, None, after, session.secrets).model_copy(update=shown)
    return Plan(session, path, stamp, change, lambda: [after])


async def plan_edit(
    session: SessionContext, path: Path, given: bytes, replacement: bytes, *, everywhere: bool
) -> Plan:
    stamp, start = _open(session, path)
    replacing.require_different(given, replacement)
    for old, new in _spellings(given, replacement, usual_end(start)):  # noqa: B007
        count, (at, line) = await anyio.to_thread.run_sync(_find, path, old)
        if count:
            break
    else:
        raise ToolError("old_string is not in the file. Read it again, and copy the text exactly.")
    with open(path, "rb") as file:
        file.seek(max(at - _AROUND, 0))
        lead = file.read(at - file.tell())
        rest = file.read(len(old) + _AROUND)[len(old) :]
    before, after = lead + old + rest, lead + new + rest
    if not everywhere and (count > 1 or before.find(old, len(lead) + 1) >= 0):
        raise replacing.ambiguous(f"{line} and later")
    replacing.require_room(path.stat().st_size, count * (len(new) - len(old)))
    document.require_secrets_kept(session, path, before, after)
    change = diffs.describe(path, before, after, session.secrets)
    line += (change.line or 1) - 1 - lead.count(LF)
    change = change.model_copy(update={"line": line})
    return Plan(session, path, stamp, change, partial(_replaced, path, old, new), count)


def _spellings(old: bytes, new: bytes, usual: bytes) -> list[tuple[bytes, bytes]]:
    """With the line ends of the file's start, and then with the others, which it may also have."""
    if b"\r" in old + new:
        return [(old, new)]
    ends = [usual, LF if usual == CRLF else CRLF] if LF in old else [usual]
    return [(old.replace(LF, end), new.replace(LF, end)) for end in ends]


def _open(session: SessionContext, path: Path) -> tuple[bytes, bytes]:
    """The stamp and the start of a file that is as the session last saw it."""
    with open(path, "rb") as file:
        document.require_text(path, start := file.read(document.SNIFFED))
    seen.require_seen(session, path, stamp := disk.stamp(path))
    return stamp, start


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
