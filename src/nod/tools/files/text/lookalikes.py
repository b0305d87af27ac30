"""Characters that a model sees as, or writes as, plainer ones: curly quotes, odd spaces, dashes."""

import unicodedata
from bisect import bisect_left, bisect_right

_PLAIN = {
    **dict.fromkeys([*range(0x2018, 0x201C), 0x02BC, 0x2032], "'"),
    **dict.fromkeys(range(0x201C, 0x2020), '"'),
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
    **dict.fromkeys([*range(0x200B, 0x2010), 0x00AD, 0x2060, 0xFE0F, 0xFEFF], ""),
}
_MAX_NAMED = 8


def fold(text: str) -> str:
    """The same for two texts that look alike."""
    return text if text.isascii() else unicodedata.normalize("NFKD", text).translate(_PLAIN)


def find_lookalike(text: str, wanted: str) -> tuple[int, str] | None:
    """The first part of `text` that looks like `wanted`, and the number of its line."""
    folded, sought = fold(text), fold(wanted)
    if not sought or (at := folded.find(sought)) < 0:
        return None
    skipped, column = folded.count("\n", 0, at), at - folded.rfind("\n", 0, at) - 1
    lines = "\n".join(text.split("\n")[skipped : skipped + sought.count("\n") + 1])

    def folded_length(end: int) -> int:
        return len(fold(lines[:end]))

    places = range(len(lines) + 1)
    start = bisect_right(places, column, key=folded_length) - 1
    return skipped + 1, lines[start : bisect_left(places, column + len(sought), key=folded_length)]


def name_differences(text: str, other: str) -> str:
    """The characters past ASCII that `text` has more of than `other`, with their code points."""
    odd = (each for each in dict.fromkeys(text) if not each.isascii())
    more = [each for each in odd if text.count(each) > other.count(each)][:_MAX_NAMED]
    return ", ".join(f"{it} (U+{ord(it):04X} {unicodedata.name(it, '').lower()})" for it in more)
