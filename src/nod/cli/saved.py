"""The user's saved sessions, by an id or the start of one. Reading takes no lock."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nod.base.errors import SessionNotFound
from nod.config.home import default_home
from nod.record import Codec, FileStore
from nod.record.owners import PERSONAL, may_open, owner_key, visible_keys
from nod.record.partial import read_owner, read_start
from nod_protocol import Model
from nod_protocol.record import Entry

SHORT_ID = 8
_SHORTEST_PREFIX = 4


def store() -> FileStore:
    return FileStore(default_home() / "sessions")


def ids_starting(prefix: str) -> list[str]:
    """Of the sessions that the machine's user may open, which a named user's are not."""
    records, ids = store(), []
    for id_ in sorted(set(records.ids())):
        with suppress(SessionNotFound):
            if id_.startswith(prefix) and may_open(PERSONAL, read_owner(records, id_)):
                ids.append(id_)
    return ids


def full_id(given: str) -> str:
    fitting = ids_starting(given)
    if given in fitting:
        return given
    fitting = fitting if len(given) >= _SHORTEST_PREFIX else []
    if len(fitting) > 1:
        raise SessionNotFound(f"{given!r} is the start of several ids: {', '.join(fitting[:5])}.")
    if not fitting:
        raise SessionNotFound(
            f"No session {given[:200]!r} is saved. `nod sessions list` shows those that are."
        )
    return fitting[0]


def refuse_later_damage(cwd: Path, latest: str | None) -> None:
    """Listings leave out a record that cannot be read, so `latest` may not be the folder's last."""
    records = store()
    for id_ in records.written_after(latest, cwd):
        with suppress(SessionNotFound):
            start = read_start(records, id_)
            if start and (start.parent or owner_key(start.owner) not in visible_keys(PERSONAL)):
                continue
            if b'"session/title"' in (content := records.read(id_)):
                Codec().decode(content, f"the latest session, {id_}")


def read(session_id: str) -> tuple[Sequence[Entry[Model]], list[bytes]]:
    """A session's entries, and the line that each is on disk."""
    content = store().read(session_id)
    entries, _ = Codec().decode(content, f"the session {session_id}")
    lines = [line for line in content.removeprefix(b"\xef\xbb\xbf").split(b"\n") if line.strip()]
    return entries, [line.rstrip(b"\r") for line in lines[: len(entries)]]
