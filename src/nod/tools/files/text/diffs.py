"""Builds a `FileChange`: a redacted diff that is small enough for a client and the record."""

from collections.abc import Collection, Sequence
from pathlib import Path

from nod.base.redaction import redact
from nod.tools.files import limits
from nod.tools.files.text.line_endings import LF, normalize
from nod_protocol.record import FileChange

_CONTEXT_LINES = 3
_CONTEXT_BYTES = 2 * limits.KIB


def describe(path: Path, old: bytes | None, new: bytes, secrets: Collection[str]) -> FileChange:
    new = _redacted(new, secrets)  # Before truncating: a partial secret is not detected.
    if old is None:
        return FileChange(path=str(path), new_text=_text(new), line=1)
    old = _redacted(old, secrets)
    if normalize(old) != normalize(new):  # Otherwise the line endings are the only change.
        old, new = normalize(old), normalize(new)
    head, tail = common_affix_lengths(old, new)
    line = old.count(LF, 0, head) + 1
    if max(len(old), len(new)) > limits.MAX_FULL_DIFF_BYTES:
        before = old[max(head - _CONTEXT_BYTES, 0) : head].split(LF)[-_CONTEXT_LINES - 1 :]
        after = old[len(old) - tail :][:_CONTEXT_BYTES].split(LF)[: _CONTEXT_LINES + 1]
        start, spare = head - len(LF.join(before)), tail - len(LF.join(after))
        old, new = old[start : len(old) - spare], new[start : len(new) - spare]
    return FileChange(path=str(path), old_text=_text(old), new_text=_text(new), line=line)


def common_affix_lengths(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """The lengths of the common prefix, and of the common suffix of what follows it."""
    head = common_prefix_length(old, new)
    return head, common_prefix_length(old[head:][::-1], new[head:][::-1])


def common_prefix_length(one: Sequence[object], other: Sequence[object]) -> int:
    """A binary search, because a Python loop over a large file's bytes would take seconds."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low


def _redacted(data: bytes, secrets: Collection[str]) -> bytes:
    return redact(data.decode(errors="surrogateescape"), secrets).encode(errors="surrogateescape")


def _text(data: bytes) -> str:
    rest = len(data) - limits.MAX_DIFF_BYTES
    note = f"\n[{rest:,} more bytes are not shown]" if rest > 0 else ""
    return data[: limits.MAX_DIFF_BYTES].decode(errors="replace") + note
