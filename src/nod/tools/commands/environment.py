"""The variables that keep a command from waiting for a terminal."""

from collections.abc import Mapping
from pathlib import Path

_NON_INTERACTIVE_ENV = {
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "MANPAGER": "cat",
    "GIT_EDITOR": "true",
    "GIT_TERMINAL_PROMPT": "0",
    "TERM": "dumb",
    "NO_COLOR": "1",
    "POWERSHELL_TELEMETRY_OPTOUT": "1",
    "POWERSHELL_UPDATECHECK": "Off",
}
_COLOUR_VARIABLES = ("FORCE_COLOR", "CLICOLOR_FORCE", "COLORTERM")


def non_interactive(environ: Mapping[str, str], cwd: Path) -> dict[str, str]:
    kept = {name: value for name, value in environ.items() if name not in _COLOUR_VARIABLES}
    return kept | _NON_INTERACTIVE_ENV | {"PWD": str(cwd)}
