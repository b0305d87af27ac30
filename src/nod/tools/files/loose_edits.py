"""The exact edit that a small model's loose one stands for, where there is just one."""

import re

from nod.tools.files import limits
from nod.tools.files.diffs import shared_ends
from nod.tools.files.line_ends import plain

_TOKEN = re.compile(r"\w+|\S")
_VALUE = re.compile(r"[^\W_]+(?:[.-][^\W_]+)*")
_MAX_NAME_CHARACTERS = 200
_NOT_NAMES = {"true", "false", "none", "null"}


def exact_edit(data: bytes, old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """`old` and `new` as they are, if they need no help or none can be given."""
    if max(len(data), len(old)) > limits.SMALL_FILE:
        return old, new
    text, before, after = (plain(each).decode(errors="replace") for each in (data, old, new))
    if before in text:
        found = _renamed(text, before, after)
    else:
        found = _respaced(text, before, after) or _revalued(text, before, after)
    return (found[0].encode(), found[1].encode()) if found else (old, new)


def _renamed(text: str, old: str, new: str) -> tuple[str, str] | None:
    """One bare name for another is meant wherever it stands as a whole word."""
    if not all(name.isidentifier() and name.lower() not in _NOT_NAMES for name in (old, new)):
        return None
    if max(len(old), len(new)) > _MAX_NAME_CHARACTERS:  # `new` is copied for each occurrence.
        return None
    word = re.compile(rf"\b{old}\b")
    if not (places := list(word.finditer(text))):
        return None
    start = text.rfind("\n", 0, places[0].start()) + 1
    lines = text[start : places[-1].end()] + text[places[-1].end() :].partition("\n")[0]
    return lines, word.sub(new, lines)


def _respaced(text: str, old: str, new: str) -> tuple[str, str] | None:
    """The text differs from `old` only in white space. What stays keeps the file's spacing."""
    olds, news = _TOKEN.findall(old), list(_TOKEN.finditer(new))
    tokens = list(_TOKEN.finditer(text))
    # As one string, because comparing lists at each position takes quadratic time.
    words, wanted = f" {' '.join(token[0] for token in tokens)} ", f" {' '.join(olds)} "
    at = words.find(wanted)
    if at < 0 or words.find(wanted, at + 1) >= 0:
        return None
    start = words.count(" ", 0, at)
    there, new_words = tokens[start : start + len(olds)], [token[0] for token in news]
    head, tail = shared_ends(olds, new_words)
    gone, come = there[head : len(olds) - tail], news[head : len(news) - tail]
    if not (gone and come):  # Where an insertion's spaces belong is not known.
        return None
    first, last = there[0].start(), there[-1].end()
    middle = new[come[0].start() : come[-1].end()]
    return text[first:last], text[first : gone[0].start()] + middle + text[gone[-1].end() : last]


def _revalued(text: str, old: str, new: str) -> tuple[str, str] | None:
    """One value changes, and one line has all the words of `old`, as `x: 1` has of `x=1`."""
    olds, news = _VALUE.findall(old), _VALUE.findall(new)
    changes = [pair for pair in zip(olds, news, strict=False) if pair[0] != pair[1]]
    if len(changes) != 1 or len(olds) < 2 or _VALUE.sub("", old) != _VALUE.sub("", new):
        return None
    [(gone, come)], wanted = changes, set(olds)
    match [line for line in text.split("\n") if wanted <= set(_VALUE.findall(line))]:
        case [line] if _VALUE.findall(line).count(gone) == 1:
            return line, _VALUE.sub(lambda value: come if value[0] == gone else value[0], line)
    return None
