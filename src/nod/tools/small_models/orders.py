"""What a prompt tells the model to do, and to which files."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePath
from typing import Literal

from nod.tools.small_models.clauses import Kind, order_clauses

_WORD = re.compile(r"[\w./-]*\w")
_FILE = re.compile(r"(?:.*/)?[\w.-]*\.[A-Za-z]\w*|[A-Z][a-z]+file")
_BETWEEN_TARGETS = re.compile(r"\W*(?:and\s+)?(?:(?:in|to|also|the)\s+)*\W*")
_BEFORE_A_SOURCE = re.compile(r"\b(?:like|as|against|matches|match)\W+$")
_BEFORE_THE_OBJECT = re.compile(
    r"^\w+(?: rid of| out| up| an? (?:backup )?\w+ of)?\s+"
    r"(?:(?:the|that|this|both|files?|folder|directory)\b\s*)*['\"`]?",
    re.IGNORECASE,
)
_COPIES_A_PART = re.compile(r"copy the (?!file|folder|directory|content)[\w ]+ from ")
_FAULT = re.compile(r"\b(?:bug|fail|crash|broken|pass|green|tests?\b|test_)", re.IGNORECASE)
_AT_THE_TOP = re.compile(r"^prepend|\b(?:top|start|beginning|first line|import|shebang)\b")
_AT_THE_END = re.compile(r"^append|\b(?:end|bottom|last line)\b")
_BESIDE_A_LINE = re.compile(r"\b(?:(?P<before>before|above)|(?P<after>after|below|under))\b")
_INSIDE = re.compile(r"\b(?:between|section|list|array)\b(?!\.\w)")
_NEW_DEFINITION = re.compile(r"^add (?:an? |another )(?:\S+ ){0,2}(?:function|class|target|rule)\b")
_TEST = re.compile(r"(?:^|/)(?:tests?[/.]|test_|check\.)|[._](?:tests?|spec)\.")
_LIST_SUFFIXES = ("", ".txt", ".csv", ".log", ".md", ".ini", ".cfg", ".conf", ".yaml", ".yml")

Place = Literal["top", "end", "before", "after"]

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
    place: Place = "end"
    """Where an order to append puts its text."""
    sources: tuple[str, ...] = ()
    """Files that the prompt names and no order changes. They may hold what is to be written."""


def orders_in(prompt: str, known: Collection[str], recent: str | None) -> Iterator[Order]:
    """`known` are the project's files, and `recent` the last that an earlier turn used."""
    named = [path for _, path in _paths(prompt, known) if path in known]
    around = [each for each in named if not is_test(each)] or [*filter(None, [recent])]
    found = (_order(kind, text, known, around) for kind, text in order_clauses(prompt))
    orders = list(filter(None, found))
    changed = {path for order in orders for path in order.files}
    sources = tuple(it for it in dict.fromkeys(named) if it not in changed and not is_test(it))
    for order in orders:
        kind = order.kind
        if kind == "fix" or (kind == "change" and order.text.lower().startswith("make")):
            kind = "fix" if _FAULT.search(prompt) else "change"
        yield replace(order, kind=kind, sources=sources)


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def _order(kind: Kind, text: str, known: Collection[str], around: list[str]) -> Order | None:
    """None for a change of a file that is missing, ignored or secret. No other may stand in."""
    paths, lower = list(_paths(text, known)), text.lower()
    existing = [each for each in paths if each[1] in known]
    new = [each for each in paths if each[1] not in known]
    if kind == "copy" and _COPIES_A_PART.match(lower):
        kind = "create"
    makes = kind in ("create", "append") or (kind == "change" and lower.startswith(("make", "put")))
    receivers = _receivers(kind, existing)
    if makes and new and not receivers:
        return Order("create", text, tuple(path for _, path in new))
    if makes and not paths and re.search(r"\b(?:folder|directory)\b", lower):
        return Order("folder", text)
    if kind in ("run", "copy") or (kind == "create" and not receivers):
        return Order(kind, text)
    targets = _targets(text, existing)
    if receivers and receivers[0] not in targets:  # The first name is part of what is added.
        targets = receivers
    if kind in ("move", "delete"):
        if whole := _on_whole_files(Order(kind, text, targets), paths, known, around):
            return whole
        targets = _after("from|in", existing) or targets
    if not targets and _after("in|fix|edit|update", new):
        return None
    files = tuple(each for each in targets if not is_test(each)) or tuple(dict.fromkeys(around))
    is_guess = not set(files) & set(targets)
    if kind == "append" and (place := _place(lower, files)):
        return Order(kind, text, files, is_guess, place)
    return Order("fix" if kind == "fix" else "change", text, files, is_guess)


def _receivers(kind: Kind, existing: list[_NamedPath]) -> tuple[str, ...]:
    """The files that something is put into."""
    if _after("from", existing) and kind in ("create", "change", "append"):
        return _after("to|into|in", existing)
    return _after("to", existing) if kind == "append" else ()


def _on_whole_files(
    order: Order, paths: list[_NamedPath], known: Collection[str], around: list[str]
) -> Order | None:
    """None if what is moved or deleted is inside a file."""
    text = order.text
    the_object = _BEFORE_THE_OBJECT.sub("", text)
    at = len(text) - len(the_object)
    if _after("from|in", [each for each in paths if each[1] in known]):
        return None
    if re.match(r"it\b", the_object):  # A file, or a part of one.
        if order.kind == "delete":
            is_a_part = re.search(r"\b(?:from|in)\b", text)
            return None if is_a_part else Order("delete", text, is_guess=True)
        is_path = paths or re.search(r"/|\b(?:folder|directory)\b", text)
        return Order("move", text, tuple(around[:1])) if is_path else None
    is_on_files = re.search(r"\b(?:file|folder|directory)", text[:at], re.IGNORECASE) or any(
        word.start() == at and not text.startswith("'s", word.end()) for word, _ in paths
    )
    return order if is_on_files else None


def _place(text: str, files: tuple[str, ...]) -> Place | None:
    """None if what is added may be less than a line, or must be fitted into a structure."""
    suffixes = {PurePath(each).suffix for each in files}
    if ".json" in suffixes:
        return None
    if beside := _BESIDE_A_LINE.search(text):
        return "before" if beside["before"] else "after"
    if _AT_THE_END.search(text):
        return "end"
    if _AT_THE_TOP.search(text):
        return "top"
    is_list = suffixes and suffixes <= {*_LIST_SUFFIXES} and not _INSIDE.search(text)
    return "end" if is_list or _NEW_DEFINITION.search(text) else None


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
