"""Finds every command that a command line may run, through wrappers such as `sudo`."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from nod.permissions.shell.parts import Part
from nod.permissions.shell.words import UNKNOWN, Words
from nod.permissions.shell.wrappers import UNKNOWN_COMMAND, unwrap

MAX_COMMAND_CHARACTERS = 100_000
_MAX_UNWRAPPED_SIZE = 20_000
"""Words of wrapped commands and characters of wrapped code, together."""


@dataclass(frozen=True)
class Analysis:
    parts: tuple[Part, ...] = ()
    """The commands as written, if the line does nothing but run them. Else there are none."""
    reachable: tuple[Words, ...] = (UNKNOWN_COMMAND,)
    """Every command that it may run: its parts, and those that they wrap."""
    is_straight: bool = False
    """Whether it has no loop, nothing in the background, and redirects only the usual outputs."""

    @property
    def is_complete(self) -> bool:
        return UNKNOWN_COMMAND not in self.reachable


def analyse(command: str) -> Analysis:
    from nod.permissions.shell.syntax import read_script

    if len(command) > MAX_COMMAND_CHARACTERS:
        return Analysis()
    line = read_script(command)
    reachable: list[Words] = []
    waiting: deque[Iterable[Words | str]] = deque()

    def note(commands: list[Words], *, known: bool = True) -> None:
        reachable.extend(commands if known else [*commands, UNKNOWN_COMMAND])
        waiting.extend(unwrap(each) for each in commands if each != UNKNOWN_COMMAND)

    note([part.words for part in line.parts], known=line.known)
    budget = _MAX_UNWRAPPED_SIZE
    while waiting and budget > 0:
        for wrapped in filter(None, waiting.popleft()):
            if (budget := budget - len(wrapped)) <= 0:
                note([], known=False)
                break
            if isinstance(wrapped, str):
                script = read_script(wrapped.replace(UNKNOWN, "$_"))
                commands = [part.words for part in script.parts]
                note(commands, known=script.known and UNKNOWN not in wrapped)
            else:
                note([wrapped])
    is_plain = line.known and line.only_commands and all(part.is_plain for part in line.parts)
    return Analysis(
        parts=tuple(line.parts) if is_plain else (),
        reachable=tuple(dict.fromkeys(reachable)),
        is_straight=line.is_straight,
    )
