"""Finds the user's saved sessions by id or id prefix. Reading takes no lock."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from nod.base.errors import SessionNotFound
from nod.config.home import default_home
from nod.record import Codec, FileStore, Store
from nod.record.backends import STORE_VARIABLE, default_store
from nod.record.owners import PERSONAL, may_open, owner_key, visible_keys
from nod.record.partial import read_owner, read_start
from nod_protocol import Model
from nod_protocol.record import Entry

SHORT_ID_LENGTH = 8
_MIN_PREFIX_LENGTH = 4


def store() -> Store:
    """That of `$NOD_STORE`, or else the home's."""
    return _store(default_home(), os.environ.get(STORE_VARIABLE, ""))


@cache
def _store(home: Path, url: str) -> Store:
    return default_store(home, url)


def ids_with_prefix(prefix: str) -> list[str]:
    """Only sessions that the machine's user may open, so not those of a named user."""
    records, ids = store(), []
    for id_ in sorted(set(records.ids())):
        with suppress(SessionNotFound):
            if id_.startswith(prefix) and may_open(PERSONAL, read_owner(records, id_)):
                ids.append(id_)
    return ids


def resolve_id(given: str) -> str:
    matches = ids_with_prefix(given)
    if given in matches:
        return given
    matches = matches if len(given) >= _MIN_PREFIX_LENGTH else []
    if len(matches) > 1:
        raise SessionNotFound(f"{given!r} is the start of several ids: {', '.join(matches[:5])}.")
    if not matches:
        raise SessionNotFound(
            f"No session {given[:200]!r} is among yours. `nod sessions list` shows them."
        )
    return matches[0]


def check_newer_records(cwd: Path, latest: str | None) -> None:
    """Raise if a record newer than `latest` is damaged. Listings leave such records out."""
    records = store()
    for id_ in records.written_after(latest, cwd) if isinstance(records, FileStore) else ():
        with suppress(SessionNotFound):
            start = read_start(records, id_)
            if start and (start.parent or owner_key(start.owner) not in visible_keys(PERSONAL)):
                continue
            if b'"session/title"' in (content := records.read(id_)):
                Codec().decode(content, f"the latest session, {id_}")


def read(session_id: str) -> tuple[Sequence[Entry[Model]], list[bytes]]:
    """A session's entries, and the raw line of each. An unknown kind's data is an `Envelope`."""
    content = store().read(session_id)
    entries, _ = Codec(pass_unknown=True).decode(content, f"the session {session_id}")
    lines = [line for line in content.removeprefix(b"\xef\xbb\xbf").split(b"\n") if line.strip()]
    return entries, [line.rstrip(b"\r") for line in lines[: len(entries)]]
