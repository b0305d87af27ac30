"""Glob matching without backtracking. ripgrep's `--glob` would override the ignore files."""

import fnmatch
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from nod.base.errors import ToolError
from nod.tools.files import limits

_MAX_BRACE_EXPANSIONS = 256
_INNERMOST_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_ESCAPE = re.compile(r"\\(\W)")

_Segments = Sequence[re.Pattern[str] | None]
"""A regex for each segment of a path. None is `**`."""


class GlobPattern:
    """`*`, `?`, `[a-z]`, `{a,b}` and `**`. Without a slash, it matches a name at any depth."""

    def __init__(self, text: str, folder: Path) -> None:
        if len(text) > limits.MAX_PATTERN_CHARACTERS:
            raise ToolError(
                f"The pattern is over {limits.MAX_PATTERN_CHARACTERS:,} characters long."
            )
        if text.startswith(inside := f"{folder}/".replace("//", "/")):
            text = "./" + text.removeprefix(inside)
        if text.startswith(("/", "~/")) or ".." in text.split("/"):
            raise ToolError("The pattern leads out of the folder. Give that place as path.")
        choices = _expand_braces(text)
        names = list(map(_split_pattern, choices))
        self._choices = [
            [None if name == "**" else _compile_segment(name) for name in each] for each in names
        ]
        shared = takewhile(_is_shared_literal, zip(*(each[:-1] for each in names), strict=False))
        self.prefix = "".join(f"{each[0]}/" for each in shared)
        """Every file that matches is in this folder."""
        self.endings = {re.split(r"[^\w.]", choice)[-1] for choice in choices}
        """The name of every file that matches ends in one of these."""

    def matches(self, path: str) -> bool:
        """`path` is relative to the folder."""
        names = path.split("/")
        return any(_match_segments(segments, names) for segments in self._choices)


def _expand_braces(text: str) -> list[str]:
    done: list[str] = []
    waiting = [text]
    while waiting:
        if braces := _INNERMOST_BRACES.search(text := waiting.pop()):
            before, after = text[: braces.start()], text[braces.end() :]
            waiting += (before + choice + after for choice in braces[1].split(","))
        else:
            done.append(text)
        if len(done) + len(waiting) > _MAX_BRACE_EXPANSIONS:
            raise ToolError(f"The braces make over {_MAX_BRACE_EXPANSIONS} patterns. Use fewer.")
    return done


def _split_pattern(text: str) -> list[str]:
    names = [name for name in text.split("/") if name not in ("", ".")]
    if "/" not in text:
        names.insert(0, "**")
    if text.endswith("/") or not names:
        names.append("**")
    if names[-1] == "**":
        names.append("*")
    return names


def _is_shared_literal(names: Sequence[str]) -> bool:
    return len(set(names)) == 1 and not re.search(r"[*?[\\\0]", names[0])


def _compile_segment(name: str) -> re.Pattern[str]:
    """Brackets match as a character class or literally, as in a web framework's `[lang]` folder."""
    escaped = _ESCAPE.sub(lambda found: f"[{found[1]}]" if found[1] in "*?[" else found[1], name)
    readings = {escaped, name.replace("[", "[[]")}
    return re.compile("|".join(map(fnmatch.translate, readings)))


def _match_segments(segments: _Segments, names: Sequence[str]) -> bool:
    reached = [0]  # How many names the segments so far can have consumed, ascending.
    for segment in segments:
        if segment is None:
            reached = list(range(reached[0], len(names) + 1))
        else:
            reached = [at + 1 for at in reached if at < len(names) and segment.match(names[at])]
        if not reached:
            return False
    return reached[-1] == len(names)
