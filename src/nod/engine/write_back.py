"""Refuses a command that could write the placeholder over the secret that it stands for."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from nod.base.errors import ToolError
from nod.base.redaction import PLACEHOLDER, loses_secret
from nod.system.boundary import Boundary
from nod.system.no_links import open_resolved
from nod.system.threads import in_thread
from nod_protocol.record import CommandAccess

MAX_CHECKED_BYTES = 8 * 1024 * 1024


async def require_no_write_back(
    access: CommandAccess, secrets: Collection[str], boundary: Boundary
) -> None:
    """What a program does with a file is not known, so naming the file is enough."""
    if PLACEHOLDER not in access.command:
        return
    if path := await in_thread(_at_risk, access, secrets, boundary, abandon_on_cancel=True):
        raise ToolError(
            f"{path} holds a secret that you see as {PLACEHOLDER}, and this command could destroy "
            "it. Nothing ran. Use edit on the text around it."
        )


def _at_risk(access: CommandAccess, secrets: Collection[str], boundary: Boundary) -> str | None:
    from nod.permissions.files.command_files import CommandFiles

    command = access.command.encode(errors="replace")
    paths = (each.real.removesuffix("/") for each in CommandFiles(access.command, access.cwd).named)
    for path in filter(os.path.isfile, paths):
        with suppress(OSError), open_resolved(boundary.resolve(Path(path))) as file:
            if loses_secret(file.read(MAX_CHECKED_BYTES), command, secrets):
                return path
    return None
