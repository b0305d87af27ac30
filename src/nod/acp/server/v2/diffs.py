"""A file change as a diff, with a patch in git's format."""

import os
import re
from collections.abc import Iterator

from nod.base.line_diff import LineDiff
from nod_protocol.acp import v2 as acp
from nod_protocol.record import FileChange

_UNUSUAL = re.compile(r'[^ -~]|["\\]')
_ESCAPES = dict(zip('\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))


def diff(change: FileChange) -> acp.Diff:
    kind = acp.AddChange if change.old_text is None else acp.ModifyChange
    patch = acp.DiffPatch(format="git_patch", text="".join(_patch(change)))
    return acp.Diff(changes=[kind(path=change.path, file_type="text")], patch=patch)


def _patch(change: FileChange) -> Iterator[str]:
    path, is_new, lines = _quoted(change.path), change.old_text is None, LineDiff(change)
    yield f"diff --git {path} {path}\n" + "new file mode 100644\n" * is_new
    if hunks := list(lines.hunks()):
        name = path + "\t" * (" " in path)
        yield f"--- {'/dev/null' if is_new else name}\n+++ {name}\n"
    for hunk in hunks:
        (_, old, _, new, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield f"@@ -{_range(lines.first, old, old_end)} +{_range(lines.first, new, new_end)} @@\n"
        for tag, old, old_end, new, new_end in hunk:
            if tag != "equal":
                yield from _marked("-", lines.old[old:old_end])
            yield from _marked(" " if tag == "equal" else "+", lines.new[new:new_end])


def _range(first: int, start: int, end: int) -> str:
    """An empty range names the line before it."""
    return f"{first + start - (start == end)},{end - start}"


def _marked(sign: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield sign + line + ("" if line.endswith("\n") else "\n\\ No newline at end of file\n")


def _quoted(path: str) -> str:
    def escape(found: re.Match[str]) -> str:
        if found[0] in _ESCAPES:
            return "\\" + _ESCAPES[found[0]]
        return "".join(f"\\{byte:03o}" for byte in os.fsencode(found[0]))

    return f'"{_UNUSUAL.sub(escape, path)}"' if _UNUSUAL.search(path) else path
