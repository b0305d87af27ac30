"""Splits a program's arguments into options and operands, and refuses unknown options."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field


class MayDoMore(Exception):
    """A command is not known to only read. The message says why, for the log."""


class GlobMatch(str):
    """A word that a glob gave. The shell may order these differently, so each must be a path."""


@dataclass
class Arguments:
    options: list[tuple[str, str]] = field(default_factory=list)
    """Each with its value, or else an empty text."""
    operands: list[str] = field(default_factory=list)
    late: list[str] = field(default_factory=list)
    """The words of options that follow an operand. The programs of BSD take them for files."""

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]

    def take_script(self, *options: str) -> list[str]:
        """The values of `options`, or else the first operand, which is then no path."""
        if given := self.values(*options):
            return given
        if not self.operands or isinstance(self.operands[0], GlobMatch):
            raise MayDoMore("its first operand is not known")
        return [self.operands.pop(0)]


@dataclass(frozen=True)
class Options:
    """The harmless options of one program. A long one must be spelt in full."""

    letters: str = ""
    valued_letters: str = ""
    """These take the rest of the word, or else the next."""
    long: str = ""
    """Names without their dashes. One that ends in `=` takes the next word if it has no value."""
    whole: str = ""
    """A regular expression for other words that are options, such as `-5`."""

    def parse(self, words: Iterable[str]) -> Arguments:
        found, rest = Arguments(), deque(words)
        while rest:
            word = rest.popleft()
            if word == "--":
                found.late += [word] * bool(found.operands)
                found.operands += rest
                break
            if word == "-" or not word.startswith("-"):
                found.operands.append(word)
                continue
            options = self._read(word, rest)
            found.options += options
            found.late += [word, options[-1][1]] if found.operands else []
        return found

    def _read(self, word: str, rest: deque[str]) -> list[tuple[str, str]]:
        if self.whole and re.fullmatch(self.whole, word, re.DOTALL):
            return [(word, "")]
        if word.startswith("--"):
            name, equals, value = word.partition("=")
            if f"{name[2:]}=" in self.long.split():
                return [(name, value if equals else _value(rest))]
            if name[2:] in self.long.split():
                return [(name, value)]
            raise MayDoMore(f"{name} is not a known option")
        options: list[tuple[str, str]] = []
        for end, letter in enumerate(word[1:], 2):
            if letter in self.valued_letters:
                return [*options, (f"-{letter}", word[end:] or _value(rest))]
            if letter not in self.letters:
                raise MayDoMore(f"-{letter} is not a known option")
            options.append((f"-{letter}", ""))
        return options


def _value(rest: deque[str]) -> str:
    if not rest or isinstance(rest[0], GlobMatch):
        raise MayDoMore("an option's value is not known")
    return rest.popleft()
