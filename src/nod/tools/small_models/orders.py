"""What a prompt tells the model to do, and to which files."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath

from nod.tools.small_models.clauses import Kind, order_clauses

_WORD = re.compile(r"[\w./-]*\w")
_FILE = re.compile(r"(?:.*/)?[\w.-]*\.[A-Za-z]\w*")
_BETWEEN_TARGETS = re.compile(r"\W*(?:and\s+)?(?:(?:in|to|also)\s+)?\W*")
_BEFORE_A_SOURCE = re.compile(r"\b(?:like|as|against|matches|match)\W+$")
_BEFORE_THE_OBJECT = re.compile(
    r"^\w+\s+(?:(?:the|that|this|both|files?|folder|directory)\b\s*)*['\"`]?", re.IGNORECASE
)
_PLACE_IN_FILE = re.compile(r"\b(?:top|start|beginning|before|after|above|below|between|first)\b")
_TEST = re.compile(r"(?:^|/)(?:tests?/|test_)|[._](?:test|spec)\.")
_LIST_SUFFIXES = ("", ".txt", ".csv", ".log")

_NamedPath = tuple[re.Match[str], str]
"""A word of the prompt, and the path that it stands for."""


@dataclass(frozen=True)
class Order:
    kind: Kind
    text: str
    files: tuple[str, ...] = ()
    """Those that it is about. All of them, unless `is_guess`."""
    is_guess: bool = False
    """Whether it names no file, and any one of `files` may be meant."""


def orders_in(prompt: str, known: Collection[str], recent: str | None) -> Iterator[Order]:
    """`known` are the project's files, and `recent` the last that an earlier turn used."""
    named = [path for _, path in _paths(prompt, known) if path in known]
    around = [each for each in named if not is_test(each)] or [*filter(None, [recent])]
    for kind, text in order_clauses(prompt):
        if order := _order(kind, text, known, around):
            yield order


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def _order(kind: Kind, text: str, known: Collection[str], around: list[str]) -> Order | None:
    """None for a change of a file that is missing, ignored or secret. No other may stand in."""
    paths, lower = list(_paths(text, known)), text.lower()
    existing = [each for each in paths if each[1] in known]
    new = [each for each in paths if each[1] not in known]
    makes = kind in ("create", "append") or lower.startswith(("make", "put"))
    receivers = _after("to", existing) if kind == "append" else ()
    if makes and new and not receivers:
        return Order("create", text, tuple(path for _, path in new))
    if makes and not paths and re.search(r"\b(?:folder|directory)\b", lower):
        return Order("folder", text)
    if kind in ("run", "copy", "create"):
        return Order(kind, text)
    targets = _targets(text, existing)
    if receivers and receivers[0] not in targets:  # The first name is part of what is added.
        targets = receivers
    if kind in ("move", "delete"):
        the_object = _BEFORE_THE_OBJECT.sub("", text)
        at = len(text) - len(the_object)
        if kind == "delete" and re.match(r"it\b", the_object):  # A file, or a line of one.
            return Order(kind, text, is_guess=True)
        is_on_files = re.search(r"\b(?:file|folder|directory)", lower[:at]) or any(
            word.start() == at and not text.startswith("'s", word.end()) for word, _ in paths
        )
        if is_on_files:
            if not (holders := _after("from|in", existing)):
                return Order(kind, text, targets)
            targets = holders
    if not targets and _after("in|fix|edit|update", new):
        return None
    files = tuple(each for each in targets if not is_test(each)) or tuple(dict.fromkeys(around))
    is_list = len(files) == 1 and PurePath(files[0]).suffix in _LIST_SUFFIXES
    is_append = kind == "append" and (is_list or lower.startswith("append"))
    kind = "append" if is_append and not _PLACE_IN_FILE.search(lower) else "change"
    return Order(kind, text, files, is_guess=not set(files) & set(targets))


def _paths(text: str, known: Collection[str]) -> Iterator[_NamedPath]:
    """Each word that is a project's file, or looks like a file's name, with its path."""
    for word in _WORD.finditer(text):
        name = word[0].removeprefix("./")
        alike = [name] if name in known else [it for it in known if it.endswith(f"/{name}")]
        if len(alike) == 1 or _FILE.fullmatch(name):
            yield word, alike[0] if len(alike) == 1 else name


def _after(words: str, paths: list[_NamedPath]) -> tuple[str, ...]:
    """Those that come straight after one of `words`."""
    before = re.compile(rf"\b(?:{words}) \W?$", re.IGNORECASE)
    return tuple(path for word, path in paths if before.search(word.string, 0, word.start()))


def _targets(text: str, paths: list[_NamedPath]) -> tuple[str, ...]:
    """The first list of files, as in "a.py and b.py". Others may only be there to look at."""
    paths = [each for each in paths if not _BEFORE_A_SOURCE.search(text[: each[0].start()])]
    found = [path for _, path in paths[:1]]
    for (before, _), (word, path) in pairwise(paths):
        between = text[before.end() : word.start()]
        if not (_BETWEEN_TARGETS.fullmatch(between) and re.search(r",|\band\b", between)):
            break
        found.append(path)
    return tuple(found)
