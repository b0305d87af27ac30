"""Line endings and the BOM. They are hidden from the model, and preserved in the file."""

import io
from codecs import BOM_UTF8

LF, CRLF = b"\n", b"\r\n"


def normalize(data: bytes) -> bytes:
    """LF line endings and no BOM: the form that the model reads and writes."""
    return data.removeprefix(BOM_UTF8).replace(CRLF, LF)


def dominant_ending(data: bytes) -> bytes:
    return CRLF if 2 * data.count(CRLF) > data.count(LF) else LF


def is_all_crlf(data: bytes) -> bool:
    return data.count(CRLF) == data.count(LF)


def match_style(old: bytes, new: bytes) -> bytes:
    """`new`, with the BOM and the line endings of `old`."""
    bom = BOM_UTF8 if old.startswith(BOM_UTF8) or new.startswith(BOM_UTF8) else b""
    old, new = old.removeprefix(BOM_UTF8), new.removeprefix(BOM_UTF8)
    return bom + copy_endings(old, new, dominant_ending(old))


def copy_endings(old: bytes, new: bytes, default: bytes) -> bytes:
    """`new`, where each line that is also in `old` has the ending that it has there.

    If `new` contains a CRLF, its line endings are taken as deliberate and kept.
    """
    if CRLF in new:
        return new
    is_uniform = is_all_crlf(old) if default == CRLF else CRLF not in old
    if is_uniform:
        return new.replace(LF, default)
    # For each new line: whether each of its occurrences in `old` ends in CRLF.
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
            carried += line[:-1] + default
    return bytes(carried)
