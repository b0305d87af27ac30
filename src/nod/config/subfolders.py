"""Carries the settings of a folder down to a session that starts below it."""

import os
import stat
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nod.config.rules import FILE_TOOLS, Rule, is_floating


def folders_above(*spellings: str) -> dict[Path, tuple[str, ...]]:
    """A folder and those above it, resolved and outermost first, each with the names down again."""
    found: dict[Path, tuple[str, ...]] = {}
    for spelling in map(Path, spellings):
        for folder in (spelling, *spelling.parents):
            found.setdefault(Path(os.path.realpath(folder)), spelling.relative_to(folder).parts)
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def is_a_strangers(file: Path, folder: Path) -> bool:
    """Whether another user has left `file` in a folder that is everyone's, such as `/tmp`."""
    try:
        return bool(folder.stat().st_mode & stat.S_ISVTX) and file.lstat().st_uid != os.getuid()
    except OSError:
        return False


def seen_from_below(
    values: dict[str, Any], folder: Path, way_down: tuple[str, ...]
) -> dict[str, Any]:
    """A folder's settings, with each relative path respelt so that it names the same place."""
    if not way_down:
        return values
    # An approval is for the `.mcp.json` of that folder. The same entry runs another program here.
    moved = {key: value for key, value in values.items() if key != "mcp_approvals"}
    if "additional_directories" in values:
        paths = values["additional_directories"]
        moved["additional_directories"] = [str(folder / os.path.expanduser(each)) for each in paths]
    if "permissions" in values:
        moved["permissions"] = {
            effect: [each for rule in rules for each in _rules(rule, effect, way_down)]
            for effect, rules in values["permissions"].items()
        }
    return moved


def _rules(text: str, effect: str, way_down: tuple[str, ...]) -> Iterator[str]:
    rule = Rule.parse(text)
    if rule.pattern is None or rule.tool not in FILE_TOOLS:
        yield text
    elif not is_floating(rule.pattern):
        yield f"{rule.tool}({_from_below(rule.pattern, way_down)})"
    else:
        yield text
        # A name at any depth may be that of a folder which the session is already inside.
        name = rule.pattern.removeprefix("**/")
        first = name.partition("/")[0].lower().replace("[", "[[]")
        if effect != "allow" and any(fnmatchcase(each.lower(), first) for each in way_down):
            yield f"{rule.tool}({_from_below(f'**/{name}', way_down)})"


def _from_below(path: str, way_down: tuple[str, ...]) -> str:
    return path if path.startswith(("/", "~")) else "../" * len(way_down) + path.removeprefix("./")
