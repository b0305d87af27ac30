"""A store that keeps nothing past the end of the process."""

import threading
from dataclasses import dataclass, field
from pathlib import Path

from nod.record.store import ReadSlice, busy, not_saved


@dataclass
class _MemoryLog:
    data: bytearray = field(default_factory=bytearray)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def read(self) -> bytes:
        return bytes(self.data)

    def lasting_reader(self) -> ReadSlice:
        return lambda offset, size: bytes(self.data[offset : offset + size])

    def append(self, data: bytes) -> None:
        self.data += data

    def sync(self) -> None:
        """There is no disk to reach."""

    def set_aside(self, tail: bytes) -> None:
        del self.data[-len(tail) :]

    def close(self) -> None:
        self.lock.release()


class MemoryStore:
    """Keeps records in memory. Several agents may share one."""

    def __init__(self) -> None:
        self._logs: dict[str, _MemoryLog] = {}

    def create(self, session_id: str, cwd: Path) -> _MemoryLog:
        self._logs.setdefault(session_id, _MemoryLog())
        return self.open(session_id)

    def open(self, session_id: str) -> _MemoryLog:
        log = self._find(session_id)
        if not log.lock.acquire(blocking=False):
            raise busy(session_id)
        return log

    def read(self, session_id: str, offset: int = 0) -> bytes:
        return bytes(self._find(session_id).data[offset:])

    def read_slice(self, session_id: str, offset: int, size: int) -> bytes:
        return bytes(self._find(session_id).data[offset : offset + size])

    def delete(self, session_id: str) -> None:
        self.open(session_id)
        del self._logs[session_id]

    def ids(self) -> list[str]:
        return list(self._logs)

    def stamps(self) -> dict[str, int]:
        return {session_id: len(log.data) for session_id, log in self._logs.copy().items()}

    def _find(self, session_id: str) -> _MemoryLog:
        if session_id not in self._logs:
            raise not_saved(session_id)
        return self._logs[session_id]
