"""Changes the text of a JSON file so that its comments and its layout stay."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_COMMENT = r"//[^\n]*|/\*.*?\*/"
_GAP = re.compile(rf"(?:[\s,:]|{_COMMENT})*", re.DOTALL)
_COMMA = re.compile(rf"({_COMMENT})|,", re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\]|\\.)*"|[\w.+-]+')
_STEP = "  "


@dataclass
class _Value:
    """Where a value lies in the text."""

    start: int
    end: int = 0
    item_start: int = 0
    """Where its key starts, or `start` if it has none."""
    items: "list[_Value]" = field(default_factory=list)


def edit_text(text: str, old: object, new: object) -> str:
    """`text`, which is known to hold `old`, changed to hold `new`.

    A comment goes only if it is inside a value that is removed or replaced.
    """
    top = _scan(text, _skip_gap(text, 0))
    return text[: top.start] + _edit(text, top, old, new, "") + text[top.end :]


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _scan(text: str, start: int) -> _Value:
    if scalar := _SCALAR.match(text, start):
        return _Value(start, scalar.end())
    value, position = _Value(start), _skip_gap(text, start + 1)
    while text[position] not in "]}":
        item = _scan(text, position)
        if text[start] == "{":
            item = _scan(text, _skip_gap(text, item.end))
        item.item_start = position
        value.items.append(item)
        position = _skip_gap(text, item.end)
    value.end = position + 1
    return value


def _edit(text: str, value: _Value, old: Any, new: Any, indent: str) -> str:
    if json.dumps(old) == json.dumps(new):
        return text[value.start : value.end]
    inner = indent + _STEP
    if value.items:
        line = text[: value.items[-1].item_start].rpartition("\n")[2]
        inner = line if line.isspace() else inner
    kept: list[str | None] = []
    if isinstance(old, dict) and isinstance(new, dict):
        for key, item in zip(old, value.items, strict=True):
            label = text[item.item_start : item.start]
            kept.append(
                label + _edit(text, item, old[key], new[key], inner) if key in new else None
            )
        added = [f"{_dump(key, '')}: {_dump(new[key], inner)}" for key in new if key not in old]
    elif isinstance(old, list) and isinstance(new, list):
        rest = list(new)
        for each, item in zip(old, value.items, strict=True):
            stays = json.dumps(rest[:1]) == json.dumps([each])
            kept.append(text[item.start : item.end] if stays else None)
            del rest[:stays]
        added = [_dump(each, inner) for each in rest]
    else:
        return _dump(new, indent)
    return _join(text, value, kept, [f"\n{inner}{each}" for each in added], indent)


def _join(text: str, value: _Value, kept: list[str | None], added: list[str], indent: str) -> str:
    """An object or a list, with the comments that stood between its items."""

    def gap(start: int, end: int) -> str:
        return _COMMA.sub(lambda found: found[1] or "", text[start:end])

    pieces, position, before = [text[value.start]], value.start + 1, ""
    left = len(added) + sum(each is not None for each in kept)
    for item, written in zip(value.items, kept, strict=True):
        before, position = _merge_gaps(before, gap(position, item.item_start)), item.end
        if written is not None:
            left -= 1
            pieces += [before, written, "," if left else ""]
            before = ""
    tail = _merge_gaps(before, gap(position, value.end - 1))
    if added:
        tail = f"{tail.rstrip()}{','.join(added)}\n{indent}"
    return "".join([*pieces, tail, text[value.end - 1]])


def _merge_gaps(before: str, after: str) -> str:
    """The gaps on both sides of a removed item. A `//` comment keeps the end of its line."""
    if after.startswith("\n"):
        return before.rstrip() + after
    return before + after.lstrip(" ") if before else after


def _dump(value: object, indent: str) -> str:
    return json.dumps(value, indent=_STEP, ensure_ascii=False).replace("\n", f"\n{indent}")
