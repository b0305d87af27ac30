"""The user's saved sessions, by an id or the start of one. Reading takes no lock."""

from collections.abc import Sequence

from nod.config.home import default_home
from nod.errors import SessionNotFound
from nod.record import Codec, FileStore
from nod_protocol import Model
from nod_protocol.record import Entry

SHORT_ID = 8
_SHORTEST_PREFIX = 4


def store() -> FileStore:
    return FileStore(default_home() / "sessions")


def full_id(given: str) -> str:
    ids = set(store().ids())
    if given in ids:
        return given
    fitting = sorted(id_ for id_ in ids if id_.startswith(given) and len(given) >= _SHORTEST_PREFIX)
    if len(fitting) > 1:
        raise SessionNotFound(f"{given!r} is the start of several ids: {', '.join(fitting[:5])}.")
    if not fitting:
        raise SessionNotFound(
            f"No session {given[:200]!r} is saved. `nod sessions list` shows those that are."
        )
    return fitting[0]


def read(session_id: str) -> tuple[Sequence[Entry[Model]], list[bytes]]:
    """A session's entries, and the line that each is on disk."""
    content = store().read(session_id)
    entries, _ = Codec().decode(content, f"the session {session_id}")
    lines = [line for line in content.removeprefix(b"\xef\xbb\xbf").split(b"\n") if line.strip()]
    return entries, [line.rstrip(b"\r") for line in lines[: len(entries)]]
