"""The parts of a file that an order may be about, for a small model to choose among."""

import re
from collections.abc import Iterator

from nod.tools.small_models.orders import Order
from nod.tools.small_models.turn_so_far import MadeCall, TurnSoFar

Choices = dict[str, list[str]]
"""For each argument, its possible values. None are given if any text will do."""

_MAX_CHOICES = 200
_MAX_FUNCTION_LINES = 15
"""A small model loses lines when it rewrites more."""

_NUMBERED_LINE = re.compile(r"^\d+\t(.*)", re.MULTILINE)
_FUNCTION = re.compile(
    r"^( *|\t*)((?:\w+ ){0,2}(?:def|function|func|fn|sub) .*|\w.*(?:\)|=>) ?\{)"
    r"((?:\n+\1[ \t].*)*(?:\n\1(?:\}.*|end$))?)",
    re.MULTILINE,
)
_VALUE = re.compile(r"\w+(?:(?<=\d)\.\d+)*")
_SPELT_REPLACEMENT = re.compile(
    rf"\b(?:rename|replace|from) (?:the \w+ )?\W?({_VALUE.pattern})\W{{0,2}} "
    rf"(?:in \S+ )?(?:to|with) \W?({_VALUE.pattern})\W*?(?: in\b| everywhere|[,.]?$|[,.] | and)",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W_]{3,}")
_COMMON_WORDS = {"the", "and", "for", "from", "with", "that", "this", "not", "def", "return"}
_NAME = re.compile(r"(?<![\w./])[^\W\d]\w*(?!\.?[\w/])")
_NO_NAMES = _COMMON_WORDS | {"a", "call", "class", "function", "in", "is", "it", "rename", "to"}
_RENAMING = re.compile(r"rename|call it", re.IGNORECASE)
_REMOVAL = re.compile(r"(?:delete|remove|drop|erase|get rid|take out)\b", re.IGNORECASE)
_WHOLE_LINE = re.compile(r"\b(?:line|entry|row|item|import|comment|statement|setting|call)s?\b")
_EDIT_ARGUMENTS = ("old_string", "new_string")


def edit_choices(order: Order, turn: TurnSoFar, read: MadeCall) -> Choices | None:
    """A known replacement, or else a function or a line. None once each has been tried."""
    text = _text(read)
    tried = [it.arguments.get("old_string") for it in turn.failed if "new_string" in it.arguments]
    values = set(_VALUE.findall(text))
    for old, new in _replacements(turn):
        if old in values and old not in tried:
            return {"old": [old], "updated": [new]}
    if _RENAMING.match(order.text) and (names := _names(turn, values - {*tried})):
        return names
    is_removal = bool(_REMOVAL.match(order.text))
    takes_a_function = order.kind == "fix" or (is_removal and "function" in order.text)
    functions = _related(list(_functions(text)), turn) if takes_a_function else []
    lines = related_lines(turn, read)
    for parts in (functions, lines):
        if fresh := [each for each in parts if each not in tried]:
            is_whole = (
                parts is functions
                or _WHOLE_LINE.search(order.text)
                or all(len(each.split()) == 1 for each in fresh)
            )
            return {"old": fresh, "updated": [""] if is_removal and is_whole else []}
    return None if lines else {"old": [], "updated": []}


def _names(turn: TurnSoFar, in_file: set[str]) -> Choices | None:
    """The old name is a word of the prompt that the file has, and the new one a word it lacks."""
    words = [it for it in dict.fromkeys(_NAME.findall(turn.task)) if it.lower() not in _NO_NAMES]
    old = [each for each in words if each in in_file]
    new = [each for each in words if each not in in_file]
    return {"old": old, "updated": new} if old and new else None


def related_lines(turn: TurnSoFar, read: MadeCall) -> list[str]:
    """None if they are too many to list."""
    lines = _related([each.strip() for each in _text(read).split("\n") if each.strip()], turn)
    return lines if len(lines) <= _MAX_CHOICES else []


def _text(read: MadeCall) -> str:
    return "\n".join(_NUMBERED_LINE.findall(read.text))


def _functions(text: str) -> Iterator[str]:
    for _, head, body in _FUNCTION.findall(text):
        if body.count("\n") < _MAX_FUNCTION_LINES:
            yield head + body


def _related(parts: list[str], turn: TurnSoFar) -> list[str]:
    """Those with a word of the prompt, or else all."""
    asked = {*_WORD.findall(turn.task.lower())} - _COMMON_WORDS
    parts = list(dict.fromkeys(parts))
    return [each for each in parts if asked & {*_WORD.findall(each.lower())}] or parts


def _replacements(turn: TurnSoFar) -> Iterator[tuple[str, str]]:
    """One value for another: as the prompt spells it, or as an edit of another file had it."""
    yield from _SPELT_REPLACEMENT.findall(turn.task)
    yield from made_replacements(turn)


def made_replacements(turn: TurnSoFar) -> Iterator[tuple[str, str]]:
    """Of each edit that changed just one value, the old one and the new."""
    for edit in (each for each in turn.done if each.tool == "edit"):
        old, new = (set(_VALUE.findall(edit.arguments.get(key, ""))) for key in _EDIT_ARGUMENTS)
        if len(old - new) == len(new - old) == 1:
            yield (old - new).pop(), (new - old).pop()
