"""Tells the model what the sandbox set aside, and which wall a command's output points to."""

import re

from nod.sandbox import Sandbox
from nod_protocol.record import CommandResult

_WAY_OUT = "If the task needs that, run it again with unconfined: true, which asks the user."

# Each wall's errors, whether they are also common without a sandbox, and what to say.
_WALLS = [
    (
        r"Read-only file system|EROFS",
        False,
        "only the workspace and /tmp are writable, and .git and other protected paths are not",
    ),
    (
        r"Permission denied|is denied|EACCES|Device or resource busy|EBUSY",
        True,
        "secret and restricted files cannot be read, nor they or protected paths removed, "
        "nor the host's sockets reached",
    ),
    (
        r"Address family not supported|EAFNOSUPPORT",
        False,
        "there are no Unix sockets",
    ),
]
_NO_NETWORK = (
    r"Network is unreachable|ENETUNREACH|name resolution|not resolve host|EAI_AGAIN|dns error"
    r"|Name or service not known|Connection refused|ECONNREFUSED|Failed to connect",
    False,
    "there is no network, and localhost is the sandbox's own",
)


def sandbox_notes(sandbox: Sandbox, facts: CommandResult, output: str) -> list[str]:
    notes, sandbox.unreported = sandbox.unreported, []
    has_failed = bool(facts.exit_code)
    may_hide_failure = facts.kind == "background" or re.search(r"[|;\n]", facts.command)
    if not facts.confined or not (has_failed or may_hide_failure):
        return notes
    if has_failed and not output and "git stash" in facts.command:  # It fails without a word.
        output = "EROFS"
    walls = _WALLS if sandbox.settings.sandbox.network else [*_WALLS, _NO_NETWORK]
    met = "; and ".join(
        wall
        for errors, is_common, wall in walls
        if (has_failed or not is_common) and re.search(errors, output, re.IGNORECASE)
    )
    return [*notes, f"It ran in the sandbox, where {met}. {_WAY_OUT}"] if met else notes
