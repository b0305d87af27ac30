"""The secrets in a project's `.env` files, which a command may print without naming the file."""

import re
from collections.abc import Iterable
from contextlib import suppress

from nod.base.secret_values import secrets_of

MAX_ENV_FILE_BYTES = 256 * 1024

_SETTING = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S*))""", re.MULTILINE
)


def is_env_file(name: str) -> bool:
    return name.startswith(".env") or name.endswith((".env", ".vars"))


def env_file_secrets(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
            settings = _SETTING.findall(file.read(MAX_ENV_FILE_BYTES))
            found |= secrets_of((name, "".join(value)) for name, *value in settings)
    return found
