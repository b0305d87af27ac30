"""The syntax of permission rules. `nod.permissions` matches them."""

import re
import shlex
from dataclasses import dataclass

from nod_protocol.tools import TOOLS

MAX_PATTERN_CHARACTERS = 100_000

_RULE = re.compile(r"([\w*.-]+)\s*(?:\((.*)\))?", re.ASCII | re.DOTALL)
FILE_TOOLS = {name for name, capability in TOOLS.items() if capability == "files"}
"""The tools whose rules take a path pattern."""

URL_PATTERN = re.compile(
    r"(?:(?P<scheme>https?)://)?(?P<host>[\w*.-]+|\[[\da-f:.]+\])"
    r"(?::(?P<port>[0-9]{1,5}|\*))?(?P<path>/\S*)?",
    re.IGNORECASE,
)
"""The pattern of a `web_fetch` rule."""


@dataclass(frozen=True)
class Rule:
    tool: str
    """A tool's name in lower case, in which `*` stands for any text."""
    pattern: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Rule":
        """Raises ValueError, with the fix, for anything but `tool` or `tool(pattern)`."""
        if not (match := _RULE.fullmatch(text.strip())):
            raise ValueError("Write a rule as tool or tool(pattern), such as bash(git status*).")
        tool, pattern = match[1].lower(), match[2]
        if pattern is not None:
            _check(tool, pattern := pattern.strip())
        return cls(tool, pattern)

    def __str__(self) -> str:
        return self.tool if self.pattern is None else f"{self.tool}({self.pattern})"


def is_unanchored_pattern(pattern: str) -> bool:
    """Whether a path pattern names a file or folder at any depth."""
    name = pattern.rstrip("/")
    return pattern.startswith("**/") or ("/" not in name and name not in ("", ".", "..", "~"))


def _check(tool: str, pattern: str) -> None:
    """Refuse a pattern that could never match, since a deny rule would then fail silently."""
    if not pattern:
        raise ValueError(f"The pattern is empty. Write {tool} alone to mean every call.")
    if len(pattern) > MAX_PATTERN_CHARACTERS:
        raise ValueError(f"The pattern is over {MAX_PATTERN_CHARACTERS:,} characters. Use a *.")
    if re.search(r"[\x00-\x1f\ud800-\udfff]", pattern):
        raise ValueError("The pattern holds a control character. Write * in its place.")
    if tool in FILE_TOOLS and re.search(r"\{[^{},]*,[^{}]*\}", pattern):
        raise ValueError("A path pattern has no {a,b} choices. Write one rule for each.")
    if tool == "web_fetch" and not URL_PATTERN.fullmatch(pattern):
        raise ValueError("Write a host or a URL, such as *.example.com or example.com/docs/*.")
    if tool == "bash":
        try:
            shlex.split(pattern)
        except ValueError:
            raise ValueError("The pattern ends inside a quote or after a backslash.") from None
        if pattern.endswith(":*") and " " not in pattern:
            raise ValueError(f"For a program with any arguments, write bash({pattern[:-2]} *).")
