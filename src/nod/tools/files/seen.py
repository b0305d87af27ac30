"""What a session has read, so that it never overwrites what it has not."""

import hashlib
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import anyio

from nod.engine import SessionContext
from nod.errors import ToolError
from nod.tools.files import disk, limits
from nod.tools.files.line_ends import plain
from nod_protocol import Model
from nod_protocol.record import Entry, FileSeen

_RETRY_SECONDS = 0.005

_claims: dict[str, object] = {}


@dataclass
class Seen:
    digests: dict[str, str] = field(default_factory=dict)

    def apply(self, entry: Entry[Model]) -> None:
        if isinstance(entry.data, FileSeen):
            self.digests[entry.data.path] = entry.data.digest


def remember(session: SessionContext, path: Path, data: bytes) -> None:
    real, digest = os.path.realpath(path), _digest(data)
    if session.fold(Seen).digests.get(real) != digest:
        session.append(FileSeen(path=real, digest=digest))


def remember_changed(session: SessionContext, path: Path, data: bytes) -> None:
    """A change may have made a file large, which is known by its stamp, or small."""
    remember(session, path, disk.stamp(path) if len(data) > limits.WHOLE_FILE else data)


def require_seen(session: SessionContext, path: Path, data: bytes) -> None:
    digest = session.fold(Seen).digests.get(os.path.realpath(path))
    if digest is None:
        raise ToolError(f"{path} exists, and you have not read it. Read it first.")
    if digest != _digest(data):
        raise ToolError(f"{path} has changed since you read it. Read it again first.")


@asynccontextmanager
async def claim(path: Path) -> AsyncIterator[None]:
    """Keep this process's other sessions from changing a file between a check and a write.

    They may run on other threads' event loops, which an async lock cannot span.
    """
    real, ticket = os.path.realpath(path), object()
    while _claims.setdefault(real, ticket) is not ticket:
        await anyio.sleep(_RETRY_SECONDS)
    try:
        yield
    finally:
        del _claims[real]


def _digest(data: bytes) -> str:
    return hashlib.sha256(plain(data)).hexdigest()
