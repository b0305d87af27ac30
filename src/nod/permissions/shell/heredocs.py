"""Here-documents, which the grammar misreads after a bare `-` and before `2>&1 |`."""

import re
import sys

_HEREDOC = re.compile(r"<<[ \t]*(?P<quote>['\"]?)(?P<end>\w+)(?P=quote)[ \t]*\n(?P<body>.*)", re.S)
_OPENING = re.compile(
    # Nothing in the rest of the line can hide its end, so the body starts on the next.
    rb"(?P<start><<[ \t]*(?P<quote>['\"]?)(?P<end>\w+)(?P=quote))"
    rb"(?P<rest>(?:[ \t][\w \t./=|&>-]*)?\n)"
)


def is_inert(text: str) -> bool:
    """Whether a here-document ends where `text` does, and expands nothing."""
    if not (heredoc := _HEREDOC.fullmatch(text)):
        return False
    *lines, last = heredoc["body"].split("\n")
    ends_there = last == heredoc["end"] and not any(line.startswith(last) for line in lines)
    return ends_there and (bool(heredoc["quote"]) or not re.search(r"[$`\\\0]", heredoc["body"]))


def stays_in_substitution(text: str) -> bool:
    """The old bash of macOS looks for the end of a `$(` without regard to here-documents."""
    body = re.sub(r"\([\w ,./-]*\)", "", text.partition("\n")[2])
    return sys.platform != "darwin" or not re.search(r"""[()'"`\\#]""", body)


def as_redirects(source: bytes) -> tuple[bytes, list[int]]:
    """`source` with `<_` for each here-document, and where those are. None, unless all are inert.

    A `<<` may be mere text, so the result holds only if each `<_` proves to be a redirect.
    """
    done, positions, position = bytearray(), [], 0
    while (at := source.find(b"<<", position)) >= 0:
        if not (opening := _OPENING.match(source, at)):
            return source, []
        body, end = opening.end(), opening["end"]
        stop = (source + b"\n").find(b"\n%b\n" % end, body - 1) + 1 + len(end)
        if stop < body or not is_inert((opening["start"] + b"\n" + source[body:stop]).decode()):
            return source, []
        done += source[position:at]
        positions.append(len(done))
        done += b"<_" + opening["rest"]
        position = stop + 1
    return bytes(done + source[position:]), positions
