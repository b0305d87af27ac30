"""The steps of deleting a session, and all that it left in the home.

Records are read here as plain JSON lines, so one that nod cannot open leaves nothing behind either.
"""

import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any

from nod.base import json_text
from nod.base.errors import NodError, SessionNotFound
from nod.record.index import Index
from nod.record.partial import read_start
from nod.record.prompt_history import erase_from_history, history_file
from nod.record.store import Store
from nod.system.threads import in_thread


@contextmanager
def as_deletion_error(session_id: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NodError(f"The session {session_id} cannot be deleted: {error}.") from error


@asynccontextmanager
async def locked(store: Store, session_id: str) -> AsyncIterator[None]:
    """Keep writers out. Raises `SessionBusy` if there is one."""
    async with AsyncExitStack() as stack:
        with suppress(SessionNotFound):  # Its record was deleted by hand, and the rest was not.
            log = await in_thread(store.open, session_id)
            stack.push_async_callback(in_thread, log.close)
        yield


async def descendants(store: Store, index: Index, session_id: str) -> list[str]:
    """The sessions that this one started, and theirs, each after its parent."""
    family = {session_id}  # Records that were edited by hand could form a ring.
    for member in (pending := [session_id]):
        children = await in_thread(_recorded_children, store, member)
        with suppress(NodError):  # A crash can leave a child that its parent does not name.
            children += [each.id for each in await index.children(member)]
        for child in children:
            if child not in family:
                family.add(child)
                pending.append(child)
    return pending[1:]


def delete_record(store: Store, session_id: str) -> None:
    with suppress(SessionNotFound):
        store.delete(session_id)


def delete_history(store: Store, home: Path, session_id: str) -> None:
    texts = set()
    for message in _data_of(store, session_id, "user/message"):
        match message:
            case {"source": "user", "content": [{"text": str(text)}, *_]}:
                texts.add(text.strip())
    erase_from_history(history_file(home), session_id, texts)


def delete_outputs(store: Store, data: Path, session_id: str) -> None:
    """A child's folder is inside its parent's, unless the child was opened by itself."""
    line = [session_id]
    with suppress(SessionNotFound):
        while (start := read_start(store, line[0])) and start.parent:
            if start.parent.session_id in line:
                break
            line.insert(0, start.parent.session_id)
    for first in range(len(line)):
        with suppress(FileNotFoundError, NotADirectoryError):
            shutil.rmtree(data.joinpath("outputs", *line[first:]))


def _recorded_children(store: Store, session_id: str) -> list[str]:
    """Only ids that are saved, since an id becomes part of a path."""
    children = []
    for child in {
        str(each.get("session_id")) for each in _data_of(store, session_id, "child/start")
    }:
        with suppress(SessionNotFound):
            start = read_start(store, child)
            if start is None or (start.parent and start.parent.session_id == session_id):
                children.append(child)
    return children


def _data_of(store: Store, session_id: str, kind: str) -> Iterator[dict[str, Any]]:
    try:
        content = store.read(session_id)
    except SessionNotFound:
        return
    quoted = f'"{kind}"'.encode()
    for line in content.split(b"\n"):
        with suppress(ValueError):
            match quoted in line and json_text.loads(line):
                case {"kind": found, "data": dict(data)} if found == kind:
                    yield data
