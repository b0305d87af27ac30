"""The patterns of rules about commands.

A command is matched as a line in which a space follows every word. So `git log *` takes in a bare
`git log`, and `git log` does not take in `git logs`.
"""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from nod.permissions.patterns.wildcards import matches, overlap
from nod.permissions.shell import UNKNOWN, Words
from nod.permissions.shell.wrappers import program

_SPACE_IN_A_WORD = "\1"
_MAX_LEADING_OPTIONS = 16


class CommandPattern:
    def __init__(self, pattern: str) -> None:
        words = _pattern_words(pattern)
        self._written = " ".join(pattern.lower().split())
        self._exact = _open_ended(_exact_line(words))
        self._loose = _open_ended(_line(words))
        self._by_name = _open_ended(_line(_by_name(words))) if "*" not in words[0] else self._loose

    def candidates(self, by_program: Mapping[str, list[Words]]) -> Iterator[Words]:
        """The commands whose program could match. A long line has thousands that cannot."""
        starts = {each.partition("*")[0] for each in (self._loose, self._by_name)}
        for name, commands in by_program.items():
            pairs = product(starts, (f"{name} ", f"{program((name,))} "))
            if UNKNOWN in name or any(a.startswith(b) or b.startswith(a) for a, b in pairs):
                yield from commands

    def allows(self, words: Words) -> bool:
        """Match as an allow rule, by the program's exact spelling: `./git` is not `git`."""
        return matches(self._exact, _exact_line(words))

    def restricts(self, words: Words) -> bool:
        """Match as a deny or ask rule, by the program's base name: `/bin/rm` is `rm`."""
        return matches(self._loose, _line(words)) or matches(self._by_name, _line(_by_name(words)))

    def restricts_text(self, command: str) -> bool:
        """Match the whole line, for a pattern such as `curl * | sh` and for other shells."""
        return matches(self._written, " ".join(command.lower().split()))

    def might_restrict(self, words: Words) -> bool:
        """Whether it matches for some value of a variable, or past options: `git -C x push`."""
        name, *arguments = _by_name(words)
        has_options = bool(arguments) and arguments[0].startswith("-")
        skips = range(min(len(arguments), _MAX_LEADING_OPTIONS) if has_options else 1)
        readings = [(name, *arguments[skipped:]) for skipped in skips]
        by_name = (_could_match(self._by_name, each) for each in readings)
        return _could_match(self._loose, words) or any(by_name)


def _pattern_words(pattern: str) -> Words:
    try:
        return tuple(shlex.split(pattern))
    except ValueError:  # Only a rule on `bash` is sure to be quoted as bash does it.
        return tuple(pattern.split())


def _could_match(pattern: str, words: Words) -> bool:
    # An unknown value may be empty, and then the space after it is gone too.
    return overlap(pattern.split("*"), _line(words).replace(f"{UNKNOWN} ", UNKNOWN).split(UNKNOWN))


def _by_name(words: Words) -> Words:
    return (program(words), *words[1:])


def _line(words: Iterable[str]) -> str:
    return "".join(f"{word} " for word in words)


def _exact_line(words: Words) -> str:
    return _line(word.replace(" ", _SPACE_IN_A_WORD) for word in words)


def _open_ended(line: str) -> str:
    return line[:-1] if line.endswith("* ") else line
