"""Follows a command line through its wrappers, to all that it would run."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from nod.permissions.shell.words import UNKNOWN, Words
from nod.permissions.shell.wrappers import ANYTHING, inner

LONGEST_COMMAND = 100_000
_MOST_FOLLOWED = 20_000
"""Words of wrapped commands and characters of wrapped code, together."""


@dataclass(frozen=True)
class Analysis:
    parts: tuple[Words, ...] = ()
    """The commands as written, if the line does nothing but run them. Else there are none."""
    reached: tuple[Words, ...] = (ANYTHING,)
    """All that it may run: its parts, and what they run in turn."""

    @property
    def is_complete(self) -> bool:
        return ANYTHING not in self.reached


def analyse(command: str) -> Analysis:
    from nod.permissions.shell.syntax import read_script

    if len(command) > LONGEST_COMMAND:
        return Analysis()
    line = read_script(command)
    reached: list[Words] = []
    waiting: deque[Iterable[Words | str]] = deque()

    def note(commands: list[Words], *, known: bool = True) -> None:
        reached.extend(commands if known else [*commands, ANYTHING])
        waiting.extend(inner(each) for each in commands if each != ANYTHING)

    note(line.commands, known=line.known)
    budget = _MOST_FOLLOWED
    while waiting and budget > 0:
        for wrapped in filter(None, waiting.popleft()):
            if (budget := budget - len(wrapped)) <= 0:
                note([], known=False)
                break
            if isinstance(wrapped, str):
                script = read_script(wrapped.replace(UNKNOWN, "$_"))
                note(script.commands, known=script.known and UNKNOWN not in wrapped)
            else:
                note([wrapped])
    return Analysis(
        parts=tuple(line.commands) if line.known and line.only_commands else (),
        reached=tuple(dict.fromkeys(reached)),
    )
