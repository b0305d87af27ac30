"""Tells the model which wall of the sandbox a command has run into, going by its output."""

import re

_WAY_OUT = "If the task needs that, run it again with unconfined: true, which asks the user."

# Each wall's errors, whether they are also common without a sandbox, and what to say.
_WALLS = [
    (
        r"Read-only file system|EROFS",
        False,
        "only the workspace and /tmp are writable, and .git and other protected paths are not",
    ),
    (
        r"Permission denied|EACCES|Device or resource busy|EBUSY",
        True,
        "secret and restricted files cannot be read, nor they or protected paths removed",
    ),
    (
        r"Address family not supported|EAFNOSUPPORT|\.sock\b",
        True,
        "there are no Unix sockets",
    ),
]
_NO_NETWORK = (
    r"Network is unreachable|ENETUNREACH|name resolution|not resolve host|EAI_AGAIN|dns error"
    r"|Name or service not known|Connection refused|ECONNREFUSED|Failed to connect",
    False,
    "there is no network, and localhost is the sandbox's own",
)


def wall_hint(output: str, *, has_failed: bool, network: bool) -> str | None:
    """A pipeline may hide a failure, so the plainest errors count whatever the exit code is."""
    met = [
        wall
        for errors, is_common, wall in (_WALLS if network else [*_WALLS, _NO_NETWORK])
        if (has_failed or not is_common) and re.search(errors, output, re.IGNORECASE)
    ]
    return f"It ran in the sandbox, where {'; and '.join(met)}. {_WAY_OUT}" if met else None
