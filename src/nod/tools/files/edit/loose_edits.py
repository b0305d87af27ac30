"""Turns a small model's approximate edit into an exact one, if it has only one reading."""

import re

from nod.tools.files import limits
from nod.tools.files.text.diffs import common_affix_lengths
from nod.tools.files.text.line_endings import normalize

_TOKEN = re.compile(r"\w+|\S")
_VALUE = re.compile(r"[^\W_]+(?:[.-][^\W_]+)*")
_DEFINITION = re.compile(r"(def|class|function) (\w+)(.*)", re.DOTALL)
_BARE_VALUE = re.compile(r"\d[\d. *+]*|[Tt]rue|[Ff]alse")
_SETTING = re.compile(
    r"""(["']?[A-Za-z_][\w.-]*["']? ?[=:] ?["']?)(?:\d[\d.]*|[Tt]rue|[Ff]alse)(["']?,?)"""
)
_UNTERMINATED = re.compile(r"""(?!.*(?: #| //)).*[\w"')\]]""")
_MAX_NAME_CHARACTERS = 200
_LITERALS = {"true", "false", "none", "null"}


def exact_edit(data: bytes, old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Returns `old` and `new` unchanged if they need no correction or none is found."""
    if max(len(data), len(old)) > limits.SMALL_FILE_BYTES:
        return old, new
    text, before, after = (normalize(each).decode(errors="replace") for each in (data, old, new))
    if before in text:
        found = _rename_identifier(text, before, after) or _keep_key(before, after)
        found = found or _keep_terminator(before, after) or _drop_brace(text, before, after)
    else:
        found = _match_ignoring_whitespace(text, before, after) or _change_value(
            text, before, after
        )
    return (found[0].encode(), found[1].encode()) if found else (old, new)


def _rename_identifier(text: str, old: str, new: str) -> tuple[str, str] | None:
    """Replacing one identifier with another, alone or in its definition, applies everywhere."""
    if (was := _DEFINITION.fullmatch(old)) and (now := _DEFINITION.fullmatch(new)):
        old, new = (was[2], now[2]) if (was[1], was[3]) == (now[1], now[3]) else (old, new)
    if not all(name.isidentifier() and name.lower() not in _LITERALS for name in (old, new)):
        return None
    if max(len(old), len(new)) > _MAX_NAME_CHARACTERS:  # `new` is copied for each occurrence.
        return None
    word = re.compile(rf"\b{old}\b")
    if not (places := list(word.finditer(text))):
        return None
    start = text.rfind("\n", 0, places[0].start()) + 1
    lines = text[start : places[-1].end()] + text[places[-1].end() :].partition("\n")[0]
    return lines, word.sub(new, lines)


def _keep_key(old: str, new: str) -> tuple[str, str] | None:
    """A bare number or boolean in the place of a whole setting is its new value."""
    setting = _SETTING.fullmatch(old)
    return (
        (old, f"{setting[1]}{new}{setting[2]}") if setting and _BARE_VALUE.fullmatch(new) else None
    )


def _keep_terminator(old: str, new: str) -> tuple[str, str] | None:
    """A line that is rewritten from the same first word keeps its final comma or semicolon."""
    if not old.endswith((",", ";")) or "\n" in old + new or new == old[:-1]:
        return None
    is_rewritten = _VALUE.findall(old)[:1] == _VALUE.findall(new)[:1]
    return (old, new + old[-1]) if is_rewritten and _UNTERMINATED.fullmatch(new) else None


def _drop_brace(text: str, old: str, new: str) -> tuple[str, str] | None:
    """In a file whose braces pair up, a last one too many belongs to the call's own JSON."""
    in_file, in_old, in_new = (each.count("}") - each.count("{") for each in (text, old, new))
    return (old, new[:-1]) if new.endswith("}") and (in_file, in_new) == (0, in_old + 1) else None


def _match_ignoring_whitespace(text: str, old: str, new: str) -> tuple[str, str] | None:
    """The unchanged tokens keep the file's spacing."""
    old_words, new_words = _TOKEN.findall(old), _TOKEN.findall(new)
    # As one string, because comparing lists at each position takes quadratic time.
    words, wanted = f" {' '.join(_TOKEN.findall(text))} ", f" {' '.join(old_words)} "
    at = words.find(wanted)
    if at < 0 or words.find(wanted, at + 1) >= 0:
        return None
    matched = list(_TOKEN.finditer(text))[words.count(" ", 0, at) :][: len(old_words)]
    head, tail = common_affix_lengths(old_words, new_words)
    removed = matched[head : len(old_words) - tail]
    added = list(_TOKEN.finditer(new))[head : len(new_words) - tail]
    if not (removed and added):  # The spacing of a pure insertion or deletion is ambiguous.
        return None
    start, end = matched[0].start(), matched[-1].end()
    before, after = text[start : removed[0].start()], text[removed[-1].end() : end]
    return text[start:end], before + new[added[0].start() : added[-1].end()] + after


def _change_value(text: str, old: str, new: str) -> tuple[str, str] | None:
    """Change one value in the only line with all the words of `old`, as `x: 1` for `x=1`."""
    old_words, new_words = _VALUE.findall(old), _VALUE.findall(new)
    changes = [pair for pair in zip(old_words, new_words, strict=False) if pair[0] != pair[1]]
    if len(changes) != 1 or len(old_words) < 2 or _VALUE.sub("", old) != _VALUE.sub("", new):
        return None
    [(removed, added)], wanted = changes, set(old_words)
    match [line for line in text.split("\n") if wanted <= set(_VALUE.findall(line))]:
        case [line] if _VALUE.findall(line).count(removed) == 1:
            return line, _VALUE.sub(lambda value: added if value[0] == removed else value[0], line)
    return None
