"""One simple command of a line, with what its place in the line says about it."""

import re
from dataclasses import dataclass

from nod.permissions.shell.words import Words

_HARMLESS_VARIABLE = re.compile(
    r"(?:CI|COLUMNS|DEBUG|FORCE_COLOR|NO_COLOR|TERM|VERBOSE|NODE_ENV|RAILS_ENV"
    r"|CGO_ENABLED|GOARCH|GOOS|RUST_BACKTRACE|RUST_LOG"
    r"|PYTHON(?:DONTWRITEBYTECODE|HASHSEED|UNBUFFERED|UTF8))=[\w.,:=+-]*"
    r"|(?:LANG|LC_[A-Z]+)=(?:C|POSIX|\w+\.(?i:utf-?8))"  # In GBK, `\\` may be half a character.
    r"|TZ=[\w+-]+(?:/\w+)*|(?:GIT_)?PAGER=(?:cat)?",
    re.ASCII,
)
"""None of these chooses a program, a library or a file of settings."""

_PIPE = re.compile(r"(?:\s*2> *(?:&1|/dev/null))*\s*\|&?\s*")


@dataclass(frozen=True)
class Part:
    words: Words
    literal: Words
    """The words again, but with `GLOB` for `*`. What `echo` prints has a number for `$?`."""
    variables: Words
    """The assignments before it."""
    is_substituted: bool
    """Whether its output becomes a word of another command, as in `$(...)`."""
    joint: str
    """The text between the part before it and this one."""
    is_leading: bool
    """Whether it starts the line, and ends before the rest starts in the same shell."""
    has_heredoc: bool = False

    @property
    def is_piped(self) -> bool:
        """Whether its input is surely the output of the part before it."""
        return bool(_PIPE.fullmatch(self.joint))

    @property
    def is_text(self) -> bool:
        """Whether it only prints its here-document."""
        return self.has_heredoc and self.words == ("cat",)

    @property
    def is_plain(self) -> bool:
        """Whether its words tell all that it does. A here-document could be code to run."""
        takes_text = not self.has_heredoc or self.is_text or self.words[:2] == ("git", "commit")
        return takes_text and all(map(_HARMLESS_VARIABLE.fullmatch, self.variables))
