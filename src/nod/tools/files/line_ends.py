"""Line ends and the byte-order mark: a model sees neither, and a file keeps both."""

import io
from codecs import BOM_UTF8

LF, CRLF = b"\n", b"\r\n"


def plain(data: bytes) -> bytes:
    """As a model reads and writes it."""
    return data.removeprefix(BOM_UTF8).replace(CRLF, LF)


def usual_end(data: bytes) -> bytes:
    return CRLF if 2 * data.count(CRLF) > data.count(LF) else LF


def is_all_crlf(data: bytes) -> bool:
    return data.count(CRLF) == data.count(LF)


def dress_like(old: bytes, new: bytes) -> bytes:
    """A file's `new` content, with the mark and the line ends of its `old` one."""
    mark = BOM_UTF8 if old.startswith(BOM_UTF8) or new.startswith(BOM_UTF8) else b""
    old, new = old.removeprefix(BOM_UTF8), new.removeprefix(BOM_UTF8)
    return mark + carry_ends(old, new, usual_end(old))


def carry_ends(old: bytes, new: bytes, otherwise: bytes) -> bytes:
    """`new`, in which each line that `old` has too ends as it does there.

    A text that has a CRLF already was written with line ends in mind, and is left alone.
    """
    if CRLF in new:
        return new
    is_uniform = is_all_crlf(old) if otherwise == CRLF else CRLF not in old
    if is_uniform:
        return new.replace(LF, otherwise)
    # For each new line, whether it ends in CRLF at each of its places in `old`.
    ends = {line[:-1]: bytearray() for line in io.BytesIO(new) if line.endswith(LF)}
    for line in io.BytesIO(old):
        if line.endswith(LF) and (bare := line[:-1].removesuffix(b"\r")) in ends:
            ends[bare].append(line.endswith(CRLF))
    carried = bytearray()
    for line in io.BytesIO(new):
        if not line.endswith(LF):
            carried += line
        elif left := ends[line[:-1]]:
            carried += line[:-1] + (CRLF if left[0] else LF)
            del left[:1]
        else:
            carried += line[:-1] + otherwise
    return bytes(carried)
