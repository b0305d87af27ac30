"""The append-only record of a session, where it is kept, and what can be folded from it."""

from nod.record.codec import FORMAT, Codec
from nod.record.conversation import Conversation
from nod.record.entries import Entries
from nod.record.files import FileStore
from nod.record.folds import Fold
from nod.record.memory import MemoryStore
from nod.record.progress import TurnProgress
from nod.record.record import Record, Records, RecordWriteError
from nod.record.repair import closing_entries
from nod.record.state import State
from nod.record.store import Log, Store
from nod.record.writer import Writer

__all__ = [
    "FORMAT",
    "Codec",
    "Conversation",
    "Entries",
    "FileStore",
    "Fold",
    "Log",
    "MemoryStore",
    "Record",
    "RecordWriteError",
    "Records",
    "State",
    "Store",
    "TurnProgress",
    "Writer",
    "closing_entries",
]
