"""The append-only record of a session, where it is kept, and what can be folded from it."""

from nod.record.codec import FORMAT, Codec
from nod.record.conversation import Conversation
from nod.record.files import FileStore
from nod.record.memory import MemoryStore
from nod.record.record import Fold, Record, RecordWriteError
from nod.record.repair import TurnProgress, closing
from nod.record.state import State
from nod.record.store import Log, Store

__all__ = [
    "FORMAT",
    "Codec",
    "Conversation",
    "FileStore",
    "Fold",
    "Log",
    "MemoryStore",
    "Record",
    "RecordWriteError",
    "State",
    "Store",
    "TurnProgress",
    "closing",
]
