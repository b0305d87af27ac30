"""For a line that is too long for `grep` to show: the text around its matches."""

import os
from contextlib import suppress
from pathlib import Path

import anyio

from nod.base.errors import ToolError
from nod.engine import Location
from nod.system.threads import in_thread
from nod.tools.files import limits
from nod.tools.files.search import ripgrep
from nod.tools.files.search.scope import SearchScope
from nod.tools.files.text import encoding
from nod.tools.files.text.long_lines import LinePart, LineReader

_LEAD_BYTES = 150
_MAX_EXCERPTS = 20
"""Shared among the long lines of one result. Each gets at least one."""
_MAX_SECONDS = 5


async def excerpts(
    scope: SearchScope, matching: list[str], lines: list[tuple[str, int]]
) -> dict[tuple[str, int], str]:
    """By a file's name and a line's number. Empty if the time is up."""
    columns: dict[tuple[str, int], list[int]] = {line: [] for line in lines}
    count = max(_MAX_EXCERPTS // len(lines), 1)

    def take(piece: bytes) -> bool:
        name, _, place = piece.partition(b"\0")
        with suppress(ValueError, KeyError):  # Another line, or a note on a binary file.
            number, column = map(int, place.split(b":")[:2])
            found = columns[ripgrep.decode_name(name), number]
            # One more than is shown, to tell whether there are more.
            if len(found) <= count and (not found or column > found[-1] + 2 * _LEAD_BYTES):
                found.append(max(column - _LEAD_BYTES, 1))
        return True

    options = [
        *("--line-number", "--column", "--with-filename", "--no-heading", "--only-matching"),
        *("--mmap", "--max-columns=1", f"--max-count={limits.MAX_GREP_MATCHES + 1}", *matching),
    ]
    names = sorted({name for name, _ in lines})
    with anyio.move_on_after(_MAX_SECONDS), suppress(ToolError):
        await ripgrep.run(scope.files, options, scope.real, names, b"\n", take)
    return await in_thread(_read, scope, columns, count)


def _read(
    scope: SearchScope, columns: dict[tuple[str, int], list[int]], count: int
) -> dict[tuple[str, int], str]:
    texts, size = {}, limits.MAX_MATCH_CHARACTERS
    for name in {name for name, _ in columns}:
        path = Location.of(Path(scope.real, name), scope.files.session.workspace)
        if os.fspath(path.real) != os.path.join(scope.real, name):  # A link has taken its place.
            continue
        with suppress(OSError), encoding.open_as_utf8(path) as file:
            reader, last = LineReader(file, scope.files.secrets), 0
            for number in sorted(number for each, number in columns if each == name):
                reader.skip(number - last - 1)
                found, last = columns[name, number], number
                if parts := reader.read(found[:count], size, 4 * size):
                    more = " [More matches follow in this line.]" * (len(found) > count)
                    texts[name, number] = " ".join(map(_format, found, parts)) + more
    return texts


def _format(column: int, part: LinePart) -> str:
    return f"[column {column}] …" * (column > 1) + part.text + "…" * bool(part.next_column)
