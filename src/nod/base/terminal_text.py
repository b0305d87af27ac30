"""Text from a model, a tool or a file, made safe to print."""

import re

# Control characters, and the marks that reorder what is shown. Without its escape character, the
# rest of a control sequence is only text, so a sequence split over two deltas is harmless too.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_SAFE_BYTES = b"\t\n" + bytes(range(0x20, 0x7F))
_MAYBE_HIDDEN = re.compile("[^\t\n -~]")


def plain(text: str) -> str:
    """Strip control characters and escape sequences. Tabs and newlines stay."""
    if text.isascii() and not text.encode().translate(None, _SAFE_BYTES):  # Quicker than a search.
        return text
    return _UNSAFE.sub("", _SEQUENCE.sub("", text))


def last_frame(line: str) -> str:
    """What follows the last carriage return, as a terminal shows of a progress bar."""
    return line.rstrip("\r").rpartition("\r")[2]


def one_line(text: str, longest: int = 200) -> str:
    """The text as one plain line, truncated to `longest` characters."""
    line = " ".join(plain(text).split())
    return line if len(line) <= longest else line[: longest - 1] + "…"


def escape_invisible(text: str) -> str:
    """Escape unprintable characters instead of stripping them, for text that the user approves."""
    return _MAYBE_HIDDEN.sub(lambda it: it[0] if it[0].isprintable() else ascii(it[0])[1:-1], text)


def escaped_line(text: str) -> str:
    """Like `escape_invisible`, and on one line, so that no part can pass for another line."""
    return escape_invisible(text).replace("\n", "\\n")


def plain_json(text: str) -> str:
    """The same JSON value, with escapes for what a terminal would act on."""
    return _UNSAFE.sub(lambda it: "" if it[0] == "\r" else f"\\u{ord(it[0]):04x}", text)
