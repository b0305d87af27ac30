"""Applies a folder's settings to a session that starts in a subfolder."""

import os
import stat
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nod.config.rules import FILE_TOOLS, Rule, is_unanchored_pattern


def ancestors(cwd: Path, *, as_spelt: bool = False) -> dict[Path, tuple[str, ...]]:
    """The folder and its resolved ancestors, outermost first, each with the subpath back down.

    With `as_spelt`, the folders above a link on the way to `cwd` count too.
    """
    real, spelt = Path(os.path.realpath(cwd)), Path(os.path.abspath(cwd))
    found = {folder: real.parts[len(folder.parts) :] for folder in (real, *real.parents)}
    if as_spelt and spelt != real:
        for folder in (spelt, *spelt.parents):
            found.setdefault(Path(os.path.realpath(folder)), spelt.parts[len(folder.parts) :])
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def is_foreign_owned(file: Path, folder: Path) -> bool:
    """Whether another user owns `file` in a shared (sticky) folder, such as `/tmp`."""
    try:
        return bool(folder.stat().st_mode & stat.S_ISVTX) and file.lstat().st_uid != os.getuid()
    except OSError:
        return False


def rebase_settings(
    values: dict[str, Any], folder: Path, subpath: tuple[str, ...]
) -> dict[str, Any]:
    """A folder's settings, with relative paths rewritten to hold from `subpath` below it."""
    if not subpath:
        return values
    # An approval is for the `.mcp.json` of that folder. The same entry runs another program here.
    moved = {key: value for key, value in values.items() if key != "mcp_approvals"}
    if "additional_directories" in values:
        moved["additional_directories"] = _absolute(values["additional_directories"], folder)
    if "sandbox" in values:
        moved["sandbox"] = {
            key: _absolute(value, folder) if key in ("hidden", "writable") else value
            for key, value in values["sandbox"].items()
        }
    if "permissions" in values:
        moved["permissions"] = {
            effect: [each for rule in rules for each in _rebase_rule(rule, effect, subpath)]
            for effect, rules in values["permissions"].items()
        }
    return moved


def _absolute(paths: list[str], folder: Path) -> list[str]:
    return [str(folder / os.path.expanduser(each)) for each in paths]


def _rebase_rule(text: str, effect: str, subpath: tuple[str, ...]) -> Iterator[str]:
    rule = Rule.parse(text)
    if rule.pattern is None or rule.tool not in FILE_TOOLS:
        yield text
    elif not is_unanchored_pattern(rule.pattern):
        yield f"{rule.tool}({_rebase_path(rule.pattern, subpath)})"
    else:
        yield text
        # An unanchored pattern may match a folder that the session is already inside.
        name = rule.pattern.removeprefix("**/")
        first = name.partition("/")[0].lower().replace("[", "[[]")
        if effect in ("deny", "ask") and any(fnmatchcase(each.lower(), first) for each in subpath):
            yield f"{rule.tool}({_rebase_path(f'**/{name}', subpath)})"


def _rebase_path(path: str, subpath: tuple[str, ...]) -> str:
    return path if path.startswith(("/", "~")) else "../" * len(subpath) + path.removeprefix("./")
