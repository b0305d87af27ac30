"""What `nod doctor` finds wrong with the records, the memories and the scheduled tasks."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nod.base.errors import RecordError, SessionNotFound, ToolError
from nod.record import Codec, FileStore
from nod.record.database import Database
from nod.tools.schedule.store import TaskStore


def record_problems(home: Path) -> Iterator[str]:
    """Reads every record whole. An embedding program's own kinds of entry are no damage."""
    store, codec = FileStore(home / "sessions"), Codec(pass_unknown=True)
    for session_id in sorted(store.ids()):
        try:
            with suppress(SessionNotFound), store.reader(session_id) as file:
                if content := file.read():  # An empty one is being made, or holds nothing to lose.
                    codec.decode(content, file.name)
        except RecordError as error:
            yield f"{error}\nMend that line, restore the file from a backup, or delete it."
        except OSError as error:
            yield f"{error}\nMake the file readable."


async def database_problems(home: Path) -> list[str]:
    try:
        await Database(home).check()
        return (await TaskStore(home).all()).unreadable
    except ToolError as error:
        return [
            f"{error}\nIt holds the memories and scheduled tasks. If it is damaged, "
            "restore it from a backup, or move it away to start without them."
        ]
